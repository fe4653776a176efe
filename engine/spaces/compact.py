"""Classifiers of plain 3×3 convolutions, which processors run near their peak speed."""

from collections.abc import Iterator
from math import ceil
from typing import Literal

from torch import nn

from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.grid import GROWTHS, WIDTHS, Grid, widening
from paretoscope.engine.spaces.layers import Block, Intake
from paretoscope.engine.strategies.protocol import Genome

STAGES = 4


class Compact(Design):
    family: Literal["compact"] = "compact"
    shrink: int
    """The resolution: the image is first averaged over squares of this side."""
    patch: int
    """The side of the patches that the first layer reads."""
    widths: tuple[int, ...]
    """Channels a stage. The maps are halved between stages."""
    depths: tuple[int, ...]
    """3×3 layers a stage."""

    def build(self, info: DataInfo) -> nn.Module:
        channels = self.widths[0]
        layers = [Intake(info, self.shrink), Block(info.channels, channels, self.patch, self.patch)]
        for stage, (width, depth) in enumerate(zip(self.widths, self.depths, strict=True)):
            if stage:
                layers.append(nn.MaxPool2d(2, ceil_mode=True))
            for _ in range(depth):
                layers.append(Block(channels, width))
                channels = width
        head = nn.Linear(channels, len(info.classes))
        nn.init.zeros_(head.weight)  # so that the first steps do not follow random answers
        return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), head)

    def summary(self, info: DataInfo) -> str:
        side = ceil(max(info.size) / self.shrink)
        widths = "-".join(map(str, self.widths))
        layers = counted(1 + sum(self.depths), "layer")
        return f"{side} px, patch {self.patch}, {layers}, widths {widths}"


class CompactSpace(Grid):
    """Genes: shrink, patch, first width, growth, stages, and each stage's depth."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.side = min(info.size)
        shrinks = [s for s in (1, 2, 3, 4, 6, 8, 12, 16, 32) if s == 1 or self.side >= 4 * s]
        depths = [(0, 1, 2)] + [(1, 2, 3)] * (STAGES - 1)
        super().__init__(shrinks, (1, 2, 3, 4), WIDTHS, GROWTHS, range(1, STAGES + 1), *depths)

    def design(self, genome: Genome) -> Compact:
        shrink, patch, width, growth, stages, *depths = genome
        side = ceil(self.side / shrink)
        # Neither the patches nor the pooling may leave a map of less than 2×2.
        patch = max(1, min(patch, side // 2))
        stages = min(stages, max(1, (side // int(patch) - 1).bit_length()))
        return Compact(
            shrink=int(shrink),
            patch=int(patch),
            widths=widening(width, growth, int(stages)),
            depths=tuple(map(int, depths[: int(stages)])),
        )

    def rungs(self) -> Iterator[Genome]:
        yield self.nearest(self.side, 4, 2, 1, 1, 0, 1, 1, 1)
        # The side of the first feature map, its width, and the stages' depths.
        for side, width, *depths in (
            (4, 8, 0, 1),
            (7, 8, 0, 1),
            (7, 8, 1, 1),
            (7, 12, 1, 1),
            (7, 16, 1, 1),
            (14, 8, 1, 1, 1),
            (14, 12, 1, 1, 1),
            (14, 16, 1, 1, 1),
            (16, 24, 1, 1, 1),
            (16, 32, 1, 1, 2),
            (32, 16, 1, 1, 2, 1),
            (32, 32, 1, 2, 2, 1),
            (32, 48, 1, 2, 2, 2),
            (64, 64, 2, 2, 3, 3),
        ):
            reduction = self.side / side
            patch = min(4, max(1, round(reduction)))
            growth = 2 if width < 16 else 1.5
            genes = (reduction / patch, patch, width, growth, len(depths), *depths, 1, 1)
            yield self.nearest(*genes[: len(self.genes)])
