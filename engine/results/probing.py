"""Looking inside a network. Each function leaves hooks on it, so give it a copy."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.pictures import Picture
from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training import inference
from paretoscope.engine.training.devices import as_input, shared

MOST_MAPS = 32
HOT = np.array([255, 170, 0])
COARSEST = 4
"""The side of the smallest maps that still say where."""


class Layer(NamedTuple):
    name: str
    """Empty for a layer that has only its number."""
    title: str
    channels: int
    maps: list[Picture]
    """Of the opened layer alone: some channels, each stretched over the greys by itself."""
    mean: Picture
    """Of all its channels."""


def feature_maps(
    network: nn.Module, design: Design, image: NDArray[Any], opened: int, first: int, every: bool
) -> list[Layer]:
    """Each block's output, or that of `every` layer inside them, in the order in which they run."""
    layers: list[Layer] = []

    def keep(name: str, _: nn.Module, __: object, output: Tensor) -> None:
        if output.ndim != 4:
            return
        channels, height, width = output.shape[1:]
        some = output[0, first : first + MOST_MAPS * (len(layers) == opened)]
        maps = torch.cat((some, output.mean(1))).cpu().numpy()
        maps = maps - maps.min(axis=(1, 2), keepdims=True)
        stretched = 255 * maps / maps.max(axis=(1, 2), keepdims=True).clip(1e-9)
        *greys, mean = stretched.astype(np.uint8)
        label = ", ".join(filter(None, (str(len(layers) + 1), name)))
        title = f"{label}: {channels} maps of {height}×{width}"
        layers.append(Layer(name, title, channels, greys, mean))

    leaves = [(type(m).__name__, m) for m in network.modules() if not any(m.children())]
    for name, layer in leaves if every else design.shown_layers(network):
        layer.register_forward_hook(partial(keep, name))
    inference.logits_of(network, shared(image)[None])
    return layers


def grad_cam(
    network: nn.Module, design: Design, image: NDArray[Any], label: int, layer: int | None = None
) -> NDArray[np.float32]:
    """H×W, from 0 to 1: Grad-CAM for a class. By default, of the last block with maps enough."""
    outputs: list[Tensor] = []

    def keep(_: nn.Module, __: object, output: Tensor) -> Tensor:
        outputs.append(output)
        return output.clone()  # the next layer may work in place

    for _, block in design.shown_layers(network):
        block.register_forward_hook(keep)
    logits = network(as_input(shared(image)[None], inference.device_of(network)))
    if layer is None:
        fine = (n for n, maps in enumerate(outputs) if min(maps.shape[2:]) >= COARSEST)
        layer = max(fine, default=0)
    # Less the mean: what raises every logit alike speaks for no class.
    (slopes,) = torch.autograd.grad(logits[0, label] - logits.mean(), outputs[layer])
    heat = (slopes.mean((2, 3), keepdim=True) * outputs[layer].detach()).sum(1, keepdim=True)
    heat = functional.interpolate(heat.relu(), image.shape[:2], mode="bilinear")[0, 0]
    return (heat / heat.max().clamp(min=1e-12)).cpu().numpy()


def heated(picture: Picture, heat: NDArray[np.float32]) -> Picture:
    weight = 0.75 * heat[..., None]
    return np.asarray((1 - weight) * 0.8 * picture.mean(2, keepdims=True) + weight * HOT, np.uint8)
