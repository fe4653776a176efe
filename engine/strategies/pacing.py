"""How long the guided strategy's trainings are.

Under a clock they lengthen as the search goes on. So good lineages get most of the time, and the
number of lucky draws on the validation images grows only with the logarithm of the budget. Where
those images are few, luck counts for more, and trainings are fewer and longer still.
"""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from paretoscope.engine.strategies.forecast import Forecast, Try
from paretoscope.engine.strategies.protocol import Genome

FIRST_SECONDS = 0.7
GROWTH = 0.06
"""A training's seconds, as a share of those that the search has had."""
MULTIPLES = (1, 3, 8)
"""Of that, to choose from."""
THINKING = 0.15
"""Seconds for each worker. With shorter trainings, they would queue for the next proposal."""
FEWEST_STEPS = 60
FURTHER = 1
"""The fewest steps, as a share of the inherited ones. Fewer would only draw a new lot."""
FINALE = 0.6
"""The share of the time at the end, which is planned as a whole."""
LENGTHS = 9
"""That a design may get in it, each two thirds of the one before."""
LEAPS, LEAP, LEAP_STEPS, LONG = (0.1, 0.3), 1 / 9, 800, 150
"""When a far larger design gets its chance and for how long, as shares of the time; the steps that
it must get; and the seconds of the shortest search that can spare them."""
PLENTY = 1000
"""Of validation cases."""


class Pacing(BaseModel):
    steps: int = 0
    """Of every training, where no clock steers."""
    span: float = 0.0
    left: float = 0.0
    """The seconds that the search had at its start, and has now. 0 where no clock steers."""
    workers: int = 1
    cases: float = PLENTY
    leaping: bool = False
    """For masks. What fine detail is worth shows only after more training than the ladder gives."""

    @property
    def _patience(self) -> float:
        return float(min(max(PLENTY / self.cases, 1) ** 0.5, 3))

    @property
    def first(self) -> float:
        """The seconds of a training on the ladder, which must leave most of the time."""
        return max(FIRST_SECONDS, min(self._patience * FIRST_SECONDS, self.span / 20))

    @property
    def debut(self) -> float:
        """The seconds of a further family's first training."""
        return self.span / 16

    @property
    def lengths(self) -> list[float]:
        grown = self._patience * GROWTH * (self.span - self.left)
        usual = max(self.first, grown, THINKING * self.workers)
        return [usual * multiple for multiple in MULTIPLES]

    @property
    def closing(self) -> list[float]:
        """The lengths to choose from in the finale. Empty before it."""
        if not self.span or self.left > FINALE * self.span:
            return []
        return [max(self.first, self.left * (2 / 3) ** power) for power in range(LENGTHS)]

    @property
    def leaps(self) -> int:
        """How many should have begun by now."""
        due = sum(self.left <= (1 - share) * self.span for share in LEAPS)
        return due if self.leaping and self.span >= LONG else 0

    def affords(self, pace: float, seconds: float) -> bool:
        """Whether a design learns anything in about so many seconds."""
        return not self.span or FEWEST_STEPS * pace <= 2 * seconds

    def tries(
        self, forecast: Forecast, genome: Genome, lengths: Sequence[float], further: float = FURTHER
    ) -> Iterator[Try]:
        """From the weights that are worth most to it, for about so many seconds each, or for
        `further` times the steps that it inherits if that is longer."""
        guide, pace = forecast.guide, forecast.pace(genome)
        held = (each for each in forecast.seen if each.heritable)
        worths = ((guide.kinship(p.genome, genome) * p.schooling, p.number) for p in held)
        inherited, parent = max(worths, default=(0, 0))
        start = Try(genome=genome, steps=self.steps)
        if inherited:
            start.parent, start.inherited = parent, inherited
        if not self.span:
            yield start
            return
        scoring = guide.outlook(genome).scoring
        room, least = self.left - scoring, pace * max(FEWEST_STEPS, further * inherited)
        # What is left after it must be worth another training.
        latest = room - max(self.first, 0.03 * self.span)
        wanted = (max(seconds, least, 2 * scoring) for seconds in lengths)
        for seconds in {room if each > latest else each for each in wanted}:
            if seconds >= least / 2:
                timed = {"seconds": seconds, "steps": seconds / pace, "due": room - seconds}
                yield start.model_copy(update=timed)
