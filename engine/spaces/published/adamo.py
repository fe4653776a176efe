"""AdaMo-ECNAS's space: a U-Net together with the way it is trained."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.grid import Grid
from paretoscope.engine.spaces.layers import RELU, Activation, Block
from paretoscope.engine.spaces.published.classic_unet import ClassicUNet, reach_of, stride_of
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.recipe import Recipe

ACTIVATIONS: dict[str, Activation] = {
    "ReLU": RELU,
    "ELU": partial(nn.ELU, inplace=True),
    "Softplus": nn.Softplus,
    "Hardsigmoid": nn.Hardsigmoid,
    "LeakyReLU": partial(nn.LeakyReLU, inplace=True),
}
OPTIMISERS = ("RMSprop", "Adam", "SGD", "Adagrad", "Adadelta", "Adamax", "AdamW")
RATES = (1e-4, 1e-3, 1e-2, 1e-1, 1)
INITIALISATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "xavier_uniform": nn.init.xavier_uniform_,
    "xavier_normal": nn.init.xavier_normal_,
    "uniform": nn.init.uniform_,
    "kaiming_uniform": nn.init.kaiming_uniform_,
    "kaiming_normal": nn.init.kaiming_normal_,
    "normal": nn.init.normal_,
}
KERNELS = (1, 3, 5, 7)
WIDTHS = (8, 16, 32, 64, 64, 64)
CONTRAST_RADIUS = 7


class Adamo(Design):
    family: Literal["adamo"] = "adamo"
    shrink: int
    activation: str
    optimiser: str
    rate: float
    initialisation: str
    stem: bool
    """The convolutional pre-processing: two 3×3 layers ahead of the first level."""
    filter: bool
    """Whether the input's local contrast is evened out first."""
    kernels: tuple[int, ...]
    """One a level, for the way down and the way up."""

    @property
    def stride(self) -> int:
        return stride_of(self.shrink, self.kernels)

    @property
    def reach(self) -> int:
        return reach_of(self.shrink, self.kernels, 2 * self.stem + CONTRAST_RADIUS * self.filter)

    def build(self, info: DataInfo) -> nn.Module:
        activation, widths = ACTIVATIONS[self.activation], WIDTHS[: len(self.kernels)]
        before: list[nn.Module] = [LocalContrast()] if self.filter else []
        if self.stem:
            stem = (info.channels, widths[0])
            before += [Block(inputs, widths[0], activation=activation) for inputs in stem]
        inputs = widths[0] if self.stem else info.channels
        network = ClassicUNet(info, self.shrink, widths, self.kernels, activation, before, inputs)
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                INITIALISATIONS[self.initialisation](layer.weight)
        return network

    def summary(self, info: DataInfo) -> str:
        parts = (
            f"1/{self.shrink} size" if self.shrink > 1 else "",
            f"{len(self.kernels)} levels with kernels {'-'.join(map(str, self.kernels))}",
            "stem" if self.stem else "",
            "contrast filter" if self.filter else "",
            self.activation,
            f"{self.initialisation} start",
            f"{self.optimiser} at {self.rate:g}",
        )
        return ", ".join(filter(None, parts))

    def trained_by(self, recipe: Recipe) -> Recipe:
        return recipe.model_copy(update={"optimiser": self.optimiser, "rate": self.rate})


class LocalContrast(nn.Module):
    """Each value less the mean of the square around it, over that square's deviation."""

    def forward(self, image: Tensor) -> Tensor:
        side, radius = 2 * CONTRAST_RADIUS + 1, CONTRAST_RADIUS
        moments = torch.cat((image, image.square()), 1)
        for window, padding in (((1, side), (0, radius)), ((side, 1), (radius, 0))):
            moments = functional.avg_pool2d(moments, window, 1, padding, count_include_pad=False)
        mean, square = moments.chunk(2, 1)
        # The floor keeps the noise of flat areas from being blown up.
        return (image - mean) * ((square - mean.square()).clamp(min=0) + 0.01).rsqrt()


class AdamoSpace(Grid):
    """Genes: activation, optimiser, rate, initialisation, stem, depth, filter and six kernels.

    A gene that is a name holds the name's place in its list.
    """

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.shrink = choices.shrink(info)
        super().__init__(
            range(len(ACTIVATIONS)),
            range(len(OPTIMISERS)),
            RATES,
            range(len(INITIALISATIONS)),
            (0, 1),
            (3, 4, 5, 6),
            (0, 1),
            *[KERNELS] * len(WIDTHS),
        )

    def design(self, genome: Genome) -> Adamo:
        activation, optimiser, rate, initialisation, stem, depth, contrast, *kernels = genome
        return Adamo(
            shrink=self.shrink,
            activation=list(ACTIVATIONS)[int(activation)],
            optimiser=OPTIMISERS[int(optimiser)],
            rate=rate,
            initialisation=list(INITIALISATIONS)[int(initialisation)],
            stem=bool(stem),
            filter=bool(contrast),
            kernels=tuple(map(int, kernels[: int(depth)])),
        )

    def rungs(self) -> Iterator[Genome]:
        yield (0, OPTIMISERS.index("Adam"), 1e-2, 0, 0, 3, 0, *[1] * len(WIDTHS))

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """The child changes parent at a random number of random points."""
        gaps = len(first) - 1
        points = 1 + rng.choice(gaps, rng.integers(1, gaps + 1), replace=False)
        return tuple((first, second)[(points <= i).sum() % 2][i] for i in range(len(first)))

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        """One gene takes another of its values."""
        place = int(rng.integers(len(genome)))
        others = [value for value in self.genes[place] if value != genome[place]]
        return (*genome[:place], others[rng.integers(len(others))], *genome[place + 1 :])
