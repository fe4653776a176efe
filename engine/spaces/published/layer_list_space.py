"""GA-CNN's space: the crossover and the mutations of layer lists."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from numpy.random import Generator

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices
from paretoscope.engine.spaces.layers import shrunk
from paretoscope.engine.spaces.published.layer_list import (
    DROPOUT,
    HEAD,
    UNITS,
    Kind,
    Layer,
    LayerList,
    fitted,
)
from paretoscope.engine.strategies.protocol import Genome

KINDS: tuple[Kind, ...] = get_args(Kind)
MAPS_RANGE = (8, 256)
UNITS_RANGE = (16, 512)
DROPOUT_RANGE = (0, 0.7)
LONGEST = 12
"""Layers in the list."""


class Genes(NamedTuple):
    """A genome, unpacked. With the defaults, it is the starting network."""

    layers: tuple[Layer, ...] = HEAD
    dropout: float = DROPOUT
    units: int = UNITS

    @classmethod
    def of(cls, genome: Genome) -> "Genes":
        rows = (genome[i : i + 4] for i in range(2, len(genome), 4))
        layers = tuple(
            Layer(KINDS[int(kind)], int(maps), bool(valid), bool(skip))
            for kind, maps, valid, skip in rows
        )
        return cls(layers, genome[0], int(genome[1]))

    @property
    def genome(self) -> Genome:
        rows = ((KINDS.index(kind), *map(int, rest)) for kind, *rest in self.layers)
        return (self.dropout, self.units, *(gene for row in rows for gene in row))

    def spliced(self, start: int, end: int, *layers: Layer) -> "Genes":
        return self._replace(layers=(*self.layers[:start], *layers, *self.layers[end:]))

    def changed(self, place: int, layer: Layer) -> "Genes":
        return self.spliced(place, place + 1, layer)

    def maps_before(self, place: int) -> int:
        return next(layer.maps for layer in reversed(self.layers[:place]) if layer.maps)


class LayerListSpace:
    """Genes: dropout, units, and (kind, maps, valid, skip) for each layer of head and list."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.shrink, self.skips = choices.shrink(info), choices.skips
        self.size = shrunk(info, self.shrink)

    def design(self, genome: Genome) -> LayerList:
        return LayerList(shrink=self.shrink, **self._repaired(Genes.of(genome))._asdict())

    def rungs(self) -> Iterator[Genome]:
        narrow = Layer("convolution", MAPS_RANGE[0], valid=True)
        layers = (narrow, narrow, *[Layer("max")] * (1 + LONGEST))
        yield self._repaired(Genes(layers, units=UNITS_RANGE[0])).genome

    def sample(self, rng: Generator) -> Genome:
        """The starting network after one to five layer mutations."""
        genome = Genes().genome
        for _ in range(rng.integers(1, 6)):
            genome = self.mutate_layers(genome, rng)
        return genome

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """The first parent, with a slice of its list given up for a slice of the second's."""
        # Drawn in an order of their own, so that swapped parents are cut at the same points.
        cuts = {
            parent: sorted(rng.integers(len(HEAD), len(Genes.of(parent).layers) + 1, 2).tolist())
            for parent in sorted((first, second))
        }
        (start, end), given = cuts[first], Genes.of(second).layers[slice(*cuts[second])]
        return self._repaired(Genes.of(first).spliced(start, end, *given)).genome

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        return (self.mutate_layers, self.mutate_parameters)[rng.integers(2)](genome, rng)

    def mutate_layers(self, genome: Genome, rng: Generator) -> Genome:
        """Add a convolution, add a pooling, remove a layer, follow a convolution with a copy of
        half the maps, or turn a pooling into a stride-2 convolution."""
        genes = Genes.of(genome)
        listed = list(enumerate(genes.layers))[len(HEAD) :]
        room = len(listed) < LONGEST
        gaps = range(len(HEAD), len(genes.layers) + 1) if room else ()
        skip = self.skips and rng.random() < 0.5
        added = [Layer("convolution", genes.maps_before(i), skip=skip) for i in gaps]
        halves = [
            (i + 1, layer._replace(kind="convolution", maps=layer.maps // 2))
            for i, layer in listed
            if layer.maps and room
        ]
        poolings = [i for i, layer in listed if not layer.maps]
        return self._one_of(
            genes,
            rng,
            [genes.spliced(i, i, layer) for i, layer in zip(gaps, added, strict=True)],
            [genes.spliced(i, i, Layer("max")) for i in gaps],
            [genes.spliced(i, i + 1) for i, _ in listed],
            [genes.spliced(i, i, half) for i, half in halves],
            [genes.changed(i, Layer("strided", genes.maps_before(i))) for i in poolings],
        )

    def mutate_parameters(self, genome: Genome, rng: Generator) -> Genome:
        """Anywhere in the network: double or halve maps or units, switch a padding, a kind of
        pooling or a skip connection, or move the dropout by 0.1."""
        genes = Genes.of(genome)
        convolutions = [(i, layer) for i, layer in enumerate(genes.layers) if layer.maps]
        poolings = [i for i, layer in enumerate(genes.layers) if not layer.maps]
        return self._one_of(
            genes,
            rng,
            [
                genes.changed(i, layer._replace(maps=maps))
                for i, layer in convolutions
                for maps in (layer.maps // 2, layer.maps * 2)
            ],
            [genes._replace(units=units) for units in (genes.units // 2, genes.units * 2)],
            [genes.changed(i, layer._replace(valid=not layer.valid)) for i, layer in convolutions],
            [genes.changed(i, layer._replace(skip=not layer.skip)) for i, layer in convolutions],
            [genes.changed(i, Layer(kind)) for i in poolings for kind in KINDS[2:]],
            [genes._replace(dropout=genes.dropout + step) for step in (-0.1, 0.1)],
        )

    def _one_of(self, parent: Genes, rng: Generator, *mutations: Sequence[Genes]) -> Genome:
        """Draw one of the mutations that can change the parent, then one of its outcomes."""
        outcomes = (map(self._repaired, mutation) for mutation in mutations)
        changes = ([child for child in children if child != parent] for children in outcomes)
        possible = list(filter(None, changes))
        children = possible[int(rng.integers(len(possible)))]
        return children[int(rng.integers(len(children)))].genome

    def _repaired(self, genes: Genes) -> Genes:
        layers = (
            layer._replace(
                maps=int(_within(layer.maps, MAPS_RANGE)),
                skip=layer.skip and self.skips and i >= len(HEAD),
            )
            if layer.kind in KINDS[:2]
            else Layer(layer.kind)
            for i, layer in enumerate(genes.layers)
        )
        return Genes(
            fitted(layers, self.size)[: len(HEAD) + LONGEST],
            round(_within(genes.dropout, DROPOUT_RANGE), 1),
            int(_within(genes.units, UNITS_RANGE)),
        )


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(bounds[0], value), bounds[1])
