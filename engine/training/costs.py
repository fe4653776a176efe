"""What a design costs, known without training it, and how long a network takes."""

from statistics import median
from time import perf_counter
from typing import NamedTuple

import torch
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import Design

_Weighted = nn.Conv2d | nn.ConvTranspose2d | nn.Linear


class Costs(NamedTuple):
    flops: int
    """Two for each multiply-add, for one image at the data's own size."""
    params: int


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


@torch.no_grad()
def profile(design: Design, info: DataInfo) -> Profile:
    """The FLOPs are the count of `torch.utils.flop_counter`, without its two seconds of imports.

    An empty batch carries the shapes through the network and computes nothing.
    """
    network = design.build(info).eval()
    flops = layers = values = 0

    def count(layer: _Weighted, inputs: tuple[Tensor], output: Tensor) -> None:
        nonlocal flops, layers, values
        places = inputs[0] if isinstance(layer, nn.ConvTranspose2d) else output
        flops += 2 * layer.weight.numel() * places.shape[2:].numel()
        layers, values = layers + 1, values + output.shape[1:].numel()

    for layer in network.modules():
        if isinstance(layer, _Weighted):
            layer.register_forward_hook(count)
    network(torch.empty(0, info.channels, *info.size))
    params = sum(parameter.numel() for parameter in network.parameters())
    return Profile(flops, params, layers, values)


@torch.inference_mode()
def latency(network: nn.Module, info: DataInfo) -> float:
    """Milliseconds for one image on the CPU: the median of up to 30 passes after a first.

    Images past a megapixel are timed on one, and the time is scaled by area.
    """
    height, width = (min(side, 1024) for side in info.size)
    image = torch.zeros(1, height, width, info.channels).permute(0, 3, 1, 2)
    network = network.cpu().eval()
    network(image)
    times: list[float] = []
    while len(times) < 30 and sum(times) < 0.1:
        start = perf_counter()
        network(image)
        times.append(perf_counter() - start)
    return 1000 * median(times) * info.size[0] * info.size[1] / (height * width)
