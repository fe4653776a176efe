"""The methods, each a list of stages. Plain data: the planner gives the names their meaning."""

from typing import NamedTuple


class Stage(NamedTuple):
    title: str
    strategy: str
    share: float
    """Of the budget."""


class Method(NamedTuple):
    title: str
    description: str
    stages: tuple[Stage, ...]


WARM_UP = Stage("Warming up", "warm-up", 0)
LONGER = Stage("Training the best for longer", "longer", 0.48)

METHODS = {
    "auto": Method(
        "Automatic",
        "Starts from a ladder of sizes and breeds the best trade-offs (NSGA-II).",
        (WARM_UP, Stage("Evolving", "nsga2", 0.52), LONGER),
    ),
    "random": Method(
        "Random",
        "Draws designs by lot: the control that shows what a strategy is worth.",
        (WARM_UP, Stage("Drawing by lot", "random", 0.52), LONGER),
    ),
}

TRAIN = "train"
"""The method of a run that searches nothing, and only trains one model for longer."""


def stages_of(method: str) -> tuple[Stage, ...]:
    return () if method == TRAIN else METHODS[method].stages
