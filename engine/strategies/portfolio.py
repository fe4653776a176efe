"""Which trainings to buy with the time that is left, so as to end with the most hypervolume.

A front is a staircase. With a price on time, the best staircase is the shortest path through the
models in order of cost, where a step's length is the area under it plus the price of its training.
The price is then the lowest at which the time suffices.
"""

import numpy as np

from paretoscope.engine.strategies.gains import stairs
from paretoscope.engine.strategies.surrogate import Floats

PRICES = np.geomspace(1e-9, 10, 128)
"""In area for a second."""


def best_portfolio(
    models: tuple[Floats, Floats, Floats], costs: tuple[float, float], worst: float, budget: float
) -> list[int]:
    """Places among the models, each a (cost, error, seconds). Those that exist take no seconds.

    Only the area between these `costs`, and below the `worst` error, counts.
    """
    order, edges = stairs(models[0], costs)
    # Every path begins at the box's cheap edge and ends at its dear one.
    heights = np.pad(models[1][order], 1, constant_values=worst)
    seconds = np.pad(models[2][order], 1)
    lengths, spent = np.zeros((2, len(edges), len(PRICES)))
    before, each_price = np.zeros(lengths.shape, int), np.arange(len(PRICES))
    for place in range(1, len(edges)):
        ways = lengths[:place] + (heights[:place] * (edges[place] - edges[:place]))[:, None]
        best = before[place] = ways.argmin(axis=0)
        lengths[place] = ways[best, each_price] + PRICES * seconds[place]
        spent[place] = spent[best, each_price] + seconds[place]
    affordable = np.flatnonzero(spent[-1] <= budget)
    if not affordable.size:
        return []
    path, place = [], len(edges) - 1
    while place := before[place, affordable[0]]:
        path.append(int(order[place - 1]))
    return path[::-1]
