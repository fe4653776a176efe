"""The second pass of an import: write the kept images in their final form."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paretoscope.engine.data.building.staging import Stage
from paretoscope.engine.data.formats.page import Pixels, resized, resized_mask
from paretoscope.engine.data.formats.parallel import in_parallel
from paretoscope.engine.data.formats.scaling import converted, resampled_size
from paretoscope.engine.data.info import Reading
from paretoscope.engine.data.labels.labelling import Labelling
from paretoscope.engine.data.splitting.splits import TRAIN, Numbers
from paretoscope.engine.progress import Progress

_SAMPLED_PIXELS = 10_000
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
    digest, sums = hashlib.sha256(), np.zeros((3, channels))
    sizes, areas = np.ones((count, 2), np.int64), np.zeros_like(labelling.areas)

    def finished(which: slice) -> tuple[slice, Pixels, Pixels, bytes, Pixels]:
        record, kept = staged.records[which.start], splits[which] >= 0
        block = staged.block(which) if kept.all() else staged.block(which)[kept]
        mask: Pixels = np.zeros(0, np.uint8)
        if record.mask:
            size = resampled_size(block.shape[1:3], record.pixel_size, reading)
            block = resized(block[0], size)[None]
            mask = labelling.lookups[which.start][staged.read(record.mask)[0]]
            mask = np.ascontiguousarray(resized_mask(mask, size))
            areas[which] = [np.count_nonzero(mask == n) for n in range(areas.shape[1])]
        block = np.ascontiguousarray(converted(block, record.depth, reading, channels))
        sizes[which] = block.shape[1:3]
        training = splits[which][kept] == TRAIN
        mark = hashlib.sha256(block.data).digest() + hashlib.sha256(mask.data).digest()
        return which, block, mask, mark, _sums(block if training.all() else block[training])

    runs = (which for which in staged.runs() if (splits[which] >= 0).any())
    with (folder / "pixels.bin").open("wb") as pixels, (folder / "masks.bin").open("wb") as masks:
        for which, block, mask, mark, part in in_parallel(finished, runs, staged.bytes):
            progress("Storing", which.stop, count)
            pixels.write(block.data)
            masks.write(mask.data)
            digest.update(mark)
            sums += part
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    std = np.sqrt(np.maximum(square - mean**2, 0))
    std[std <= 1e-6 * np.abs(mean)] = 1  # An empty channel must not divide by zero.
    return Written(digest.digest(), sizes, areas, tuple(mean.tolist()), tuple(std.tolist()))


def _sums(block: Pixels) -> Pixels:
    """3×C: the number of pixels, their sum and the sum of their squares, from a sample."""
    flat = block.reshape(-1, block.shape[-1])
    if not len(flat):
        return np.zeros((3, flat.shape[1]))
    # An odd step shares no factor with the usual widths, so the sample falls on every column.
    sample = np.ascontiguousarray(flat[:: len(flat) // _SAMPLED_PIXELS | 1].T, np.float64)
    return np.array([len(flat) * (sample**power).mean(axis=1) for power in range(3)])
