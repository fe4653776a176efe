"""What a design costs, known without training it, and how long a network takes."""

from collections.abc import Callable
from functools import partial
from math import prod
from statistics import median
from time import perf_counter
from typing import NamedTuple

import torch
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import Design

_Module = nn.Conv2d | nn.ConvTranspose2d | nn.Linear


class Costs(NamedTuple):
    flops: int
    """Two for each multiply-add, for one image at the data's own size."""
    params: int


class Weighted(NamedTuple):
    """A layer that has weights."""

    module: _Module
    shape: tuple[int, ...]
    """Of what it puts out for one image."""
    flops: int


class Profile(NamedTuple):
    flops: int
    params: int
    layers: int
    """That have weights."""
    values: int
    """That those layers put out, for one image."""

    @property
    def costs(self) -> Costs:
        return Costs(self.flops, self.params)


def costs(design: Design, info: DataInfo) -> Costs:
    return profile(design, info).costs


def profile(design: Design, info: DataInfo) -> Profile:
    network = design.build(info)
    layers = weighted_layers(network, info)
    return Profile(
        flops=sum(layer.flops for layer in layers),
        params=sum(parameter.numel() for parameter in network.parameters()),
        layers=len(layers),
        values=sum(prod(layer.shape) for layer in layers),
    )


@torch.no_grad()
def weighted_layers(network: nn.Module, info: DataInfo) -> list[Weighted]:
    """In the order in which they run. The FLOPs are the count of `torch.utils.flop_counter`,
    without its two seconds of imports: an empty batch carries the shapes, and computes nothing.
    """
    layers = []

    def count(layer: _Module, inputs: tuple[Tensor], output: Tensor) -> None:
        places = inputs[0] if isinstance(layer, nn.ConvTranspose2d) else output
        flops = 2 * layer.weight.numel() * places.shape[2:].numel()
        layers.append(Weighted(layer, tuple(output.shape[1:]), flops))

    for layer in network.modules():
        if isinstance(layer, _Module):
            layer.register_forward_hook(count)
    network.eval()(torch.empty(0, info.channels, *info.size))
    return layers


@torch.inference_mode()
def latency(network: nn.Module, info: DataInfo) -> float:
    """Milliseconds for one image on the CPU."""
    image = torch.zeros(1, *timed_size(info), info.channels).permute(0, 3, 1, 2)
    return milliseconds(partial(network.cpu().eval(), image), info, passes=30)


def timed_size(info: DataInfo) -> tuple[int, int]:
    """Images past a megapixel are timed on one, and the time is scaled by area."""
    return min(info.size[0], 1024), min(info.size[1], 1024)


def milliseconds(answer: Callable[[], object], info: DataInfo, passes: int) -> float:
    """For one image, given a call on one of `timed_size`: the median of the passes after a first,
    or of as many as a tenth of a second allows."""
    answer()
    times: list[float] = []
    while len(times) < passes and sum(times) < 0.1:
        start = perf_counter()
        answer()
        times.append(perf_counter() - start)
    return 1000 * median(times) * prod(info.size) / prod(timed_size(info))
