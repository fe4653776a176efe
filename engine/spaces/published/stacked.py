"""TVCAE's classifiers: one encoder, stacked up to three times under dense layers."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import Literal

import torch
from numpy.random import Generator
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import Intake, shrunk
from paretoscope.engine.spaces.published import encoder
from paretoscope.engine.spaces.published.encoder import Coding, CodingBlock, Encoder
from paretoscope.engine.strategies.protocol import Genome

STACKINGS = tuple((stacks, dense) for stacks in (1, 2, 3) for dense in (1, 2))
UNITS = 128


def stackings(layers: Genome) -> list[Genome]:
    """The six classifiers of an encoder's genes, the smallest stack first."""
    return [(*stacking, *layers) for stacking in STACKINGS]


class Stacked(Design):
    family: Literal["tvcae"] = "tvcae"
    shrink: int
    stacks: int
    dense: int
    """Dense layers, the output among them."""
    layers: tuple[Coding, ...]

    def build(self, info: DataInfo) -> "StackedNetwork":
        return StackedNetwork(self, info)

    def summary(self, info: DataInfo) -> str:
        stack = f"{counted(self.stacks, 'stack')} of {encoder.in_words(self.layers)}"
        return f"{stack}, {counted(self.dense, 'dense layer')}, {max(shrunk(info, self.shrink))} px"

    def inherited(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        """A stack that the parent lacks starts from the parent's last stack, or its encoder."""
        result, donor = dict(weights), "encoder."
        for own in (f"stacks.{i}." for i in range(self.stacks)):
            if any(name.startswith(own) for name in weights):
                donor = own
            for name, tensor in weights.items():
                if name.startswith(donor):
                    result[own + name.removeprefix(donor)] = tensor
        return result

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        return [("", layer) for layer in network.modules() if isinstance(layer, CodingBlock)]


class StackedNetwork(nn.Module):
    def __init__(self, design: Stacked, info: DataInfo) -> None:
        super().__init__()
        maps = design.layers[-1].maps
        inputs = (info.channels, *[maps] * (design.stacks - 1))
        features = maps * prod(shrunk(info, design.shrink << design.stacks))
        self.intake = Intake(info, design.shrink)
        self.stacks = nn.Sequential(*(Encoder(channels, design.layers) for channels in inputs))
        self.hidden = nn.Sequential()
        if design.dense == 2:
            dense = nn.Linear(features, UNITS, bias=False)
            self.hidden = nn.Sequential(dense, nn.BatchNorm1d(UNITS), nn.ReLU(inplace=True))
            features = UNITS
        self.output = nn.Linear(features, len(info.classes))

    def forward(self, pixels: Tensor) -> Tensor:
        # Flattened as they lie in memory, channels last, so that nothing is copied.
        features = self.stacks(self.intake(pixels)).permute(0, 2, 3, 1).flatten(1)
        logits: Tensor = self.output(self.hidden(features))
        return logits

    def penalty(self) -> Tensor:
        """The L2 term, to be added to the loss."""
        terms = [stack.penalty() for stack in self.stacks if isinstance(stack, Encoder)]
        return torch.stack(terms).sum()


class StackedSpace:
    """Genes: stacks, dense layers, and (maps, kernel, L2 weight) for each layer of the encoder."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.shrink = choices.shrink(info)

    def design(self, genome: Genome) -> Stacked:
        stacks, dense = map(int, genome[:2])
        layers = encoder.codings(genome[2:])
        return Stacked(shrink=self.shrink, stacks=stacks, dense=dense, layers=layers)

    def rungs(self) -> Iterator[Genome]:
        yield (1, 1, *encoder.LOW)

    def variants(self, genome: Genome) -> list[Genome]:
        return stackings(genome[2:])

    def sample(self, rng: Generator) -> Genome:
        return (*STACKINGS[rng.integers(len(STACKINGS))], *encoder.sampled(rng))

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        return encoder.crossed(first, second, rng)

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        """One time in three another stacking, else another encoder."""
        if rng.random() < 1 / 3:
            others = [other for other in self.variants(genome) if other != genome]
            return others[int(rng.integers(len(others)))]
        return (*genome[:2], *encoder.mutated(genome[2:], rng))
