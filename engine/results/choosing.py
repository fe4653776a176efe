"""Picking one model of a run by the user's preference."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paretoscope.engine.errors import UserError
from paretoscope.engine.results.fronts import front_of, unit_points, within
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.search.objectives import OBJECTIVES, excess, in_words

PREFERENCES = {"accuracy": "Most accurate", "balanced": "Balanced", "cost": "Cheapest"}


class Pick(NamedTuple):
    model: Model
    reason: str
    front: list[Model]
    """What it was picked from: the front of the models within the limits."""


def pick(
    run: RunView,
    prefer: str = "balanced",
    limits: Mapping[str, float] | None = None,
    weights: Mapping[str, float] | None = None,
) -> Pick:
    """`balanced` takes the model nearest the ideal point, each objective scaled to the front's
    range and multiplied by its weight (1 by default)."""
    if prefer not in PREFERENCES:
        raise UserError(f"There is no preference {prefer!r}. Choose from {', '.join(PREFERENCES)}.")
    front = front_of(_allowed(run, limits or {}), run.settings.model_copy(update={"limits": {}}))
    objectives = run.settings.objectives
    among = f"of the {len(front)} on the front" + (" within your limits" if limits else "")
    if prefer == "accuracy":
        model, why = front[0], f"has the least error {among}"
    elif prefer == "cost":
        cost = next((name for name in objectives if OBJECTIVES[name].is_cost), "flops")
        model, why = min(front, key=lambda each: each.objectives[cost]), f"is the cheapest {among}"
    else:
        distances = unit_points(front, objectives)
        factors = _factors(run, weights)
        model = front[np.linalg.norm(distances * factors, axis=1).argmin()]
        why = f"is the best balance {among}" + (
            ", by your weights" if len(set(factors)) > 1 else ""
        )
    if len(front) == 1:
        why = "is alone on the front" + (" within your limits" if limits else "")
    costs = f"{in_words('flops', model.flops)} and {in_words('params', model.params)}"
    reason = f"Model {model.id} {why}: {model.score} on validation images, with {costs}."
    return Pick(model, reason, front)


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


def _allowed(run: RunView, limits: Mapping[str, float]) -> list[Model]:
    if not run.models:
        later = " yet. Wait for its first one" if run.active else ""
        raise UserError(f"Run {run.id} has no model{later}.")
    if unknown := set(limits) - set(run.models[0].objectives):
        raise UserError(
            f"Run {run.id} did not measure {', '.join(sorted(unknown))}. "
            "Search again with it as an objective."
        )
    # The search's own limits hold too, unless new ones take their place.
    limits = {**run.settings.limits, **limits}
    if allowed := within(run.models, limits):
        return allowed
    nearest = min(run.models, key=lambda model: excess(model.objectives, limits))
    has = ", ".join(f"{name} {in_words(name, nearest.objectives[name])}" for name in limits)
    raise UserError(
        f"No model of run {run.id} meets the limits. The nearest is model {nearest.id}, with "
        f"{has}. Loosen a limit, or search again with it."
    )
