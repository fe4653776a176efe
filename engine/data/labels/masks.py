"""One image's mask files, as the distinct values that they hold and where each lies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.formats.page import Page, Pixels

COLOUR = 1 << 30
"""A colour's code is this plus 0xRRGGBB. A grey has its own value as its code."""

_BLOCK = 1 << 22


@dataclass(slots=True)
class Survey:
    """What one mask holds. The classes are settled from the surveys of the whole set."""

    codes: NDArray[np.int64]
    counts: NDArray[np.int64]
    inner: NDArray[np.int64]
    """Pixels, a code, whose four neighbours have it too. A blurred edge has next to none."""
    colours: NDArray[np.int64] | None = None
    """Of the codes, where they are palette indices."""
    lossy: bool = False
    painted: bool = False


def text_of(code: int) -> str:
    return f"#{code - COLOUR:06x}" if code >= COLOUR else str(code)


def code_of(text: str) -> int:
    return COLOUR + int(text[1:], 16) if text.startswith("#") else int(text)


def rgb_of(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """N×3."""
    channels = (codes[:, None] >> np.array([16, 8, 0])) & 255
    return np.where(codes[:, None] >= COLOUR, channels, codes[:, None])


def colour_codes(rgb: Pixels) -> Pixels:
    red, green, blue = (rgb[..., channel] for channel in range(3))
    grey = (red == green) & (green == blue)
    if grey.all():
        return red
    codes = red.astype(np.int32)
    for channel in (green, blue):
        codes <<= 8
        codes |= channel
    codes |= COLOUR
    np.copyto(codes, red, where=grey)
    return codes


def codes_of(mask: Page, image: Page) -> tuple[Pixels, bool]:
    """A mask as H×W codes, and whether it is paint over the image, whose rest then becomes 0."""
    pixels = mask.pixels
    if pixels.dtype.kind == "f":
        whole = np.array_equal(pixels, np.rint(pixels))
        pixels = np.rint(pixels if whole or pixels.max() > 1 else pixels * 255).astype(np.int32)
    if pixels.shape[2] in (2, 4):
        pixels, alpha = pixels[..., :-1], pixels[..., -1:]
        if alpha.min() != alpha.max():
            seen = alpha > alpha.max() // 2
            pixels = pixels * seen
            if not pixels.any():  # Black ink on a clear ground.
                pixels = seen * np.uint8(255)
        elif not alpha.any() and pixels.min() == pixels.max():
            pixels = np.zeros_like(pixels)
    if pixels.shape[2] == 1:
        return pixels[..., 0], False
    if pixels.dtype != np.uint8 and pixels.max() > 255:
        pixels = pixels >> 8
    pixels = pixels.astype(np.uint8, copy=False)
    codes = colour_codes(pixels)
    if image.depth != "8-bit" or not _is_painted(pixels, image.pixels, mask.lossy or image.lossy):
        return codes, False
    return np.where(_shows_through(pixels, image.pixels, mask.lossy or image.lossy), 0, codes), True


def _shows_through(mask: Pixels, image: Pixels, lossy: bool) -> NDArray[np.bool_]:
    difference = np.maximum(mask, image) - np.minimum(mask, image)
    return np.asarray(difference.max(axis=2) <= (24 if lossy else 0))


def _is_painted(mask: Pixels, image: Pixels, lossy: bool) -> bool:
    """Whether what is none of the mask's few main colours is the image itself."""
    step = max(1, max(mask.shape[:2]) // 256)
    mask, image = mask[::step, ::step], image[::step, ::step]
    coarse = colour_codes(mask >> 4 if lossy else mask)
    codes, counts = np.unique(coarse, return_counts=True)
    rest = ~np.isin(coarse, codes[np.argsort(-counts)[:4]])
    return bool(rest.mean() > 0.02 and _shows_through(mask, image, lossy)[rest].mean() > 0.7)


def surveyed(codes: Pixels) -> tuple[Pixels, Survey]:
    """Each pixel's place in the survey's codes, and the survey. Works in bands, to save memory."""
    height, width = codes.shape
    rows = max(1, _BLOCK // width)
    bands = [slice(top, min(top + rows, height)) for top in range(0, height, rows)]
    distinct = np.unique(np.concatenate([_run_values(codes[band]) for band in bands]))
    places = np.empty(codes.shape, np.min_scalar_type(len(distinct) - 1))
    counts, inner = np.zeros((2, len(distinct)), np.int64)
    for band in bands:
        places[band] = np.searchsorted(distinct, codes[band])
        part = places[band]
        middle = part[1:-1, 1:-1]
        flat = (middle == part[:-2, 1:-1]) & (middle == part[2:, 1:-1])
        flat &= (middle == part[1:-1, :-2]) & (middle == part[1:-1, 2:])
        counts += np.bincount(part.ravel(), minlength=len(distinct))
        inner += np.bincount(middle[flat], minlength=len(distinct))
    return places, Survey(distinct.astype(np.int64), counts, inner)


def _run_values(band: Pixels) -> Pixels:
    flat = band.ravel()
    return np.unique(np.append(flat[1:][flat[1:] != flat[:-1]], flat[0]))
