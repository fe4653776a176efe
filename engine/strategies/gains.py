"""The hypervolume that a model of known cost and uncertain error is expected to add to a front."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.strategies.surrogate import Floats

_DRAWS = np.array([NormalDist().inv_cdf((i + 0.5) / 16) for i in range(16)])
"""Equally likely values of a standard normal."""


def stairs(costs: Floats, span: tuple[float, float]) -> tuple[NDArray[np.intp], Floats]:
    """The models' order by cost, and where each one's step begins, between the span's two ends."""
    order = np.argsort(costs, kind="stable")
    return order, np.concatenate([span[:1], costs[order].clip(*span), span[1:]])


def expected_gains(
    front: tuple[Floats, Floats],
    new: tuple[Floats, Floats, Floats],
    costs: tuple[float, float],
    worst: float,
) -> Floats:
    """Of each new (cost, mean error, deviation), over the front's (cost, error).

    Only the area between these `costs`, and below the `worst` error, counts.
    """
    order, edges = stairs(front[0], costs)
    heights = np.minimum.accumulate(np.concatenate([[worst], front[1][order]]))
    cost, mean, deviation = (column[:, None] for column in new)
    widths = (edges[1:] - np.maximum(edges[:-1], cost)).clip(0)
    drops = (heights[:, None] - (mean + deviation * _DRAWS)[:, None]).clip(0).mean(axis=2)
    return np.asarray((widths * drops).sum(axis=1))
