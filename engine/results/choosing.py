"""Picking one model of a run by the user's preference, limits and wish."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.fronts import cheapest, front_of, unit_points, within
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.search.objectives import OF_EXPORTS, excess, in_words

if TYPE_CHECKING:  # a plain pick needs no statistics, and should not wait for SciPy
    from paretoscope.engine.results.scores.wishes import Met, Wish

PREFERENCES = {"accuracy": "Most accurate", "balanced": "Balanced", "cost": "Cheapest"}
PICKS = PREFERENCES | {"enough": "As good as the best, for less"}


class Pick(NamedTuple):
    model: Model
    reason: str
    front: list[Model]
    """What it was picked from: the front of the models within the limits."""
    met: "Met | None" = None
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return self.reason

    def adopt(self) -> None:
        """Record the choice for the report, and give the model its threshold if there is one."""
        threshold = {"threshold": self.met.threshold.model_dump()} if self.met else {}
        dossiers.update(self.model.id, chosen=time.time(), reason=self.reason, **threshold)


class NoneFits(UserError):
    def __init__(self, message: str, nearest: Model) -> None:
        super().__init__(message)
        self.nearest = nearest


def pick(
    run: RunView,
    prefer: str = "balanced",
    limits: Mapping[str, float] | None = None,
    weights: Mapping[str, float] | None = None,
    wish: "Wish | None" = None,
    progress: Progress = silent,
) -> Pick:
    """`balanced` takes the model nearest the ideal point, each objective scaled to the front's
    range and multiplied by its weight (1 by default).

    Any classifier can meet a wish with a low enough threshold, so under a wish the false alarms
    that this costs take the place of the error.
    """
    if prefer not in PICKS:
        raise UserError(f"There is no preference {prefer!r}. Choose from {', '.join(PICKS)}.")
    unlimited = run.settings.model_copy(update={"limits": {}})
    allowed, warnings = _allowed(run, limits or {}, progress)
    front = ranked = front_of(allowed, unlimited)
    met = _meeting(front, wish, progress) if wish else {}
    if met:
        alarms = {model: 1 - each.answers.scores["specificity"] for model, each in met.items()}
        ranked = front_of([_with(model, error=alarms[model]) for model in front], unlimited)
    among = f"of the {len(front)} on the front" + (" within your limits" if limits else "")
    if prefer == "accuracy":
        chosen, why = (
            ranked[0],
            f"has the {'fewest false alarms' if met else 'least error'} {among}",
        )
    elif prefer == "cost":
        chosen, why = cheapest(ranked), f"is the cheapest {among}"
    elif prefer == "enough":
        from paretoscope.engine.results.scores.doubting import doubt

        doubted = doubt(front, wish, progress)
        chosen, why = doubted.cheapest, f"is the cheapest {among} that cannot be told from the best"
        warnings.append(doubted.warning)
    else:
        factors = _factors(run, weights)
        chosen = balanced(ranked, run.settings.objectives, factors)
        why = f"is the best balance {among}" + ", by your weights" * (len(set(factors)) > 1)
    if len(front) == 1:
        why = "is alone on the front" + (" within your limits" if limits else "")
    model = front[front.index(chosen)]

    def score(each: Model) -> str:
        return f"{1 - alarms[each]:.1%} specificity" if met else each.score

    error = alarms[model] if met else model.objectives["error"]
    better = _next_better(error, ranked, score)
    if not met:
        better = better or _next_better(error, run.models, score, ", outside the limits,")
    reason = (
        f"Model {model.id} {why}: {met[model].rates() if met else model.score} on "
        f"{model.basis} images, with {model.costs}; "
        f"{better or 'none is better'}."
    )
    if met:
        warnings.append(met[model].warning())
    elif model.thresholded:
        warnings.append(f"Model {model.id} has a threshold, which these scores leave out.")
    return Pick(model, reason, front, met.get(model), tuple(filter(None, warnings)))


def balanced(front: Sequence[Model], objectives: Sequence[str], factors: Sequence[float]) -> Model:
    return front[int(np.linalg.norm(unit_points(front, objectives) * factors, axis=1).argmin())]


def _next_better(
    error: float, models: Sequence[Model], score: Callable[[Model], str], aside: str = ""
) -> str:
    better = [model for model in models if model.objectives["error"] < error]
    if not better:
        return ""
    model = min(better, key=lambda each: (each.cost, each.objectives["error"]))
    return f"the next better, model {model.id}{aside or ','} has {score(model)} for {model.costs}"


def _with(model: Model, **figures: float) -> Model:
    return replace(model, objectives=model.objectives | figures)


def _meeting(front: Sequence[Model], wish: "Wish", progress: Progress) -> dict[Model, "Met"]:
    from paretoscope.engine.results.scores.wishes import meet

    met = {}
    for done, model in enumerate(front):
        progress("Finding each model's threshold", done, len(front))
        met[model] = meet(model, wish)
    return met


def _factors(run: RunView, weights: Mapping[str, float] | None) -> list[float]:
    objectives, weights = run.settings.objectives, weights or {}
    if unknown := set(weights) - set(objectives):
        raise UserError(
            f"Run {run.id} did not search for {', '.join(sorted(unknown))}. "
            f"Give weights to {', '.join(objectives)}."
        )
    factors = [weights.get(name, 1) for name in objectives]
    if not (np.isfinite(factors).all() and min(factors) >= 0 and max(factors) > 0):
        raise UserError("Weights cannot be negative, and at least one must be above 0.")
    return factors


def _allowed(
    run: RunView, asked: Mapping[str, float], progress: Progress
) -> tuple[list[Model], list[str]]:
    """The models within the limits, and any warnings."""
    if not run.models:
        later = " yet. Wait for its first one" if run.active else ""
        raise UserError(f"Run {run.id} has no model{later}.")
    if unknown := set(asked) - {*run.models[0].objectives, *OF_EXPORTS}:
        raise UserError(
            f"Run {run.id} did not measure {', '.join(sorted(unknown))}. "
            "Search again with it as an objective."
        )
    # The search's own limits hold too, unless new ones take their place.
    limits, models, warnings = {**run.settings.limits, **asked}, run.models, list[str]()
    if asked.keys() & OF_EXPORTS:
        others = {name: limit for name, limit in limits.items() if name not in OF_EXPORTS}
        models, warnings = _exported(run, within(models, others) or models, progress)
    if allowed := within(models, limits):
        return allowed, warnings
    nearest = min(models, key=lambda model: excess(model.objectives, limits))
    has = ", ".join(f"{name} {in_words(name, nearest.objectives[name])}" for name in limits)
    raise NoneFits(
        f"No model of run {run.id} meets the limits. The nearest is model {nearest.id}, with "
        f"{has}. Loosen a limit, or search again with it.",
        nearest,
    )


def _exported(
    run: RunView, models: Sequence[Model], progress: Progress
) -> tuple[list[Model], list[str]]:
    """Those on a front, each with its exported time and size. There may be thousands of others."""
    from paretoscope.engine.results.handover.timing import BUSY, footprints

    aims = (run.settings.objectives, ("error", "flops"), ("error", "params"))
    scales = (run.settings.model_copy(update={"objectives": aim, "limits": {}}) for aim in aims)
    measured = footprints({m: None for each in scales for m in front_of(models, each)}, progress)
    return (
        [_with(model, latency=each.latency, bytes=each.bytes) for model, each in measured.items()],
        [] if all(each.quiet for each in measured.values()) else [BUSY],
    )
