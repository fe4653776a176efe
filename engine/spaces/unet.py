"""Small U-Nets that add their skip connections instead of concatenating them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.grid import GROWTHS, WIDTHS, Grid, widening
from paretoscope.engine.spaces.layers import Block, Intake, enlarged, padded
from paretoscope.engine.strategies.protocol import Genome


class UNet(Design):
    family: Literal["unet"] = "unet"
    shrink: int
    """The resolution: the image is first averaged over squares of this side."""
    widths: tuple[int, ...]
    """Channels a level. Each level works at half the size of the one before."""
    depth: int
    """3×3 layers a level on the way down. The way up has one."""

    @property
    def stride(self) -> int:
        return self.shrink << (len(self.widths) - 1)

    @property
    def reach(self) -> int:
        # Each layer, pooling and enlargement reaches one cell of its level, and the levels'
        # cells add up to less than twice the deepest.
        return 2 * self.stride * (self.depth + 2)

    def build(self, info: DataInfo) -> nn.Module:
        return _Network(self, info)

    def summary(self, info: DataInfo) -> str:
        size = "full size" if self.shrink == 1 else f"1/{self.shrink} size"
        return f"{size}, depth {self.depth}, widths {'-'.join(map(str, self.widths))}"


class _Network(nn.Module):
    def __init__(self, design: UNet, info: DataInfo) -> None:
        super().__init__()
        self.shrink, self.stride = design.shrink, design.stride
        self.intake = Intake(info, design.shrink)
        self.down = nn.ModuleList(
            nn.Sequential(
                *([nn.MaxPool2d(2)] if level else []),
                Block(inputs, width),
                *(Block(width, width) for _ in range(design.depth - 1)),
            )
            for level, (inputs, width) in enumerate(pairwise((info.channels, *design.widths)))
        )
        rising = list(pairwise(reversed(design.widths)))
        self.narrow = nn.ModuleList(nn.Conv2d(deep, width, 1, bias=False) for deep, width in rising)
        self.up = nn.ModuleList(Block(width, width) for _, width in rising)
        self.head = nn.Conv2d(design.widths[0], len(info.classes), 1)

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.intake(padded(pixels, self.stride))
        skips = []
        for level in self.down:
            maps = level(maps)
            skips.append(maps)
        for narrow, up, skip in zip(self.narrow, self.up, reversed(skips[:-1]), strict=True):
            maps = up(skip + functional.interpolate(narrow(maps), scale_factor=2.0))
        return enlarged(self.head(maps), self.shrink, pixels)


class UNetSpace(Grid):
    """Genes: shrink, first width, growth, levels and depth."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.side = min(info.size)
        shrinks = [s for s in (1, 2, 3, 4, 6, 8) if s == 1 or self.side >= 8 * s]
        super().__init__(shrinks, WIDTHS[:-1], GROWTHS, range(1, 6), (1, 2, 3))

    def design(self, genome: Genome) -> UNet:
        shrink, width, growth, levels, depth = genome
        levels = min(levels, max(1, int(self.side / shrink / 2).bit_length()))
        widths = widening(width, growth, int(levels))
        return UNet(shrink=int(shrink), widths=widths, depth=int(depth))

    def rungs(self) -> Iterator[Genome]:
        for genes in (
            (8, 2, 1, 1, 1),
            (8, 8, 1.5, 2, 1),
            (4, 4, 2, 3, 1),
            (4, 8, 1.5, 3, 1),
            (4, 8, 2, 3, 2),
            (3, 8, 2, 3, 2),
            (2, 8, 1.5, 3, 1),
            (2, 8, 2, 3, 2),
            (2, 8, 2, 4, 2),
            (2, 16, 1.5, 4, 2),
            (1, 8, 2, 4, 2),
            (1, 16, 1.5, 4, 2),
            (1, 32, 2, 5, 2),
        ):
            yield self.nearest(*genes)
