"""What is measured on every staged image before anything is decided."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.page import Pixels
from paretoscope.engine.data.staging import Stage
from paretoscope.engine.progress import Progress

THUMB = 32


@dataclass
class Looks:
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    grey: NDArray[np.bool_]
    constant: NDArray[np.bool_]


def look(staged: Stage, progress: Progress) -> Looks:
    count = len(staged.records)
    looks = Looks(np.zeros(count), np.zeros(count), np.ones(count, bool), np.zeros(count, bool))
    for which, block in staged.blocks():
        progress("Checking images", which.start, count)
        flat: Pixels = block.reshape(len(block), -1)
        channels = block.shape[3]
        looks.low[which], looks.high[which] = flat.min(axis=1), flat.max(axis=1)
        looks.constant[which] = (flat[:, channels:] == flat[:, :-channels]).all(axis=1)
        if channels == 3:
            red, green, blue = flat[:, 0::3], flat[:, 1::3], flat[:, 2::3]
            looks.grey[which] = (red == green).all(axis=1) & (red == blue).all(axis=1)
    progress("Checking images", count, count)
    return looks
