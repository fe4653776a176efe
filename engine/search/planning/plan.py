"""A run's state between two results: plain JSON, stored with each of them."""

from typing import Any

from pydantic import BaseModel

from paretoscope.engine.strategies.protocol import Genome, Member
from paretoscope.engine.training.curves import Point
from paretoscope.engine.training.recipe import Flips, Length, Recipe


class Job(BaseModel):
    """A trial that has been asked for and not yet told."""

    number: int
    ticket: int = 0
    """Its place among its strategy's proposals."""
    generation: int
    genome: Genome = ()
    design: dict[str, Any]
    recipe: Recipe
    length: Length
    parent: int | None = None
    relative: dict[str, Any] | None = None
    """The parent's design, if its weights must be grafted onto this one."""
    repeats: str | None = None
    """The key of its design, if an earlier trial has that. It then takes that trial's result."""
    try_flips: bool = False
    steps: int = 0
    seconds: float = 0.0
    """Trained so far."""
    done: float = 0.0
    """The share of its training that is behind it."""
    curve: list[Point] = []
    overhead: float = 0.0
    """See `Outcome.overhead`."""
    ended: bool = False
    member: Member | None = None
    """What came of it, unless it failed."""
    flips: Flips | None = None
    scoring: float = 0.0
    """The seconds that scoring took, or is expected to take."""


class Searched(BaseModel):
    """How the search itself stood when a later stage began."""

    strategy: dict[str, Any]
    front: list[Member]
    scoring: dict[int, float]
    parents: set[int]


class Plan(BaseModel):
    stage: int = -1
    deadline: float | None = None
    """The run's elapsed seconds at which the stage should end."""
    allowance: float = 0.0
    """The stage's budget: seconds of all workers together, or training steps."""
    strategy: dict[str, Any] = {}
    first_generation: int = 0
    """The number of the stage's first generation. The warm-up is generation 0."""
    asked: int = 0
    jobs: list[Job] = []
    told: dict[int, int] = {}
    """How many trials have been told, of each generation that is still open."""
    closed: int = 0
    """The number of generations that are complete, the warm-up included."""
    front: list[Member] = []
    contenders: list[Member] = []
    """The models of nearly the least error, largest first."""
    scoring: dict[int, float] = {}
    """`Job.scoring` of the front and the contenders."""
    flips: Flips | None = None
    """What the warm-up found harmless."""
    failures: int = 0
    """In a row, leaving out designs that diverged."""
    stale: int = 0
    """Proposals in a row that were tried before."""
    pick: int | None = None
    """The `number` of the model that a published method itself would choose."""
    shares: list[float] = []
    """What each stage is expected to take, where the stages' own shares would mislead."""
    searched: Searched | None = None
    reopening: bool = False
    """Whether the run had finished, and has just been given more time."""
    renumbering: bool = False
    """Whether its next proposal is the first since then, and so begins a generation."""
    prunable: int | None = None
    """The first trial whose weights may be dropped. Earlier releases promised to keep theirs."""
