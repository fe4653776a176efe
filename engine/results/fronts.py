"""Pareto fronts of models, and how much of the objectives' space they cover."""

from collections.abc import Mapping, Sequence
from itertools import compress

import moocore
import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.results.model import Model
from paretoscope.engine.search.objectives import excess, scaled
from paretoscope.engine.search.settings import Settings


def points(models: Sequence[Model], objectives: Sequence[str]) -> NDArray[np.float64]:
    """A row a model, with costs on a log scale."""
    rows = [[scaled(name, model.objectives[name]) for name in objectives] for model in models]
    return np.array(rows).reshape(len(models), len(objectives))


def unit_points(
    models: Sequence[Model], objectives: Sequence[str], frame: Sequence[Model] = ()
) -> NDArray[np.float64]:
    """`points`, with each objective from 0 at its best to 1 at its worst in the frame, which by
    default is the models themselves."""
    values = points(models, objectives)
    bounds = points(frame, objectives) if frame else values
    spread = np.ptp(bounds, axis=0)
    return np.asarray((values - bounds.min(axis=0)) / np.where(spread > 0, spread, 1))


def within(models: Sequence[Model], limits: Mapping[str, float]) -> list[Model]:
    return [model for model in models if not (limits and excess(model.objectives, limits))]


def front_of(models: Sequence[Model], settings: Settings) -> list[Model]:
    """The models that no other beats in every objective, least error first.

    Those past the search's limits count only while there is no other.
    """
    models = within(models, settings.limits) or models
    if not models:
        return []
    values = points(models, settings.objectives)
    kept = np.flatnonzero(moocore.is_nondominated(values)).tolist()
    return [models[i] for i in sorted(kept, key=lambda i: tuple(values[i]))]


def cheapest(models: Sequence[Model]) -> Model:
    return min(models, key=lambda model: model.cost)


def milestones_of(models: Sequence[Model], settings: Settings) -> list[Model]:
    """The few from which the front at any generation or time follows, as it does from all."""
    if not models:
        return []
    when = [(m.generation, m.finished, excess(m.objectives, settings.limits) > 0) for m in models]
    values = np.hstack((points(models, settings.objectives), when))
    return list(compress(models, moocore.is_nondominated(values, keep_weakly=True)))


def hypervolume_curve(
    models: Sequence[Model], settings: Settings, frame: Sequence[Model] = ()
) -> list[tuple[float, float]]:
    """The run's seconds and the share of a box that its front then dominated, at each gain.

    The box spans the frame's range and a tenth more, so only curves of one frame compare.
    """
    models = sorted(within(models, settings.limits), key=lambda model: model.finished)
    if not models:
        return []
    values = unit_points(models, settings.objectives, frame) / 1.1
    curve, front = [], values[:0]
    for model, point in zip(models, values, strict=True):
        if not (front <= point).all(axis=1).any():
            front = np.vstack([front[(front < point).any(axis=1)], point])
            curve.append((model.finished, float(moocore.hypervolume(front, ref=1))))
    return curve
