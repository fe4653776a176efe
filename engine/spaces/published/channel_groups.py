"""NSGA2-AMFCGO's space: how two modules of a ten-layer network split their channels."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import Block, Intake, pooled_head, shrunk
from paretoscope.engine.strategies.protocol import Genome

HAND_SET: Genome = (64, 16, 16, 160, 40, 40)
"""The splits of M_blockNet_v1, which the search is meant to beat."""

TOTALS = (96, 240)
WIDTHS = (24, 96, 96, 120, 120, 120, 240, 240, 240, 240)
STRIDES = (2, 1, 2, 1, 1, 2, 1, 1, 2, 1)
NAMES = {3: "module one", 7: "module two", 10: "last layer"}

Split = tuple[int, int, int]
"""Channels for the 1×1, the 3×3 and the dilated 3×3 convolution."""


class Fusion(nn.Module):
    """Gives each of three groups of channels its own convolution, and joins them again."""

    def __init__(self, split: Split) -> None:
        super().__init__()
        self.split = list(split)
        point, near, far = split
        self.branches = nn.ModuleList(
            (
                nn.Conv2d(point, point, 1, bias=False),
                nn.Conv2d(near, near, 3, padding=1, bias=False),
                nn.Conv2d(far, far, 3, padding=2, dilation=2, bias=False),
            )
        )
        self.norm = nn.BatchNorm2d(sum(split))

    def forward(self, maps: Tensor) -> Tensor:
        groups = zip(self.branches, torch.split(maps, self.split, 1), strict=True)
        return torch.relu_(self.norm(torch.cat([branch(group) for branch, group in groups], 1)))


def mobile_layers(channels: int) -> list[nn.Module]:
    """A 3×3 convolution and nine depthwise-separable ones: the network without its modules."""
    return [
        Block(channels, WIDTHS[0], stride=STRIDES[0]),
        *(
            nn.Sequential(_depthwise(inputs, stride), Block(inputs, outputs, 1))
            for inputs, outputs, stride in zip(WIDTHS[:-1], WIDTHS[1:], STRIDES[1:], strict=True)
        ),
    ]


def _depthwise(channels: int, stride: int) -> Block:
    return Block(channels, channels, stride=stride, groups=channels)


class ChannelGroups(Design):
    family: Literal["channel-groups"] = "channel-groups"
    shrink: int
    first: Split
    second: Split

    def build(self, info: DataInfo) -> nn.Module:
        layers = mobile_layers(info.channels)
        layers[2] = nn.Sequential(_depthwise(TOTALS[0], STRIDES[2]), Fusion(self.first))
        layers[6] = nn.Sequential(
            Block(WIDTHS[5], TOTALS[1], 1), _depthwise(TOTALS[1], STRIDES[6]), Fusion(self.second)
        )
        return nn.Sequential(Intake(info, self.shrink), *layers, pooled_head(WIDTHS[-1], info))

    def summary(self, info: DataInfo) -> str:
        first, second = ("-".join(map(str, split)) for split in (self.first, self.second))
        return f"splits {first} and {second}, {max(shrunk(info, self.shrink))} px"

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        layers = list(network.children())[1:-1]
        return [(NAMES.get(i, f"layer {i}"), layer) for i, layer in enumerate(layers, 1)]


class ChannelGroupsSpace:
    """Genes: the first module's split, then the second's."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.shrink = choices.shrink(info)

    def design(self, genome: Genome) -> ChannelGroups:
        first, second = _split(genome[:3], TOTALS[0]), _split(genome[3:], TOTALS[1])
        return ChannelGroups(shrink=self.shrink, first=first, second=second)

    def rungs(self) -> Iterator[Genome]:
        yield (78, 9, 9, 196, 22, 22)  # a² + 9b² + 9c² is least at 9 : 1 : 1

    def sample(self, rng: Generator) -> Genome:
        """Every split is equally likely."""
        genes: list[int] = []
        for total in TOTALS:
            low, high = sorted(1 + rng.choice(total - 1, 2, replace=False))
            genes += int(low), int(high - low), int(total - high)
        return tuple(genes)

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """Normal around the parents' mean, as wide as half their distance."""
        middle, half = np.add(first, second) / 2, np.subtract(first, second) / 2
        return repaired((middle + half * rng.normal(size=6)).tolist())

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        return repaired(rng.normal(genome, np.repeat(TOTALS, 3) / 20).tolist())


def repaired(genes: Sequence[float]) -> Genome:
    """Whole numbers from 1 up that have the modules' sums, in nearly these proportions."""
    return (*_split(genes[:3], TOTALS[0]), *_split(genes[3:], TOTALS[1]))


def _split(wanted: Sequence[float], total: int) -> Split:
    # Each group has one channel for sure, and the others are shared out.
    claims = np.maximum(np.subtract(wanted, 1), 1e-9).cumsum()
    low, high, _ = (round(cut) for cut in (claims * (total - 3) / claims[-1]).tolist())
    return 1 + low, 1 + high - low, total - 2 - high
