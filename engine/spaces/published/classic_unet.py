"""The U-Net of Ronneberger et al.: two convolutions a level, and concatenated skips."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.layers import RELU, Activation, Block, Intake, enlarged, padded


class ClassicUNet(nn.Module):
    """`widths` and `kernels` have an entry a level. `before` keeps the image's size, and gives
    the first level `inputs` channels."""

    def __init__(
        self,
        info: DataInfo,
        shrink: int,
        widths: Sequence[int],
        kernels: Sequence[int],
        activation: Activation = RELU,
        before: Sequence[nn.Module] = (),
        inputs: int | None = None,
    ) -> None:
        super().__init__()

        def level(inputs: int, width: int, kernel: int) -> nn.Module:
            return nn.Sequential(
                Block(inputs, width, kernel, activation=activation),
                Block(width, width, kernel, activation=activation),
            )

        self.shrink, self.stride = shrink, stride_of(shrink, kernels)
        self.intake = nn.Sequential(Intake(info, shrink), *before)
        self.down = nn.ModuleList(map(level, (inputs or info.channels, *widths), widths, kernels))
        rising = list(pairwise(reversed(widths)))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(*pair, 2, 2) for pair in rising)
        self.up = nn.ModuleList(
            level(2 * width, width, kernel)
            for (_, width), kernel in zip(rising, reversed(kernels[:-1]), strict=True)
        )
        self.head = nn.Conv2d(widths[0], len(info.classes), 1)

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.intake(padded(pixels, self.stride))
        skips: list[Tensor] = []
        for level in self.down:
            maps = level(functional.max_pool2d(maps, 2) if skips else maps)
            skips.append(maps)
        for enlarge, up, skip in zip(self.enlarge, self.up, reversed(skips[:-1]), strict=True):
            maps = up(torch.cat((skip, enlarge(maps)), 1))
        return enlarged(self.head(maps), self.shrink, pixels)


def stride_of(shrink: int, kernels: Sequence[int]) -> int:
    return shrink << (len(kernels) - 1)


def reach_of(shrink: int, kernels: Sequence[int], before: int = 0) -> int:
    """`before` is the reach of the layers ahead of the first level, in shrunken pixels."""
    one_way = [(kernel - 1) << level for level, kernel in enumerate(kernels)]
    convolutions = before + sum(one_way) + sum(one_way[:-1])
    # Pooling reaches across one cell of the deepest level, and enlarging one of the first.
    return shrink * (convolutions + 1) + stride_of(shrink, kernels)
