"""The first stages of a network that was trained on ImageNet, with a new head."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cache, cached_property
from itertools import product
from math import ceil, log2
from typing import Literal

import torch
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.spaces.backbones import BACKBONES
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Heritable
from paretoscope.engine.spaces.grid import Grid
from paretoscope.engine.spaces.layers import Intake
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.muon import TUNED
from paretoscope.engine.training.recipe import Recipe

SIDES = (40, 256)
"""The range of the longer side at which a backbone is given images."""


@cache
def whole(backbone: str, channels: int) -> nn.Module:
    """With random weights. timm is imported here, as that takes seconds."""
    import timm

    with torch.random.fork_rng(devices=[]):  # or the first training would draw other numbers
        return timm.create_model(backbone, in_chans=channels, num_classes=0)


class Pretrained(Heritable):
    family: Literal["pretrained"] = "pretrained"
    backbone: str
    stages: int
    channels: int
    shrink: int = 1
    enlarge: float = 1

    @property
    def shrunk_by(self) -> int:
        return self.shrink

    @property
    def _names(self) -> tuple[str, ...]:
        known = BACKBONES[self.backbone]
        return known.stem + known.stages[: self.stages]

    def build(self, info: DataInfo) -> nn.Module:
        source = whole(self.backbone, self.channels)
        body = nn.Sequential(*(deepcopy(source.get_submodule(name)) for name in self._names))
        width = [m for m in body.modules() if isinstance(m, nn.BatchNorm2d)][-1].num_features
        output = nn.Linear(width, len(info.classes))
        nn.init.zeros_(output.weight)
        layers: OrderedDict[str, nn.Module] = OrderedDict(intake=Intake(info, self.shrink))
        if self.enlarge > 1:
            layers["enlarge"] = nn.Upsample(scale_factor=self.enlarge, mode="bilinear")
        layers[TUNED] = body
        pooled = (nn.AdaptiveAvgPool2d(1), nn.BatchNorm2d(width), nn.Flatten())
        layers["head"] = nn.Sequential(*pooled, output)
        return nn.Sequential(layers)

    def trained_by(self, recipe: Recipe) -> Recipe:
        return recipe.model_copy(update={"batch": 16, "rate": 1e-3, "head_rate": 0.01})

    def inherited(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        """They may be the backbone's own, under timm's names."""
        from timm.models import adapt_input_conv

        renamed = {
            f"{TUNED}.{place}{name.removeprefix(module)}": tensor
            for place, module in enumerate(self._names)
            for name, tensor in weights.items()
            if name.startswith(f"{module}.")
        }
        if (first := f"{TUNED}.0.weight") in renamed:
            renamed[first] = adapt_input_conv(self.channels, renamed[first])
        return renamed or weights

    def parts(self) -> dict[str, str]:
        return {"all": ""}

    @cached_property
    def traits(self) -> tuple[float, ...]:
        return 1.5 * log2(self.enlarge / self.shrink), self.stages

    def kinship(self, parent: Heritable) -> float:
        """Cut elsewhere, it begins from the backbone again."""
        alike = isinstance(parent, Pretrained) and parent.stages == self.stages
        return super().kinship(parent) if alike else 0

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        stages = list(network.get_submodule(TUNED).children())[-self.stages :]
        return [("", stage) for stage in stages]

    def summary(self, info: DataInfo) -> str:
        side = int(ceil(max(info.size) / self.shrink) * self.enlarge)
        title = BACKBONES[self.backbone].title
        return f"{side} px, pretrained {title}, {counted(self.stages, 'stage')}"


class PretrainedSpace(Grid):
    """Genes: the zoom, and how many stages are kept."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.backbone, self.channels = choices.backbone or next(iter(BACKBONES)), info.channels
        self.side = max(info.size)
        zooms = (*(1 / shrink for shrink in (16, 12, 8, 6, 4, 3, 2)), 1, 1.5, 2, 3, 4)
        fitting = [zoom for zoom in zooms if SIDES[0] <= zoom * self.side <= SIDES[1]]
        # Cut earlier still, it does no better than a small network that learns from nothing.
        stages = len(BACKBONES[self.backbone].stages)
        super().__init__(fitting or zooms[-1:], range(stages - 2, stages + 1))

    def design(self, genome: Genome) -> Pretrained:
        zoom, stages = genome
        return Pretrained(
            backbone=self.backbone,
            stages=int(stages),
            channels=self.channels,
            shrink=max(1, round(1 / zoom)),
            enlarge=max(1, zoom),
        )

    def rungs(self) -> Iterator[Genome]:
        yield tuple(values[0] for values in self.genes)
        for side, stages in product((64, 128), (3, 4)):
            yield self.nearest(side / self.side, stages)
