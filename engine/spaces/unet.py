"""Small U-Nets that add their skip connections instead of concatenating them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, product
from math import log2
from typing import Literal

from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Heritable
from paretoscope.engine.spaces.grid import GROWTHS, WIDTHS, Grid, widening
from paretoscope.engine.spaces.layers import Block, Intake, depthwise, enlarged, padded
from paretoscope.engine.strategies.protocol import Genome


class UNet(Heritable):
    family: Literal["unet"] = "unet"
    shrink: int
    """The resolution: the image is first averaged over squares of this side."""
    widths: tuple[int, ...]
    """Channels a level. Each level works at half the size of the one before."""
    depth: int
    """3×3 layers a level on the way down. The way up has one."""
    patch: int = 1
    """The first layer strides by this, and the last answers for as many pixels a side. So the
    levels work at a fraction of the size, and yet no detail is averaged away."""
    separable: bool = False
    """Whether the 3×3 layers after the first are."""

    @property
    def stride(self) -> int:
        return self.shrink * self.patch << (len(self.widths) - 1)

    @property
    def reach(self) -> int:
        # Each layer, pooling and enlargement reaches one cell of its level, and the levels'
        # cells add up to less than twice the deepest.
        return 2 * self.stride * (self.depth + 2)

    def build(self, info: DataInfo) -> nn.Module:
        return _Network(self, info)

    def parts(self) -> dict[str, str]:
        levels = range(len(self.widths))
        parts = {"head": "head."}
        for level, place in product(levels, range(self.depth)):
            parts[f"down {level} {place}"] = f"down.{level}.{place + bool(level)}."
        for place, level in enumerate(reversed(levels[:-1])):
            parts |= {f"narrow {level}": f"narrow.{place}.", f"up {level}": f"up.{place}."}
        return parts

    @cached_property
    def traits(self) -> tuple[float, ...]:
        sizes = (1.5 * log2(self.shrink), 1.5 * log2(self.patch), 0.8 * len(self.widths))
        widths = (log2(self.widths[0]), log2(self.widths[-1]))
        return *sizes, *widths, 0.8 * self.depth, 4 * self.separable

    def summary(self, info: DataInfo) -> str:
        size = "full size" if self.shrink == 1 else f"1/{self.shrink} size"
        size += f", patch {self.patch}" * (self.patch > 1) + ", separable" * self.separable
        return f"{size}, depth {self.depth}, widths {'-'.join(map(str, self.widths))}"


class _Network(nn.Module):
    def __init__(self, design: UNet, info: DataInfo) -> None:
        super().__init__()
        self.shrink, self.patch, self.stride = design.shrink, design.patch, design.stride

        def layer(inputs: int, width: int) -> nn.Module:
            if design.separable:
                return nn.Sequential(depthwise(inputs), Block(inputs, width, 1))
            return Block(inputs, width)

        self.intake = Intake(info, design.shrink)
        self.down = nn.ModuleList(
            nn.Sequential(
                *([nn.MaxPool2d(2), layer(inputs, width)] if level else []),
                *([] if level else [Block(inputs, width, design.patch + 2, design.patch)]),
                *(layer(width, width) for _ in range(design.depth - 1)),
            )
            for level, (inputs, width) in enumerate(pairwise((info.channels, *design.widths)))
        )
        rising = list(pairwise(reversed(design.widths)))
        self.narrow = nn.ModuleList(nn.Conv2d(deep, width, 1, bias=False) for deep, width in rising)
        self.up = nn.ModuleList(layer(width, width) for _, width in rising)
        self.head = nn.Conv2d(design.widths[0], len(info.classes) * design.patch**2, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.intake(padded(pixels, self.stride))
        skips = []
        for level in self.down:
            maps = level(maps)
            skips.append(maps)
        for narrow, up, skip in zip(self.narrow, self.up, reversed(skips[:-1]), strict=True):
            maps = up(skip + functional.interpolate(narrow(maps), scale_factor=2.0))
        logits = functional.pixel_shuffle(self.head(maps).contiguous(), self.patch)
        return enlarged(logits, self.shrink, pixels)


class UNetSpace(Grid):
    """Genes: shrink, first width, growth, levels, depth, patch and separable layers."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.side = min(info.size)
        shrinks = [s for s in (1, 2, 3, 4, 6, 8) if s == 1 or self.side >= 8 * s]
        super().__init__(shrinks, WIDTHS[:-1], GROWTHS, range(1, 6), (1, 2, 3), (1, 2), (0, 1))

    def design(self, genome: Genome) -> UNet:
        shrink, width, growth, levels, depth, patch, separable = genome
        patch = patch if self.side >= 8 * shrink * patch else 1
        levels = min(levels, max(1, int(self.side / shrink / patch / 2).bit_length()))
        widths = widening(width, growth, int(levels))
        return UNet(
            shrink=int(shrink),
            widths=widths,
            depth=int(depth),
            patch=int(patch),
            separable=bool(separable) and len(widths) * depth > 1,
        )

    def rungs(self) -> Iterator[Genome]:
        for genes in (
            (8, 2, 1, 1, 1, 2, 0),
            (8, 6, 1.5, 2, 2, 1, 1),
            (6, 8, 1.5, 3, 2, 1, 1),
            (4, 8, 1.5, 3, 2, 1, 1),
            (4, 6, 1.5, 3, 2, 1, 0),
            (4, 8, 1.5, 4, 2, 1, 0),
            (2, 8, 2, 3, 2, 2, 0),
            (3, 8, 2, 3, 2, 1, 0),
            (1, 8, 2, 3, 2, 2, 0),
            (2, 8, 2, 4, 2, 1, 0),
            (1, 16, 1.5, 4, 2, 2, 0),
            (1, 8, 2, 4, 2, 1, 0),
            (1, 16, 1.5, 4, 2, 1, 0),
            (1, 32, 2, 5, 2, 1, 0),
        ):
            yield self.nearest(*genes)
