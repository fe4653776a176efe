"""Two spaces as one."""

from collections.abc import Iterator

from numpy.random import Generator

from paretoscope.engine.spaces.design import Design, Space
from paretoscope.engine.strategies.protocol import Genome


class Joined:
    """A genome's length says whose it is, so the spaces' lengths must differ. Each breeds only
    with its own kind."""

    def __init__(self, *spaces: Space) -> None:
        self.spaces = {len(next(iter(space.rungs()))): space for space in spaces}
        assert len(self.spaces) == len(spaces)

    def design(self, genome: Genome) -> Design:
        return self.spaces[len(genome)].design(genome)

    def rungs(self) -> Iterator[Genome]:
        for space in self.spaces.values():
            yield from space.rungs()

    def sample(self, rng: Generator) -> Genome:
        return list(self.spaces.values())[rng.integers(len(self.spaces))].sample(rng)

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        alike = len(first) == len(second)
        return self.spaces[len(first)].cross(first, second, rng) if alike else first

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        return self.spaces[len(genome)].mutate(genome, rng)
