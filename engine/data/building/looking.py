"""What is measured on every staged image before anything is decided."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.building.staging import Stage
from paretoscope.engine.data.formats.page import Pixels
from paretoscope.engine.data.formats.parallel import in_parallel
from paretoscope.engine.data.formats.scaling import is_grey
from paretoscope.engine.progress import Progress

THUMB = 32


@dataclass
class Looks:
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    grey: NDArray[np.bool_]
    constant: NDArray[np.bool_]
    thumbs: NDArray[np.float16]
    """N×32×32 grey miniatures, from 0 to 255 whatever the depth. On disk."""
    tints: NDArray[np.float32]
    """N×3: the mean colour, on the same scale."""


def look(staged: Stage, progress: Progress) -> Looks:
    count = len(staged.records)
    path, shape = staged.path.with_name("thumbs.bin"), (count, THUMB, THUMB)
    looks = Looks(
        np.zeros(count),
        np.zeros(count),
        np.zeros(count, bool),
        np.zeros(count, bool),
        np.zeros(0, np.float16),
        np.zeros((count, 3), np.float32),
    )
    with path.open("wb") as out:
        jobs = in_parallel(
            lambda which: _measure(staged, which, looks), staged.runs(), staged.bytes
        )
        for stop, thumbs in jobs:
            out.write(thumbs.data)
            progress("Checking images", stop, count)
    looks.thumbs = np.asarray(np.memmap(path, np.float16, "r", shape=shape))
    return looks


def _measure(staged: Stage, which: slice, looks: Looks) -> tuple[int, NDArray[np.float16]]:
    block = staged.block(which)
    count, height, width, channels = block.shape
    flat: Pixels = block.reshape(count, -1)
    low, high = flat.min(axis=1), flat.max(axis=1)
    looks.low[which], looks.high[which] = low, high

    step = 1 + min(height, width) // 1024
    sample = block[:, ::step, ::step]
    rows = sample.reshape(count, sample.shape[1], -1).astype(np.float32)
    strips = (shrinker(sample.shape[1], THUMB) @ rows).reshape(count * THUMB, -1, channels)
    across = shrinker(sample.shape[2], THUMB).T
    planes = np.array([strips[..., c].copy() @ across for c in range(channels)])
    planes = planes.reshape(channels, count, -1)
    thumbs, tints = planes.mean(axis=0), planes.mean(axis=2).T

    # The miniatures rule most images out, for much less than a look at every pixel costs.
    rounding = 1e-4 * np.maximum(np.abs(high), np.abs(low))
    for i in np.flatnonzero(np.ptp(thumbs, axis=1) <= rounding):
        looks.constant[which.start + i] = np.array_equal(flat[i, channels:], flat[i, :-channels])
    for i in np.flatnonzero(np.ptp(tints, axis=1) <= rounding):
        looks.grey[which.start + i] = is_grey(block[i])
    if block.dtype != np.uint8:
        gain = 255 / np.where(high > low, high - low, 1)[:, None]
        thumbs, tints = (thumbs - low[:, None]) * gain, (tints - low[:, None]) * gain
    looks.tints[which] = tints
    return which.stop, thumbs.astype(np.float16)


@lru_cache(maxsize=64)
def shrinker(side: int, new_side: int, start: float = 0, stop: float = 1) -> NDArray[np.float32]:
    """The matrix that resamples a line of pixels, or a part of it, without aliasing."""
    step = side * (stop - start) / new_side
    centres = side * start + (np.arange(new_side)[:, None] + 0.5) * step - 0.5
    weights = np.maximum(0, 1 - np.abs(np.arange(side) - centres) / max(1, step))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
