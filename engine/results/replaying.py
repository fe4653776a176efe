"""A search as it went: its front and the picks from it, generation by generation."""

from typing import NamedTuple

import numpy as np

from paretoscope.engine.results.choosing import balanced
from paretoscope.engine.results.fronts import cheapest, front_of
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.strategies.selection import spread

MOST_FRAMES = 60
ERROR_WEIGHTS = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8)
"""Of the balanced picks, where each other objective has 1."""


class Frame(NamedTuple):
    generation: int
    seconds: float
    trained: int
    """Models so far."""
    front: list[Model]
    picks: list[Model]
    """The cheapest, one for each of `ERROR_WEIGHTS`, and the most accurate."""


def frames(run: RunView) -> list[Frame]:
    """One for each generation that has models; of a long run, for some, evenly spread."""
    born = np.array([model.generation for model in run.models])
    ended = np.array([model.finished for model in run.models])
    objectives, found = run.settings.objectives, []
    for last in spread(np.unique(born).tolist(), MOST_FRAMES):
        front = front_of([each for each in run.charted if each.generation <= last], run.settings)
        weights = ([weight, *[1] * (len(objectives) - 1)] for weight in ERROR_WEIGHTS)
        picks = [cheapest(front), *(balanced(front, objectives, w) for w in weights), front[0]]
        there = born <= last
        found.append(Frame(last, float(ended[there].max()), int(there.sum()), front, picks))
    return found
