"""What strategies share that make a whole batch of genomes, and wait for all of its results."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice

from numpy.random import Generator, default_rng

from paretoscope.engine.strategies.protocol import Genome, Member, Problem, Proposal, Strategy
from paretoscope.engine.strategies.random_search import ATTEMPTS

REDRAWS = 20


class Batched(Strategy):
    """Results take effect together and in the batch's order, so the order of telling is of no
    consequence. The first batch is `size` samples, as is any batch that has no parents."""

    slots: list[Member | None] = []
    """`size` places, empty where no trial has succeeded. `population` is their distinct members."""
    batch: list[Genome] = []
    start: int = 0
    """The ticket of the batch's first genome."""
    results: dict[int, Member | None] = {}
    """By place in the batch."""

    def breed(self, problem: Problem, rng: Generator) -> list[Genome]:
        """The next batch. At least one slot is filled."""
        raise NotImplementedError

    def absorb(self, results: list[Member | None]) -> None:
        """Update `slots` from the results of a batch after the first."""
        raise NotImplementedError

    def batch_size(self) -> int:
        return self.trials_in(self.generation)

    @property
    def generation(self) -> int:
        """That of the present batch."""
        return 1 + (self.start - self.size) // self.trials_in(1) if self.start else 0

    def ask(self, problem: Problem) -> Proposal | None:
        if not self.batch:
            rng = default_rng([self.seed, self.asked])
            if any(self.slots):
                self.batch = self.breed(problem, rng)
            else:
                self.batch = samples(problem, self.batch_size(), rng)
        place = self.asked - self.start
        if place == len(self.batch):
            return None
        self.asked += 1
        return Proposal(genome=self.batch[place], generation=self.generation)

    def tell(self, ticket: int, member: Member | None) -> None:
        self.results[ticket - self.start] = member
        complete = len(self.results) == len(self.batch)
        if self.start and not complete:
            return
        results = [self.results.get(place) for place in range(len(self.batch))]
        if self.start:
            self.absorb(results)
        else:  # filled as they come, since a deadline may cut the first batch short
            self.slots = results
        self.population = list({each.number: each for each in self.slots if each}.values())
        if complete:
            self.start, self.batch, self.results = self.asked, [], {}


def samples(problem: Problem, count: int, rng: Generator) -> list[Genome]:
    """`count` genomes within the limits, with repeats if those are rare; none if none is found."""
    found: list[Genome] = []
    while len(found) < count:
        genome = next(filter(problem.fits, (problem.sample(rng) for _ in range(ATTEMPTS))), None)
        if genome is None:
            break
        found.append(genome)
    return list(islice(cycle(found), count))


def fitting(problem: Problem, draw: Callable[[], Genome], otherwise: Genome) -> Genome:
    """Draw until a genome is within the limits."""
    return next(filter(problem.fits, (draw() for _ in range(REDRAWS))), otherwise)


def newcomer(problem: Problem, members: Sequence[Member], rng: Generator) -> Genome:
    """A genome for an empty slot."""
    return fitting(problem, lambda: problem.sample(rng), members[0].genome)


def siblings(
    problem: Problem, first: Genome, second: Genome, rng: Generator
) -> tuple[Genome, Genome]:
    """Both children of one crossover."""
    state = rng.bit_generator.state
    elder = problem.cross(first, second, rng)
    rng.bit_generator.state = state
    return elder, problem.cross(second, first, rng)


def loss(member: Member | None) -> float:
    """The one objective of a strategy that has only one. A failure is worse than any result."""
    return member.objectives[0] if member else float("inf")
