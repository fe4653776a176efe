"""One decoded picture, and the geometry that is done on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.info import Depth

Pixels = NDArray[Any]


@dataclass(slots=True)
class Page:
    pixels: Pixels
    """H×W×C and upright; grey or RGB. Decoded as a mask, it may be indices or keep its alpha."""
    size: tuple[int, int]
    """The upright height and width in the file, even where it was decoded smaller."""
    depth: Depth
    orientation: int = 1
    """The EXIF orientation that was undone."""
    pixel_size: float | None = None
    """Micrometres."""
    patient: str | None = None
    """Only ever compared with other pages' during import, and never stored."""
    palette: NDArray[np.uint8] | None = None
    lossy: bool = False


def page_of(array: Pixels, orientation: int = 1) -> Page:
    """From H×W or H×W×C numbers of any type."""
    if array.dtype == bool:
        array = (array != 0) * np.uint8(255)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    depth: Depth = "8-bit" if array.dtype == np.uint8 else "integer"
    if array.dtype.kind == "f":
        depth, finite = "float", np.isfinite(array)
        if not finite.all():  # Instruments mark pixels that they could not measure as NaN.
            array = np.where(finite, array, array[finite].min() if finite.any() else 0)
    array = upright(array if array.ndim == 3 else array[..., None], orientation)
    return Page(array, array.shape[:2], depth, orientation)


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """Stored pixels as a viewer shows them, given the file's EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


def fitted(page: Page, name: str, crop: Crop | None, size: tuple[int, int] | None) -> Pixels:
    """A page's pixels, cropped and then brought to `size`, as uint8 or float32."""
    pixels = page.pixels[crop.window(page.size, name)] if crop else page.pixels
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float32, copy=False)
    return resized(pixels, size) if size else pixels


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """H×W×C uint8 or float32 pixels at another height and width, without aliasing."""
    if pixels.shape[:2] == size:
        return pixels

    def plane(values: Pixels) -> Pixels:
        return np.asarray(Image.fromarray(values).resize(size[::-1], Image.Resampling.BILINEAR))

    if pixels.dtype == np.uint8 and pixels.shape[2] == 3:
        return plane(pixels)
    return np.stack([plane(pixels[..., channel]) for channel in range(pixels.shape[2])], axis=-1)


def resized_mask(mask: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    if mask.shape == size:
        return mask
    return np.asarray(Image.fromarray(mask).resize(size[::-1], Image.Resampling.NEAREST))


def page_name(name: str, number: int, count: int) -> str:
    return name if count == 1 else f"{name} page {number + 1}"
