"""What a strategy is, and what it may know of the thing searched."""

from collections.abc import Sequence
from typing import Protocol

from numpy.random import Generator
from pydantic import BaseModel

Genome = tuple[float, ...]


class Problem(Protocol):
    """Makes genomes. A strategy that runs on every space never looks inside one."""

    @property
    def space(self) -> object:
        """For a strategy that stays with its own space, and needs more of it than this."""

    def sample(self, rng: Generator) -> Genome: ...

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """With the parents swapped and an equal generator, it gives this child's sibling."""

    def mutate(self, genome: Genome, rng: Generator) -> Genome: ...

    def ladder(self, count: int) -> Sequence[Genome]:
        """Up to `count` good genomes to start from, cheapest first."""

    def fits(self, genome: Genome) -> bool:
        """Whether the genome is within the limits. One that was tried before is not trained
        again: the strategy is told its earlier result."""

    def admits(self, genome: Genome) -> bool:
        """Whether the genome is worth training: within the limits, and not tried before."""


class Member(BaseModel):
    """A finished trial, as strategies see it."""

    number: int
    genome: Genome
    objectives: tuple[float, ...]
    """All minimised, costs on a log scale."""
    measured: dict[str, float] = {}
    """For a strategy that learns from them: its error, latency, steps and seconds, where known."""


class Proposal(BaseModel):
    genome: Genome
    generation: int
    """Counted from 0 within the strategy."""
    share: float | None = None
    """The share of the stage's budget to spend on it. None asks for the usual short training."""
    seconds: float | None = None
    """In place of a share."""
    parent: int | None = None
    """The `number` of the trial whose weights it starts from."""
    relative: Genome | None = None
    """That trial's genome, if its weights must be grafted onto this one."""
    steps: tuple[float, float] | None = None
    """About how many the parent's weights are worth, and how many it will add."""


class Strategy(BaseModel):
    """Proposes work and is told results. Its fields are its whole state, so it is saved as JSON.

    More may be asked than has been told, which is what keeps workers busy across generations.
    """

    seed: int = 0
    size: int
    """Of the population."""
    asked: int = 0
    population: list[Member] = []

    def ask(self, problem: Problem) -> Proposal | None:
        """The next piece of work, or None if there is none until more has been told."""
        raise NotImplementedError

    def tell(self, ticket: int, member: Member | None) -> None:
        """Take the result of the proposal that was made when `asked` was `ticket`. Results may
        come in any order. None stands for a trial that failed."""
        raise NotImplementedError

    def look_at_clock(self, left: float, workers: int) -> None:
        """Under a budget in minutes, it is shown before it is asked how many seconds are left,
        and how many workers there are now."""

    def parents(self) -> set[int]:
        """The `number` of each trial whose weights it, or a later stage, may yet start from."""
        return {member.number for member in self.population}

    def rest(self) -> None:
        """Its stage is over, though it may be given more time. Let `parents` be few."""

    def trials_in(self, generation: int) -> int:
        """The same for every generation after the first."""
        return self.size

    def trials_for(self, generations: int) -> int:
        """In all of that many generations, the first included."""
        return self.trials_in(0) + (generations - 1) * self.trials_in(1)

    def notes(self) -> dict[str, float]:
        """Figures to be stored with the generation that was completed last."""
        return {}
