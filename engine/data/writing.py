"""The second pass of an import: write the kept images in their final form."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.info import Reading
from paretoscope.engine.data.labelling import Labelling
from paretoscope.engine.data.page import Pixels, resized, resized_mask
from paretoscope.engine.data.scaling import converted, resampled_size
from paretoscope.engine.data.splits import TRAIN, Numbers
from paretoscope.engine.data.staging import Stage
from paretoscope.engine.progress import Progress

_SAMPLED_PIXELS = 30_000
"""Of a block, for the mean and spread."""


@dataclass
class Written:
    """Arrays have a row a record, also for those that were dropped."""

    digest: bytes
    sizes: Numbers
    areas: Numbers
    mean: tuple[float, ...]
    std: tuple[float, ...]


def write_pixels(
    staged: Stage,
    labelling: Labelling,
    splits: Numbers,
    reading: Reading,
    channels: int,
    folder: Path,
    progress: Progress,
) -> Written:
    count = len(staged.records)
    digest, moments = hashlib.sha256(), _Moments(channels)
    sizes, areas = np.ones((count, 2), np.int64), np.zeros_like(labelling.areas)
    with (folder / "pixels.bin").open("wb") as pixels, (folder / "masks.bin").open("wb") as masks:
        for which in staged.runs():
            progress("Storing", which.start, count)
            record, kept = staged.records[which.start], splits[which] >= 0
            if not kept.any():
                continue
            block = staged.block(which) if kept.all() else staged.block(which)[kept]
            if record.mask:
                size = resampled_size(block.shape[1:3], record.pixel_size, reading)
                block = resized(block[0], size)[None]
                lookup = labelling.lookups[which.start]
                mask = np.ascontiguousarray(resized_mask(lookup[staged.read(record.mask)[0]], size))
                areas[which] = [np.count_nonzero(mask == n) for n in range(areas.shape[1])]
                masks.write(mask.data)
                digest.update(mask.data)
            final = np.ascontiguousarray(converted(block, record.depth, reading, channels))
            pixels.write(final.data)
            digest.update(final.data)
            sizes[which] = final.shape[1:3]
            training = splits[which][kept] == TRAIN
            moments.add(final if training.all() else final[training])
    progress("Storing", count, count)
    return Written(digest.digest(), sizes, areas, *moments.mean_and_std())


class _Moments:
    def __init__(self, channels: int) -> None:
        self.count = 0
        self.sums: NDArray[np.float64] = np.zeros((2, channels))

    def add(self, block: Pixels) -> None:
        flat = block.reshape(-1, block.shape[-1])
        if len(flat):
            # 7 shares no factor with the usual widths, so the sample falls on every column.
            step = 7 ** int(np.log(max(1, len(flat) / _SAMPLED_PIXELS * 3)) / np.log(7))
            sample = np.ascontiguousarray(flat[::step].T, np.float64)
            self.sums += len(flat) * np.array([sample.mean(axis=1), (sample**2).mean(axis=1)])
            self.count += len(flat)

    def mean_and_std(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        mean, square = self.sums / max(1, self.count)
        std = np.sqrt(np.maximum(square - mean**2, 0))
        std[std <= 1e-6 * np.abs(mean)] = 1  # An empty channel must not divide by zero.
        return tuple(mean.tolist()), tuple(std.tolist())
