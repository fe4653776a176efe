"""What the trials so far let one expect of further ones: their time, error and worth."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import dist
from statistics import median
from typing import NamedTuple, Protocol

import moocore
import numpy as np
from pydantic import BaseModel

from paretoscope.engine.strategies.gains import expected_gains
from paretoscope.engine.strategies.portfolio import best_portfolio
from paretoscope.engine.strategies.protocol import Genome, Problem
from paretoscope.engine.strategies.surrogate import Attempt, Floats, Surrogate

BEYOND = 1.5
"""Powers of ten past the best model's cost, up to which hypervolume counts."""
WORSE = 0.2
"""And how far past its error."""
DOUBT = 0.6
"""The share of a design's uncertainty that it does not have in common with its relatives."""
WEIGHTS = (1, 1 / 3)
"""Of the fronts of error against the first cost, and against the second."""


class Outlook(NamedTuple):
    """What is known of a design before it is trained."""

    family: str
    flops: float
    costs: tuple[float, ...]
    """The logarithms of those that the run keeps low. At least one."""
    traits: tuple[float, ...]
    oddness: float
    """How far they are from those of the nearest rung."""
    lesson: float
    """What a step teaches, where one on a batch of the usual size teaches 1."""
    pace: float
    """Roughly the seconds of a step."""
    latency: float
    """Roughly the milliseconds of one image."""
    scoring: float
    """Roughly the seconds of all else in a trial."""


class Guide(Problem, Protocol):
    @property
    def cases(self) -> float:
        """The number of independent answers that an error is counted from."""

    @property
    def segments(self) -> bool: ...

    @property
    def rungs(self) -> list[Genome]:
        """Well-proportioned designs within the limits, cheapest first."""

    def outlook(self, genome: Genome) -> Outlook: ...

    def kinship(self, parent: Genome, child: Genome) -> float:
        """The share of the parent's training that its weights bring to the child."""


class Try(BaseModel):
    """A training that is considered, under way or done."""

    genome: Genome
    parent: int | None = None
    inherited: float = 0.0
    """What the parent's weights are worth, in steps."""
    steps: float
    """Its own: expected, and then counted."""
    seconds: float = 0.0
    """0 where no clock may steer."""
    due: float = 0.0
    """The seconds that the search will have left when it ends."""
    number: int = 0
    error: float = 1.0
    latency: float = 0.0
    heritable: bool = True
    """Whether its weights are still held."""

    @property
    def schooling(self) -> float:
        return self.inherited + self.steps


class Forecast:
    def __init__(self, guide: Guide, seen: Sequence[Try]) -> None:
        self.guide, self.seen = guide, seen
        self.surrogates: dict[str, Surrogate] = {}
        self.pace = cache(self._pace)
        for family in dict.fromkeys(map(self._family, seen)):
            own = [each for each in seen if self._family(each) == family]
            errors = [each.error for each in own]
            self.surrogates[family] = Surrogate(list(map(self._attempt, own)), errors, guide.cases)

    def _family(self, each: Try) -> str:
        return self.guide.outlook(each.genome).family

    def _attempt(self, each: Try) -> Attempt:
        outlook = self.guide.outlook(each.genome)
        steps = outlook.lesson * each.schooling
        return Attempt(outlook.flops, steps, outlook.traits, outlook.oddness)

    def _costs(self, tries: Sequence[Try]) -> Floats:
        return np.array([self.guide.outlook(each.genome).costs for each in tries])

    def seconds(self, each: Try) -> float:
        """All that it takes of a worker."""
        return each.steps * self.pace(each.genome) + self.guide.outlook(each.genome).scoring

    def _pace(self, genome: Genome) -> float:
        """The seconds of a step on this machine."""
        return self._corrected(genome, "pace", [each.seconds / each.steps for each in self.seen])

    def latency(self, genome: Genome) -> float:
        return self._corrected(genome, "latency", [each.latency for each in self.seen])

    def _corrected(self, genome: Genome, figure: str, measured: Sequence[float]) -> float:
        """The outlook's figure, by how far off it was for the most similar designs seen."""
        own = self.guide.outlook(genome)
        outlooks = (self.guide.outlook(each.genome) for each in self.seen)
        alike = sorted(
            (dist(outlook.traits, own.traits), value / getattr(outlook, figure))
            for outlook, value in zip(outlooks, measured, strict=True)
            if value and outlook.family == own.family
        )
        return float(getattr(own, figure) * median([ratio for _, ratio in alike[:3]] or [1]))

    def errors(self, tries: Sequence[Try]) -> tuple[Floats, Floats]:
        """The mean and the deviation of each one's log error."""
        means, deviations = np.empty((2, len(tries)))
        for family, surrogate in self.surrogates.items():
            if own := [i for i, each in enumerate(tries) if self._family(each) == family]:
                attempts = [self._attempt(tries[i]) for i in own]
                means[own], deviations[own] = surrogate.foretell(attempts)
        return means, deviations

    @cached_property
    def elite(self) -> list[Try]:
        """The front by foretold errors, in which no lucky score counts in full. Each family has
        its own, or one that starts slowly would never get its chance."""
        points = np.column_stack([self.errors(self.seen)[0], self._costs(self.seen)])
        families, kept = np.array(list(map(self._family, self.seen))), np.empty(len(points), bool)
        for family in self.surrogates:
            kept[families == family] = moocore.is_nondominated(points[families == family])
        return [each for each, keep in zip(self.seen, kept, strict=True) if keep]

    def _known(self, tries: Sequence[Try]) -> list[Try]:
        return [each for each in tries if self._family(each) in self.surrogates]

    def _points(self, tries: Sequence[Try]) -> tuple[Floats, Floats]:
        """Their costs, and their foretold errors."""
        return self._costs(tries), np.exp(self.errors(tries)[0])

    def _box(self, costs: Floats, errors: Floats, axis: int) -> tuple[tuple[float, float], float]:
        """The range of one cost, and the worst error, within which hypervolume counts."""
        # Below the ladder's foot, designs learn too little to be of use.
        least = self.guide.outlook(self.guide.rungs[0]).costs[axis]
        return (least, max(least, costs[errors.argmin(), axis]) + BEYOND), errors.min() + WORSE

    def gains(self, tries: Sequence[Try], others: Sequence[Try]) -> Floats:
        """The hypervolume that each would add to the others, which may be still under way."""
        costs, errors = self._points(self._known(others))
        (logs, deviations), theirs = self.errors(tries), self._costs(tries)
        foretold = np.exp(logs), np.exp(logs) * DOUBT * deviations
        total = np.zeros(len(tries))
        for axis, weight in enumerate(WEIGHTS[: costs.shape[1]]):
            front, new = (costs[:, axis], errors), (theirs[:, axis], *foretold)
            total += weight * expected_gains(front, new, *self._box(costs, errors, axis))
        return total

    def portfolio(self, tries: Sequence[Try], others: Sequence[Try], budget: float) -> list[Try]:
        """Those that together add the most to the others, in so many seconds of workers."""
        there = self._known(others)
        every = [*there, *tries]
        costs, errors = self._points(every)
        seconds = np.array([0.0] * len(there) + list(map(self.seconds, tries)))
        chosen = best_portfolio(
            (costs[:, 0], errors, seconds), *self._box(costs, errors, 0), budget
        )
        return [every[place] for place in chosen if place >= len(there)]
