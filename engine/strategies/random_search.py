"""Random search: the control that any other strategy has to beat."""

from collections.abc import Callable

from numpy.random import Generator, default_rng

from paretoscope.engine.strategies.protocol import Genome, Member, Problem, Proposal, Strategy
from paretoscope.engine.strategies.selection import joined

ATTEMPTS = 300


def first_admitted(problem: Problem, draw: Callable[[], Genome]) -> Genome | None:
    """Draw until the problem admits a genome; None if it seems to have no more."""
    return next(filter(problem.admits, (draw() for _ in range(ATTEMPTS))), None)


class RandomSearch(Strategy):
    """Its population is the front of all that it has drawn."""

    def ask(self, problem: Problem) -> Proposal | None:
        # A generator for each proposal leaves no random state to be saved.
        genome = self.draw(problem, default_rng([self.seed, self.asked]))
        if genome is None:
            return None
        self.asked += 1
        return Proposal(genome=genome, generation=(self.asked - 1) // self.size)

    def draw(self, problem: Problem, rng: Generator) -> Genome | None:
        return first_admitted(problem, lambda: problem.sample(rng))

    def tell(self, ticket: int, member: Member | None) -> None:
        if member:
            self.population = joined(self.population, member)
