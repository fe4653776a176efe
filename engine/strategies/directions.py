"""Evenly spread weight vectors, and which of them are neighbours."""

from functools import cache
from itertools import count
from math import comb

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 5
PAIRS = 2_000_000
"""Distances to work out in all. A step takes one for each pair of vectors."""


@cache
def directions(size: int, objectives: int) -> NDArray[np.float64]:
    """`size` rows that each sum to 1, spread by lowering their Riesz energy."""
    if objectives == 1:
        return np.ones((size, 1))
    from pymoo.util.ref_dirs.energy import RieszEnergyReferenceDirectionFactory as Riesz
    from pymoo.util.reference_direction import das_dennis

    # pymoo's own start, by k-means, takes minutes for a large population.
    parts = next(parts for parts in count(1) if comb(parts + objectives - 1, parts) >= size)
    lattice = das_dennis(parts, objectives)
    if len(lattice) == size:
        return np.asarray(lattice)
    start = _far_apart(lattice, size)
    steps = min(200, 1 + PAIRS // size**2)
    return np.asarray(Riesz(objectives, size, X=start, n_max_iter=steps).do())


def _far_apart(points: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """Each next point is the farthest from those before, so the corners come first."""
    chosen, room = [], np.full(len(points), np.inf)
    for _ in range(size):
        chosen.append(points[room.argmax()])
        room = np.minimum(room, np.linalg.norm(points - chosen[-1], axis=1))
    return np.array(chosen)


@cache
def neighbourhoods(size: int, objectives: int) -> list[list[int]]:
    """For each direction its nearest, itself first."""
    # With one objective all directions are the same, so the slots stand in a line.
    weights = directions(size, max(2, objectives))
    distances = np.linalg.norm(weights[:, None] - weights, axis=2).round(9)
    nearest: list[list[int]] = distances.argsort(kind="stable")[:, :NEIGHBOURS].tolist()
    return nearest
