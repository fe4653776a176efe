"""TVCAE's first stage: convolutional autoencoders of one to five layers."""

from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar, Literal

from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import Intake, shrunk
from paretoscope.engine.spaces.published import encoder
from paretoscope.engine.spaces.published.encoder import Coding, CodingBlock, Encoder
from paretoscope.engine.spaces.published.stacked import Stacked, stackings
from paretoscope.engine.strategies.protocol import Genome

FIXED: Genome = (32, 3, 1e-3)
"""The classic autoencoder of one convolution (CAE), which the search is meant to beat."""


class Autoencoder(Design):
    family: Literal["autoencoder"] = "autoencoder"
    shrink: int
    layers: tuple[Coding, ...]

    is_model: ClassVar[bool] = False

    def build(self, info: DataInfo) -> "AutoencoderNetwork":
        return AutoencoderNetwork(self, info)

    def summary(self, info: DataInfo) -> str:
        side = max(shrunk(info, self.shrink))
        return f"autoencoder of {encoder.in_words(self.layers)}, {side} px"

    def smallest_model(self) -> Stacked:
        return Stacked(shrink=self.shrink, stacks=1, dense=1, layers=self.layers)


class AutoencoderNetwork(nn.Module):
    """From stored pixels to a reconstruction of `intake(pixels)`."""

    def __init__(self, design: Autoencoder, info: DataInfo) -> None:
        super().__init__()
        first = design.layers[0]
        self.intake = Intake(info, design.shrink)
        self.encoder = Encoder(info.channels, design.layers)
        self.decoder = nn.Sequential(
            *(
                CodingBlock(layer.maps, earlier.maps, layer.kernel)
                for layer, earlier in pairwise(reversed(design.layers))
            ),
            *encoder.keeping_size(first.maps, info.channels, first.kernel, bias=True),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        image = self.intake(pixels)
        maps = functional.interpolate(self.encoder(image), scale_factor=2.0)
        decoded: Tensor = self.decoder(maps)
        return decoded[:, :, : image.shape[2], : image.shape[3]]

    def penalty(self) -> Tensor:
        """The L2 term, to be added to the loss."""
        return self.encoder.penalty()


class AutoencoderSpace:
    """Genes: (maps, kernel, L2 weight) for each layer, as real numbers from `low` to `high`."""

    low, high = encoder.LOW, encoder.HIGH

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.shrink = choices.shrink(info)

    def design(self, genome: Genome) -> Autoencoder:
        return Autoencoder(shrink=self.shrink, layers=encoder.codings(genome))

    def rungs(self) -> Iterator[Genome]:
        yield self.low

    def variants(self, genome: Genome) -> list[Genome]:
        """Genomes of `StackedSpace`."""
        return stackings(genome)

    def sample(self, rng: Generator) -> Genome:
        return encoder.sampled(rng)

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        return encoder.crossed(first, second, rng)

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        return encoder.mutated(genome, rng)
