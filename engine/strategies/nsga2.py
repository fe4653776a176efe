"""NSGA-II, from a ladder of sizes."""

from numpy.random import Generator

from paretoscope.engine.strategies.protocol import Genome, Member, Problem, Proposal
from paretoscope.engine.strategies.random_search import RandomSearch, first_admitted
from paretoscope.engine.strategies.selection import ranked

CROSSOVER = 0.9


class Nsga2(RandomSearch):
    """Its population is kept best first. A child that is asked for before the last generation
    has been told in full takes its parents from the generation before."""

    waits: bool = False
    """Whether to propose nothing of a generation until the one before has been told in full."""
    children: list[Member] = []
    told: int = 0

    def ask(self, problem: Problem) -> Proposal | None:
        if self.waits and self.asked // self.size > self.told // self.size:
            return None
        return super().ask(problem)

    def draw(self, problem: Problem, rng: Generator) -> Genome | None:
        parents = self.population or ranked(self.children)
        if self.asked < self.size:
            genome = next(filter(problem.admits, problem.ladder(self.size)), None)
        elif parents:
            genome = first_admitted(problem, lambda: _child(parents, problem, rng))
        else:
            genome = None
        return genome or super().draw(problem, rng)

    def tell(self, ticket: int, member: Member | None) -> None:
        self.told += 1
        if member and self.waits and self.told <= self.size:
            # A deadline may cut the first generation short.
            self.population = ranked([*self.population, member])
        elif member:
            self.children.append(member)
        if self.told % self.size == 0:
            everyone = self.population + self.children
            if self.waits:  # ties must not go by the order of telling
                everyone.sort(key=lambda each: each.number)
            self.population = ranked(everyone)[: self.size]
            self.children = []


def _child(parents: list[Member], problem: Problem, rng: Generator) -> Genome:
    # In a list that is best first, a binary tournament is won by the lower index.
    first, second = (parents[i].genome for i in rng.integers(len(parents), size=(2, 2)).min(axis=1))
    crossed = problem.cross(first, second, rng) if rng.random() < CROSSOVER else first
    return problem.mutate(crossed, rng)
