"""What a method is made of. Plain data: the planner gives the names their meaning."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from paretoscope.engine.training.recipe import Recipe

BudgetName = Literal["quick", "paper"]


class Training(NamedTuple):
    """How a stage of a published method trains each of its designs."""

    recipe: Recipe
    epochs: int
    """The paper's."""
    images: int
    """The quick budget ends a training early, once it has seen this many images or crops..."""
    flops: float
    """...or has done this much arithmetic."""
    quick_batch: int | None = None
    """Where the paper's is so small that on small images a step is nearly all overhead."""

    def for_baselines(self) -> "Training":
        """Hand-designed networks are far larger: the same arithmetic would barely start them."""
        return self._replace(flops=3 * self.flops)


class Stage(NamedTuple):
    title: str
    strategy: str
    share: float
    """Of a budget in minutes."""
    space: str = ""
    """Empty for Paretoscope's own space for the task."""
    training: Training | None = None
    """None for Paretoscope's own recipe, with lengths that follow from the budget."""
    aim: tuple[str, ...] = ()
    """The figures that the strategy is told, where they are not the run's objectives."""


class Size(NamedTuple):
    """The settings that a named budget stands for."""

    population: int
    generations: int
    side: int | None
    validation: int | None = None
    crop: int | None = None
    """The side of segmentation's training crops, after shrinking."""


class Paper(NamedTuple):
    name: str
    """What its authors call the method."""
    subject: str


class Example(NamedTuple):
    data: str
    """A built-in sample."""
    minutes: float


class Published(NamedTuple):
    """What a published method has, and Paretoscope's own have not."""

    paper: Paper
    example: Example
    sizes: Mapping[BudgetName, Size]
    last: Stage
    open_search: Stage
    """Its search when a general strategy runs it, in which every design is a model."""
    other_searches: tuple[Stage, ...] = ()
    """Those of the baselines that differ from it in the search alone."""
    pace: float = 1.0
    """Its networks' FLOPs a second, against those of plain 3×3 layers."""


class Method(NamedTuple):
    title: str
    description: str
    search: Stage
    objectives: tuple[str, ...] = ("error", "flops", "params")
    metric: str | None = None
    published: Published | None = None
