"""How a budget in minutes or generations is shared among stages and trials."""

from dataclasses import dataclass

from paretoscope.engine.search.methods.registry import LONGER
from paretoscope.engine.search.methods.stages import Stage
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.training.recipe import Length

STEPS = 300
"""For a new design, under a budget in generations."""
FLOPS_A_SECOND = {"cpu": 4e10, "mps": 4e11, "cuda": 2e12}
"""What small networks reach, roughly. It only sets how large a design is worth trying, and the
estimate of a run's time."""


@dataclass(frozen=True)
class Budget:
    settings: Settings
    workers: int

    @property
    def seconds(self) -> float | None:
        return self.settings.minutes and 60 * self.settings.minutes

    @property
    def _short_seconds(self) -> float:
        # With the root of the budget, so that more time buys both more and longer trials.
        if self.seconds is None:
            return 4.0
        # The guided strategy sets its own lengths, so only the warm-up has this one.
        seconds = min(self.seconds, 60) if self.settings.guided else self.seconds
        return max(1.0, min(0.2 * float((seconds * self.workers) ** 0.5), seconds / 15))

    @property
    def short(self) -> Length:
        """A new design's training. Cheap ones run out of steps first, and dear ones of time."""
        if self.seconds is None:
            return Length(steps=self.settings.steps or STEPS)
        steps = self.settings.steps or max(STEPS, round(130 * self._short_seconds))
        return Length(steps=steps, seconds=1.3 * self._short_seconds)

    def trial_seconds(self, stage: Stage) -> float | None:
        """The most for a new design. A published method is left time for three generations."""
        if self.seconds is None or stage.training is None:
            return self.short.seconds
        return max(0.5, stage.share * self.seconds * self.workers / (5 * self.settings.size))

    def flops_ceiling(self, device: str, batch_images: float, validation_images: float) -> float:
        """The dearest design that gets 60 steps and its score out of about one short training."""
        passes = 60 * 3 * batch_images + validation_images  # a step costs three forward passes
        return 2 * self._short_seconds * FLOPS_A_SECOND[device] / passes

    def deadline(self, stage: int, now: float) -> float | None:
        """Stages share the time that is left, so one that runs over costs the later ones."""
        left = self.settings.stages[stage:]
        if self.seconds is None or not left[0].share:
            return None
        return now + (self.seconds - now) * left[0].share / sum(each.share for each in left)

    def generations(self, stage: Stage) -> int | None:
        """In Paretoscope's own methods, the last of three or more is the longer training."""
        total = self.settings.generations
        if total is None or not stage.share:
            return None
        if stage.training:
            return total
        longer = int(total >= 3)
        return longer if stage is LONGER else total - longer

    def allowance(self, stage: int, now: float) -> float:
        """See `Plan.allowance`."""
        if (deadline := self.deadline(stage, now)) is not None:
            return (deadline - now) * self.workers
        trials = (self.settings.generations or 0) * self.settings.size
        return trials * (self.short.steps or 0) * self.settings.stages[stage].share

    def portion(self, amount: float, scoring: float) -> Length:
        """Part of an allowance as a length. Time also has to cover the `scoring` seconds."""
        if self.seconds is None:
            return Length(steps=max(1, round(amount)))
        return Length(seconds=max(0.01, amount / 2, amount - scoring))
