"""The hypervolume that a model of known cost and uncertain error is expected to add to a front."""

from statistics import NormalDist

import numpy as np

from paretoscope.engine.strategies.surrogate import Floats

_DRAWS = np.array([NormalDist().inv_cdf((i + 0.5) / 16) for i in range(16)])
"""Equally likely values of a standard normal."""


def expected_gains(
    front: tuple[Floats, Floats],
    new: tuple[Floats, Floats, Floats],
    costs: tuple[float, float],
    worst: float,
) -> Floats:
    """Of each new (cost, mean error, deviation), over the front's (cost, error).

    Only the area between these `costs`, and below the `worst` error, counts.
    """
    order = np.argsort(front[0], kind="stable")
    edges = np.concatenate([costs[:1], front[0][order].clip(*costs), costs[1:]])
    heights = np.minimum.accumulate(np.concatenate([[worst], front[1][order]]))
    cost, mean, deviation = (column[:, None] for column in new)
    widths = (edges[1:] - np.maximum(edges[:-1], cost)).clip(0)
    drops = (heights[:, None] - (mean + deviation * _DRAWS)[:, None]).clip(0).mean(axis=2)
    return np.asarray((widths * drops).sum(axis=1))
