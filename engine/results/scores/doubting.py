"""Which of several models the held-out images can tell apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.fronts import cheapest
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.answers import Answers
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.results.scores.intervals import Estimate, margin
from paretoscope.engine.results.scores.wishes import Wish, meet
from paretoscope.engine.search.objectives import METRICS

WIDE = 0.1
"""An interval from which on the images are too few to choose by."""
FAR = 0.03
"""A gap in the score that ought to be told."""


class Doubt(NamedTuple):
    estimates: Mapping[Model, Estimate]
    """Of the run's metric; under a wish, of the specificity."""
    best: Model
    level: Sequence[Model]
    """The best, and those that cannot be told from it."""
    warning: str
    """Empty unless the images are too few."""

    @property
    def cheapest(self) -> Model:
        return cheapest(self.level)


def doubt(models: Sequence[Model], wish: Wish | None = None, progress: Progress = silent) -> Doubt:
    """For models of one run. They are compared image by image, which tells more than whether
    their intervals overlap."""
    answers: dict[Model, Answers] = {}
    for done, model in enumerate(models):
        progress("Running the models on their validation images", done, len(models))
        answers[model] = meet(model, wish).answers if wish else held_out(model)
    metric = "specificity" if wish else str(models[0].settings.metric)
    estimates = {model: each.estimate(metric) for model, each in answers.items()}
    best = max(models, key=lambda model: estimates[model].value)
    gaps = {model: estimates[best].value - estimates[model].value for model in models}
    lead = answers[best].replicates(metric)
    level = [m for m in models if gaps[m] <= margin(lead - answers[m].replicates(metric))]
    low, high = estimates[best].interval or (0, 1)
    widest, warning = max(map(gaps.__getitem__, level)), ""
    if high - low > WIDE or widest > FAR:
        warning = (
            f"The {len(answers[best].images):,} {best.basis} images are too few to separate "
            f"models well: the best {METRICS.get(metric, metric)} may be anything from "
            f"{low:.0%} to {high:.0%}"
            + (f", and one {100 * widest:.1f} points lower cannot be told from it" * (widest > 0))
            + "."
        )
    return Doubt(estimates, best, level, warning)
