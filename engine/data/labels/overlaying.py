"""Laying an image's masks on it: of its size, the same way up, and joined where several."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.formats.decoding import Unreadable, pages_of
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.formats.page import Page, Pixels, upright
from paretoscope.engine.data.labels.masks import codes_of, colour_codes
from paretoscope.engine.data.layouts.collection import Item
from paretoscope.engine.data.options import DataOptions


@dataclass(slots=True)
class Mask:
    codes: Pixels
    """H×W."""
    palette: NDArray[np.int64] | None = None
    """The colour code of each palette index."""
    lossy: bool = False
    painted: bool = False
    turned: bool = False
    """Whether it was drawn on the image as stored, and so was turned with it."""


def mask_pages(item: Item, count: int) -> list[list[Page]]:
    """The pages of each mask of an item, whose image has `count` pages."""
    found = [pages_of(source, mask=True) for _, source in item.masks]
    for (_, source), pages in zip(item.masks, found, strict=True):
        if len(pages) != count:
            raise Unreadable(
                f"{item.name} has {count} pages but its mask {_name(source)} has {len(pages)}; "
                "each page needs its own mask page"
            )
    if item.drawing and count > 1:
        raise Unreadable(f"{item.name} has {count} pages, and its outlines do not say which")
    return found


def mask_of(item: Item, image: Page, pages: list[Page], options: DataOptions) -> Mask:
    if item.drawing:
        return Mask(item.drawing(image))
    masks = [
        _laid_on(image, page, f"{item.name} and its mask {_name(source)}", options)
        for page, (_, source) in zip(pages, item.masks, strict=True)
    ]
    if len(masks) == 1 and not item.masks[0][0]:
        return masks[0]
    joined = np.zeros(image.size, np.int32)
    numbers = [number for number, _ in item.masks]
    if not any(numbers):
        for mask in masks:
            np.maximum(joined, mask.codes, out=joined)
        return Mask(joined, masks[0].palette, any(mask.lossy for mask in masks))
    marked = [_marked(mask) for mask in masks]
    # Where classes overlap the smaller lies on top, as a nucleus does on its cell.
    for n in sorted(range(len(masks)), key=lambda n: -int(marked[n].sum())):
        joined[marked[n]] = numbers[n]
    return Mask(joined)


def _marked(mask: Mask) -> NDArray[np.bool_]:
    return mask.codes > (127 if mask.codes.max() == 255 or mask.lossy else 0)


def _name(source: File | Page) -> str:
    return source.name if isinstance(source, File) else "array"


def _laid_on(image: Page, mask: Page, both: str, options: DataOptions) -> Mask:
    turned = image.orientation != 1 and mask.orientation == 1 and _is_stored(image, mask, options)
    if turned:
        mask.pixels = upright(mask.pixels, image.orientation)
    if mask.pixels.shape[:2] != image.size:
        sizes = [f"{size[1]}×{size[0]}" for size in (image.size, mask.pixels.shape)]
        raise Unreadable(f"{both} differ in size: {sizes[0]} and {sizes[1]} pixels")
    codes, painted = codes_of(mask, image)
    palette = None if mask.palette is None else colour_codes(mask.palette).astype(np.int64)
    return Mask(codes, palette, mask.lossy, painted, turned)


def _is_stored(image: Page, mask: Page, options: DataOptions) -> bool:
    """Whether a mask with no EXIF orientation was drawn before its image was turned upright."""
    if options.mask_orientation:
        return options.mask_orientation == "stored"
    turned = upright(mask.pixels, image.orientation)
    if turned.shape != mask.pixels.shape:
        return bool(turned.shape[:2] == image.size)
    if mask.size != image.size:
        return False
    return _contrast(image.pixels, turned) > 1.5 * _contrast(image.pixels, mask.pixels)


def _contrast(image: Pixels, mask: Pixels) -> float:
    """How much the image changes, on average, across the edges of the mask's regions."""
    step = max(1, max(mask.shape[:2]) // 512)
    grey, regions = image[::step, ::step].mean(axis=2), mask[::step, ::step].mean(axis=2)
    changes = [np.diff(grey, axis=axis)[np.diff(regions, axis=axis) != 0] for axis in (0, 1)]
    return float(sum(np.abs(part).sum() for part in changes) / max(1, sum(map(len, changes))))
