"""Small changes of place, size, tilt and colour, for a training that would learn its few images
by heart."""

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.training.recipe import Recipe

SHIFT, ZOOM = 0.08, 0.08
"""As shares of the side."""
TILT = {"none": 8, "mirror": 8, "all": 45}
"""In degrees. With quarter turns, 45 gives every angle."""
TINT = 0.1
"""Of the contrast, and of the brightness in deviations."""
UNCHANGED = (1, 0, 0, 0, 1, 0, 1, 0)
"""The lot that leaves an image as it is."""


def warped(pixels: Tensor, recipe: Recipe, info: DataInfo, rng: Generator) -> Tensor:
    """N×C×H×W, each image by its own lot."""
    count, _, height, width = pixels.shape
    drawn = lots(count, (height, width), recipe, info, rng)
    return applied(pixels, torch.from_numpy(drawn.astype(np.float32)).to(pixels.device))


def lots(
    count: int, size: tuple[int, int], recipe: Recipe, info: DataInfo, rng: Generator
) -> NDArray[np.float64]:
    """A row an image: an affine map's six numbers, a gain and an offset."""
    height, width = size
    angle, zoom, across, down, contrast, light = rng.uniform(-1, 1, (6, count))
    angle = np.radians(TILT[recipe.flips] * angle)
    cos, sin = (1 + ZOOM * zoom) * np.array([np.cos(angle), np.sin(angle)])
    # The grid runs from −1 to 1 along either side, however long that is.
    rows = [
        cos,
        -sin * height / width,
        2 * SHIFT * across,
        sin * width / height,
        cos,
        2 * SHIFT * down,
    ]
    gain = 1 + TINT * contrast
    offset = (1 - gain) * np.mean(info.mean) + TINT * light * np.mean(info.std)
    return np.column_stack([*rows, gain, offset])


def applied(pixels: Tensor, drawn: Tensor) -> Tensor:
    grid = functional.affine_grid(drawn[:, :6].view(-1, 2, 3), list(pixels.shape), False)
    moved = functional.grid_sample(pixels, grid, padding_mode="reflection", align_corners=False)
    tinted = torch.addcmul(drawn[:, 7, None, None, None], moved, drawn[:, 6, None, None, None])
    return tinted.contiguous(memory_format=torch.channels_last)
