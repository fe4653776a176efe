"""The crop and the image size, settled from a few images before all are decoded."""

import numpy as np

from paretoscope.engine.data.collection import Collection, Item
from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.decoding import Unreadable, pages_of, weight_of
from paretoscope.engine.data.options import NONE, DataOptions
from paretoscope.engine.data.parallel import in_parallel

LONGEST_SIDE = 128
"""Of images to classify, unless the user sets another."""

_SAMPLED = 12


def frame(
    collection: Collection, options: DataOptions
) -> tuple[Crop | None, tuple[int, int] | None]:
    """The crop, and the one size of images to classify."""
    items = [item for item in collection.items if item.split != "test"] or collection.items
    sample = [items[i] for i in np.unique(np.linspace(0, len(items) - 1, _SAMPLED).astype(int))]
    sizes = [s for s in in_parallel(_size, sample, lambda item: weight_of(item.image)) if s]
    crop = Crop.parse(options.crop) if options.crop not in (None, NONE) else None
    if collection.task == "segment":
        return crop, None
    if not sizes:
        return crop, (LONGEST_SIDE, LONGEST_SIDE)
    if crop:
        sizes = [
            (r.stop - r.start, c.stop - c.start)
            for r, c in (crop.window(s, "an image") for s in sizes)
        ]
    height, width = np.median(sizes, axis=0)
    longest = max(height, width)
    scale = (options.image_size or min(longest, LONGEST_SIDE)) / longest
    # Networks halve their input, so a side that is resized anyway becomes a multiple of 4.
    height, width = (
        side * scale if scale == 1 or side == longest else 4 * max(1, round(side * scale / 4))
        for side in (height, width)
    )
    return crop, (round(height), round(width))


def _size(item: Item) -> tuple[int, int] | None:
    try:
        return pages_of(item.image)[0].size
    except Unreadable:
        return None
