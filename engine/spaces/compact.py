"""Small classifiers: a patch layer, a few stages, and a dense layer on their pooled maps."""

from collections.abc import Iterator
from functools import cached_property
from math import ceil, log2
from typing import Literal

from torch import nn

from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Heritable
from paretoscope.engine.spaces.grid import GROWTHS, WIDTHS, Grid, widening
from paretoscope.engine.spaces.layers import Block, Intake, depthwise, shrunk
from paretoscope.engine.strategies.protocol import Genome

STAGES = 4
POINT, SEPARABLE, FULL = KINDS = range(3)
"""A stage's layers: 1×1, that after a depthwise 3×3, or plain 3×3. Each costs more FLOPs than the
one before, but the plain ones run near a processor's peak speed."""
HIDDEN = (0, 16, 32, 48, 64, 96, 128)


class Compact(Heritable):
    family: Literal["compact"] = "compact"
    shrink: int
    """The resolution: the image is first averaged over squares of this side."""
    patch: int
    """The side of the patches that the first layer reads."""
    widths: tuple[int, ...]
    """Channels a stage. The maps are halved between stages."""
    depths: tuple[int, ...]
    """Layers a stage."""
    kinds: tuple[int, ...] = (FULL,) * STAGES
    hidden: int = 0
    """The width of the dense layer, if there is one."""
    grid: int = 1
    """It reads each map's mean, or with 2 the mean of each quarter, and so knows places."""

    @property
    def shrunk_by(self) -> int:
        return self.shrink

    def _layout(self) -> Iterator[tuple[str, int, int]]:
        """Each module's role, kind of layer and width, between the patch layer and the pooling."""
        for stage, (width, depth) in enumerate(zip(self.widths, self.depths, strict=True)):
            if stage:
                yield f"halve {stage}", 0, 0
            for place in range(depth):
                if self.kinds[stage] == SEPARABLE:
                    yield f"spread {stage} {place}", 0, 0
                yield f"mix {stage} {place}", self.kinds[stage], width

    def build(self, info: DataInfo) -> nn.Module:
        channels = self.widths[0]
        stem = Block(info.channels, channels, self.patch, self.patch)
        layers = [Intake(info, self.shrink), stem]
        for role, kind, width in self._layout():
            if role.startswith("halve"):
                layers.append(nn.MaxPool2d(2, ceil_mode=True))
            elif role.startswith("spread"):
                layers.append(depthwise(channels))
            else:
                layers.append(Block(channels, width, 3 if kind == FULL else 1))
                channels = width
        pooling: nn.Module = nn.AdaptiveAvgPool2d(1)
        if self.grid > 1:
            halvings = len(self.widths)
            high, wide = (
                ceil(side // self.patch / 2**halvings) for side in shrunk(info, self.shrink)
            )
            pooling = nn.AvgPool2d((high, wide), ceil_mode=True)
        if self.hidden:
            # Not a `Block`: it has no maps to show.
            pooling = nn.Sequential(pooling, *Block(channels, self.hidden, self.grid, self.grid))
        head = nn.Linear(self.hidden or channels, len(info.classes))
        nn.init.zeros_(head.weight)  # so that the first steps do not follow random answers
        return nn.Sequential(*layers, pooling, nn.Flatten(), head)

    def parts(self) -> dict[str, str]:
        roles = ("intake", "stem", *(role for role, *_ in self._layout()), "dense", "flat", "head")
        return {role: f"{place}." for place, role in enumerate(roles)}

    @cached_property
    def traits(self) -> tuple[float, ...]:
        stages = len(self.widths)
        return (
            1.5 * log2(self.shrink),
            1.2 * log2(self.patch),
            log2(self.widths[0]),
            log2(self.widths[-1]),
            0.7 * stages,
            0.5 * sum(self.depths),
            *(0.7 * self.kinds[min(stage, stages - 1)] for stage in range(STAGES - 1)),
            0.5 * log2(4 + self.hidden),
            0.8 * self.grid,
        )

    def summary(self, info: DataInfo) -> str:
        side = ceil(max(info.size) / self.shrink)
        stages = zip(self.widths, self.kinds, strict=False)
        widths = "-".join(f"{width}{('p', 's', '')[kind]}" for width, kind in stages)
        layers = counted(1 + sum(self.depths), "layer")
        dense = f", dense {self.hidden}{' by quarter' * (self.grid > 1)}" if self.hidden else ""
        return f"{side} px, patch {self.patch}, {layers}, widths {widths}{dense}"


class CompactSpace(Grid):
    """Genes: shrink, patch, first width, growth, stages, each stage's depth, each stage's kind,
    the dense layer's width, and its grid."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.side, self.channels = min(info.size), info.channels
        shrinks = [s for s in (1, 2, 3, 4, 6, 8, 12, 16, 32) if s == 1 or self.side >= 4 * s]
        depths = [(0, 1, 2)] + [(1, 2, 3)] * (STAGES - 1)
        body = (WIDTHS, GROWTHS, range(1, STAGES + 1), *depths, *[KINDS] * STAGES)
        super().__init__(shrinks, (1, 2, 3, 4), *body, HIDDEN, (1, 2))

    def design(self, genome: Genome) -> Compact:
        shrink, patch, width, _, stages, *rest, hidden, grid = map(int, genome)
        side = ceil(self.side / shrink)
        # Neither the patches nor the pooling may leave a map of less than 2×2.
        patch = max(1, min(patch, side // 2))
        stages = min(stages, max(1, (side // patch - 1).bit_length()))
        depths, kinds = rest[:stages], rest[STAGES:]
        return Compact(
            shrink=shrink,
            patch=patch,
            widths=widening(width, genome[3], stages),
            depths=tuple(depths),
            kinds=tuple(
                kind if depth else FULL for kind, depth in zip(kinds, depths, strict=False)
            ),
            hidden=hidden,
            grid=grid if hidden and side > 1 else 1,
        )

    def rungs(self) -> Iterator[Genome]:
        yield self.nearest(self.side, 4, 2, 1, 1, 0, 1, 1, 1, *[POINT] * STAGES, 0, 1)
        # Where colour or texture tells, one wide layer does far better for its cost than several
        # narrow ones. Where shape tells, it does worse. So the cheap rungs are of both sorts.
        least = 1 if self.channels > 1 else 2  # a lone grey pixel says too little
        # The side of the first map, the patch, its width, the dense layer's, and each stage's
        # layers: 1×1 (p), separable (s) or plain (f).
        for side, patch, width, hidden, grid, *stages in (
            (4, 2, 6, 16, 2, "", "p"),
            (7, least, 24, 32, 1, ""),
            (7, 2, 12, 48, 2, ""),
            (14, least, 24, 64, 1, ""),
            (7, 2, 12, 48, 1, "p", "s"),
            (14, least, 16, 64, 1, "", "s"),
            (14, 2, 12, 64, 1, "", "s", "s"),
            (14, 2, 24, 96, 1, "", "s"),
            (14, 2, 16, 64, 1, "", "f", "f"),
            (14, 2, 16, 64, 1, "f", "f", "f"),
            (16, 2, 24, 64, 1, "f", "f", "f"),
            (16, 4, 32, 96, 1, "f", "f", "ff"),
            (32, 2, 16, 96, 1, "f", "f", "ff", "f"),
            (32, 4, 32, 128, 1, "f", "ff", "ff", "f"),
            (32, 4, 48, 128, 1, "f", "ff", "ff", "ff"),
            (64, 2, 64, 128, 1, "ff", "ff", "fff", "fff"),
        ):
            reduction = self.side / side
            fitting = min(patch, max(1, round(reduction)))
            every = (*stages, *"f" * STAGES)[:STAGES]
            kinds = ("psf".index(layers[:1] or "p") for layers in every)
            sizes = (reduction / fitting, fitting, width, 2 if width < 16 else 1.5, len(stages))
            yield self.nearest(*sizes, *map(len, every), *kinds, hidden, grid)
