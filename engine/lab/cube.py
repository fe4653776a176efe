"""Genomes of real numbers from 0 to 1, with Deb's usual operators.

pymoo has both, but made for whole populations, and strategies ask for one child at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator

from paretoscope.engine.strategies.protocol import Genome

ETA = 20
"""The distribution index. The higher, the nearer a child stays to its parents."""
_POWER = 1 / (ETA + 1)


@dataclass(frozen=True)
class Cube:
    """A `Problem` with no limits, in which a genome may be tried again."""

    variables: int
    space: None = None

    def sample(self, rng: Generator) -> Genome:
        return tuple(rng.random(self.variables).tolist())

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """Simulated binary crossover of each gene with probability ½, beside either parent."""
        child, draws = list(first), rng.random((self.variables, 2)).tolist()
        for i, (lot, u) in enumerate(draws):
            if lot < 0.5:
                spread = (2 * u if u < 0.5 else 0.5 / (1 - u)) ** _POWER
                reach = (first[i] - second[i]) * (spread if lot < 0.25 else -spread)
                child[i] = _clipped((first[i] + second[i] + reach) / 2)
        return tuple(child)

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        """Polynomial mutation of one gene."""
        lot, u = rng.random(2).tolist()
        i = int(lot * self.variables)
        step = (2 * u) ** _POWER - 1 if u < 0.5 else 1 - (2 - 2 * u) ** _POWER
        return (*genome[:i], _clipped(genome[i] + step), *genome[i + 1 :])

    def ladder(self, count: int) -> Sequence[Genome]:
        return ()

    def fits(self, genome: Genome) -> bool:
        return True

    def admits(self, genome: Genome) -> bool:
        return True


def _clipped(gene: float) -> float:
    return 0.0 if gene < 0 else 1.0 if gene > 1 else gene
