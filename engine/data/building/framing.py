"""The crop and the image size, settled from a few images before all are decoded."""

import numpy as np

from paretoscope.engine.data.building.banner import Strip, shared_crop, strips
from paretoscope.engine.data.crop import Crop, cropped_size
from paretoscope.engine.data.formats.decoding import Unreadable, pages_of, weight_of
from paretoscope.engine.data.formats.parallel import in_parallel
from paretoscope.engine.data.info import note, warning
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.data.options import NONE, DataOptions

LONGEST_SIDE = 128
"""Of images to classify, unless the user sets another."""

_SAMPLED = 9

Size = tuple[int, int]


def frame(collection: Collection, options: DataOptions) -> tuple[Crop | None, Size | None]:
    """The crop, and the one size of images to classify."""
    items = [item for item in collection.items if item.split != "test"] or collection.items
    sample = [items[i] for i in np.unique(np.linspace(0, len(items) - 1, _SAMPLED).astype(int))]
    seen = [s for s in in_parallel(_glance, sample, lambda item: weight_of(item.image)) if s]
    sizes = [size for size, _ in seen]
    crop = None
    if options.crop not in (None, NONE) and not collection.cropped:
        crop = Crop.parse(options.crop)
    elif not (options.crop or collection.cropped or collection.generated):
        crop = _banner(collection, [found for _, found in seen])
    if crop and len(set(sizes)) == 1:
        crop = crop.model_copy(update={"frame": sizes[0]})
    if collection.task == "segment":
        return crop, None
    sizes = [cropped_size(crop, size, "an image") for size in sizes]
    return crop, _common_size(sizes or [(LONGEST_SIDE, LONGEST_SIDE)], options.image_size)


def _glance(item: Item) -> tuple[Size, dict[str, Strip]] | None:
    try:
        page = pages_of(item.image)[0]
    except Unreadable:
        return None
    return page.size, strips(page.pixels)


def _banner(collection: Collection, found: list[dict[str, Strip]]) -> Crop | None:
    crop, agreeing = shared_crop(found)
    if crop and agreeing > len(found) / 2:
        text = (
            "The images have an instrument's banner or a header strip. It is cut off, here and in "
            f"new images (--crop {crop}). To keep it, use --crop none."
        )
        collection.findings.append(note(text))
        return crop
    if crop:
        text = f"Some images seem to have an instrument's banner. To cut it off, use --crop {crop}."
        collection.findings.append(warning(text))
    return None


def _common_size(sizes: list[Size], longer_side: int | None) -> Size:
    height, width = map(float, np.median(sizes, axis=0))
    longest = max(height, width)
    scale = (longer_side or min(longest, LONGEST_SIDE)) / longest
    # Networks halve their input, so a side that is resized anyway becomes a multiple of 4.
    height, width = (
        side * scale if scale == 1 or side == longest else 4 * max(1, round(side * scale / 4))
        for side in (height, width)
    )
    return round(height), round(width)
