"""Running a network over images, in batches or in tiles, so that memory stays flat."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training.devices import as_input, shared

BATCH_PIXELS = 2**18
TILE = 512
"""Pixels a side, at the least."""


class DivergedError(Exception):
    """The network's numbers are no longer finite."""


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


@torch.inference_mode()
def logits_of(network: nn.Module, pixels: Tensor) -> Tensor:
    """For N×H×W×C stored pixels. Always in float32, so that scores hold on any device."""
    output: Tensor = network.eval()(as_input(pixels, device_of(network)))
    if not output.sum().isfinite():
        raise DivergedError("the network's output is not finite")
    return output


def batch_size(size: tuple[int, int]) -> int:
    return max(1, BATCH_PIXELS // prod(size))


def logits(network: nn.Module, images: NDArray[Any], chosen: NDArray[np.int64]) -> NDArray[Any]:
    """N×K, for the chosen ones of N×H×W×C images."""
    step = batch_size(images.shape[1:3])
    batches = (shared(images[chosen[i : i + step]]) for i in range(0, len(chosen), step))
    return torch.cat([logits_of(network, batch) for batch in batches]).cpu().numpy()


def classify(network: nn.Module, images: NDArray[Any], chosen: NDArray[np.int64]) -> NDArray[Any]:
    """N×K probabilities, not calibrated."""
    return torch.from_numpy(logits(network, images, chosen)).softmax(1).numpy()


def tiles(
    network: nn.Module, design: Design, image: NDArray[Any]
) -> Iterator[tuple[tuple[slice, slice], Tensor]]:
    """Rows and columns of an H×W×C image, each with their K×h×w logits.

    Tiles start on the network's grid and overlap by its reach, so they leave no seams: the
    result is that of one pass over the whole image.
    """
    margin = design.reach + -design.reach % design.stride
    side = max(TILE, 4 * margin)
    side += -side % design.stride
    for rows, columns in product(*(_spans(length, side, margin) for length in image.shape[:2])):
        (seen, inner, place) = zip(rows, columns, strict=True)
        yield place, logits_of(network, shared(image[seen])[None])[0][:, *inner]


def segment(network: nn.Module, design: Design, image: NDArray[Any]) -> NDArray[np.uint8]:
    """The class of each pixel of an H×W×C image."""
    classes = np.empty(image.shape[:2], np.uint8)
    for place, part in tiles(network, design, image):
        # `max` is several times faster than `argmax` across a leading axis on a CPU.
        classes[place] = part.max(0).indices.to("cpu", torch.uint8).numpy()
    return classes


def _spans(length: int, side: int, margin: int) -> list[tuple[slice, slice, slice]]:
    """Along one axis: what each tile sees, the part of that which it keeps, and where that goes."""
    if length <= side + 2 * margin:
        side = length
    spans = []
    for start in range(0, length, side):
        first, end = max(0, start - margin), min(length, start + side)
        seen = slice(first, end + margin)
        spans.append((seen, slice(start - first, end - first), slice(start, end)))
    return spans
