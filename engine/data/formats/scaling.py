"""Bringing pixels of any depth and channel count to those of a data set."""

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.formats.page import Pixels
from paretoscope.engine.data.info import Depth, Reading

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_SAME_SCALE = 1.1
_FURTHEST_RESAMPLING = 4


def converted(pixels: Pixels, depth: Depth, reading: Reading, channels: int) -> Pixels:
    """…×C pixels from a file of `depth`, in the values and channels that the data set stores."""
    if pixels.shape[-1] > channels:
        pixels = pixels[..., :1] if is_grey(pixels) else (pixels @ _LUMA)[..., None]
    if depth != reading.depth:
        low, high = reading.ranges.get(depth) or _likely_range(pixels, depth, reading)
        to_low, to_high = reading.ranges[reading.depth]
        gain = np.float32((to_high - to_low) / (high - low or 1))
        pixels = (pixels - np.float32(low)) * gain + np.float32(to_low)
    if reading.depth != "8-bit":
        pixels = pixels.astype(np.float32, copy=False)
    elif pixels.dtype != np.uint8:
        pixels = np.rint(pixels).clip(0, 255).astype(np.uint8)
    return np.repeat(pixels, channels, axis=-1) if pixels.shape[-1] < channels else pixels


def is_grey(pixels: Pixels) -> bool:
    return all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in range(1, pixels.shape[-1]))


def _likely_range(pixels: Pixels, depth: Depth, reading: Reading) -> tuple[float, float]:
    """For a depth that no training image had."""
    low, high = float(pixels.min()), float(pixels.max())
    if depth == "8-bit":
        return 0, 255
    if reading.depth != "8-bit":
        own_low, own_high = reading.ranges[reading.depth]
        span = own_high - own_low
        if own_low - span <= low and high <= own_high + span and high - low > span / 50:
            return own_low, own_high  # The same values, saved in another number type.
    full_scales = (1, 255, 4095, 65535) if depth == "float" else (255, 4095, 65535)
    return next(((0, top) for top in full_scales if low >= 0 and high <= top), (low, high))


def for_screen(pixels: Pixels, reading: Reading) -> NDArray[np.uint8]:
    """Stored pixels as H×W×3 uint8."""
    return converted(pixels, reading.depth, Reading(ranges=reading.ranges | {"8-bit": (0, 255)}), 3)


def unlike_scale(pixel_size: float | None, reading: Reading) -> bool:
    if not pixel_size or not reading.pixel_size:
        return False
    return not 1 / _SAME_SCALE <= pixel_size / reading.pixel_size <= _SAME_SCALE


def resampled_size(
    size: tuple[int, int], pixel_size: float | None, reading: Reading
) -> tuple[int, int]:
    """The size at which an image to segment has the training images' scale, if that is near."""
    if not pixel_size or not reading.pixel_size or not unlike_scale(pixel_size, reading):
        return size
    factor = pixel_size / reading.pixel_size
    if not 1 / _FURTHEST_RESAMPLING <= factor <= _FURTHEST_RESAMPLING:
        return size
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))
