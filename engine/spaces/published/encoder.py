"""TVCAE's encoder, which its autoencoders and its classifiers share: genes, operators, layers."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from paretoscope.engine.strategies.protocol import Genome

LOW: Genome = (20, 2, 1e-4)
HIGH: Genome = (100, 5, 1e-2)
"""The bounds of one layer's genes: maps, kernel and L2 weight."""

MOST_LAYERS = 5


class Coding(NamedTuple):
    """One convolution of an encoder."""

    maps: int
    kernel: int
    l2: float


def codings(genes: Genome) -> tuple[Coding, ...]:
    """Real numbers within bounds and rounded, the L2 weight to two digits."""
    rows = np.reshape(genes, (-1, 3)).clip(LOW, HIGH).tolist()
    return tuple(Coding(round(maps), round(side), float(f"{l2:.1e}")) for maps, side, l2 in rows)


def in_words(layers: tuple[Coding, ...]) -> str:
    return " → ".join(f"{maps} maps {side}×{side}" for maps, side, _ in layers)


def sampled(rng: Generator) -> Genome:
    count = rng.integers(1, MOST_LAYERS + 1)
    return tuple(rng.uniform(LOW, HIGH, (count, 3)).ravel().tolist())


def crossed(first: Genome, second: Genome, rng: Generator) -> Genome:
    """Each gene that both have comes from either; the length and the rest from the first."""
    shared = [pair[rng.integers(2)] for pair in zip(first, second, strict=False)]
    return (*shared, *first[len(shared) :])


def mutated(genes: Genome, rng: Generator) -> Genome:
    """Add a layer or remove one, each one time in five; else add noise to one layer's genes."""
    rows = np.reshape(genes, (-1, 3)).astype(float)
    draw, place = rng.random(), rng.integers(len(rows))
    if draw < 0.2 and len(rows) < MOST_LAYERS:
        rows = np.insert(rows, rng.integers(len(rows) + 1), rng.uniform(LOW, HIGH), axis=0)
    elif draw > 0.8 and len(rows) > 1:
        rows = np.delete(rows, place, axis=0)
    else:
        rows[place] = rng.normal(rows[place], np.subtract(HIGH, LOW) / 5).clip(LOW, HIGH)
    return tuple(rows.ravel().tolist())


def keeping_size(inputs: int, outputs: int, kernel: int, bias: bool = False) -> list[nn.Module]:
    """A convolution. An even kernel needs one row and column more after than before."""
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=(kernel - 1) // 2, bias=bias)
    return [convolution] if kernel % 2 else [nn.ZeroPad2d((0, 1, 0, 1)), convolution]


class CodingBlock(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        layers = keeping_size(inputs, outputs, kernel)
        super().__init__(*layers, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Encoder(nn.Sequential):
    """Convolutions with batch normalisation and ReLU, then one 2×2 pooling."""

    def __init__(self, channels: int, layers: tuple[Coding, ...]) -> None:
        inputs = (channels, *(layer.maps for layer in layers[:-1]))
        blocks = (
            CodingBlock(count, layer.maps, layer.kernel)
            for count, layer in zip(inputs, layers, strict=True)
        )
        super().__init__(*blocks, nn.MaxPool2d(2, ceil_mode=True))
        self.codings = layers

    def penalty(self) -> Tensor:
        """Each layer's L2 weight times the mean squared length of its filters, summed.

        The sum over all filters would be as large as the reconstruction error itself.
        """
        kernels = (layer.weight for layer in self.modules() if isinstance(layer, nn.Conv2d))
        terms = [
            kernel.square().sum() * (layer.l2 / layer.maps)
            for kernel, layer in zip(kernels, self.codings, strict=True)
        ]
        return torch.stack(terms).sum()
