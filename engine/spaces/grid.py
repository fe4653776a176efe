"""Genomes of fixed length, each gene one of a few ordered values."""

from collections.abc import Iterable, Sequence

from numpy.random import Generator

from paretoscope.engine.strategies.protocol import Genome

WIDTHS = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
GROWTHS = (1, 1.25, 1.5, 2)


class Grid:
    def __init__(self, *genes: Sequence[float]) -> None:
        self.genes = genes

    def nearest(self, *wanted: float) -> Genome:
        return tuple(
            min(values, key=lambda value: abs(value - goal))
            for values, goal in zip(self.genes, wanted, strict=True)
        )

    def rungs(self) -> Iterable[Genome]:
        """From every gene's first value to its last. That suits genes that are listed by cost."""
        count = max(map(len, self.genes))
        return [tuple(gene[i * len(gene) // count] for gene in self.genes) for i in range(count)]

    def sample(self, rng: Generator) -> Genome:
        return tuple(values[int(rng.integers(len(values)))] for values in self.genes)

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        return tuple(pair[rng.integers(2)] for pair in zip(first, second, strict=True))

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        """Move one gene, on average, to a neighbouring value."""
        child = list(genome)
        for i, values in enumerate(self.genes):
            if rng.random() < 1 / len(self.genes):
                place = values.index(genome[i]) + int(rng.choice((-1, 1)))
                child[i] = values[min(max(place, 0), len(values) - 1)]
        return tuple(child)


def widening(first: float, growth: float, count: int) -> tuple[int, ...]:
    """Widths that grow by a factor, rounded to what vector units handle without waste."""
    exact = (min(first * growth**i, 256) for i in range(count))
    return tuple(round(width / 8) * 8 if width > 14 else round(width / 2) * 2 for width in exact)
