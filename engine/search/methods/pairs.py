"""Which strategy may run on which space, and which space on which data."""

from typing import NamedTuple

from paretoscope.engine.data.info import DataInfo, Task
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.methods.registry import GUIDED, METHODS
from paretoscope.engine.search.methods.stages import Method, Stage
from paretoscope.engine.spaces.registry import FAMILIES

OWN_SPACES: dict[Task, str] = {"classify": "compact", "segment": "unet"}
SPACES = {name: each.task for name, each in FAMILIES.items() if each.offered and each.task}
"""A published method's space has the method's name."""

GENERAL = {"nsga2": "NSGA-II", "moead": "MOEA/D", "random": "Random search"}
"""The strategies that run on every space, with any objectives."""
BOUND = {
    GUIDED: ("Guided evolution", "hands weights from parent to child"),
    "accuracy-only": ("Accuracy alone", "is the control of one paper"),
    "single-path": (
        "One path at a time",
        "learns by gradients in a network of all candidate cells",
    ),
    "all-paths": ("All paths (DARTS)", "learns by gradients in a network of all candidate cells"),
    "genetic": ("Genetic algorithm", "adds and removes layers of a list"),
    "tlbo": ("Teaching–learning", "moves the real numbers that describe an encoder's layers"),
    "swarm": ("Particle swarm", "moves the real numbers that describe an encoder's layers"),
    "fixed": ("Fixed autoencoder", "trains one given autoencoder"),
}
"""The others, each with a title and the reason why it stays with its own space."""
STRATEGY_TITLES = GENERAL | {name: title for name, (title, _) in BOUND.items()}
_DOES = {"classify": "classifies images", "segment": "segments images"}


class Pair(NamedTuple):
    space: str
    """Empty for our own, whichever the task."""
    strategy: str

    @property
    def heritable(self) -> bool:
        """Whether the space's designs can begin from a relative's weights."""
        return self.space in ("", *OWN_SPACES.values())

    def search(self) -> Stage:
        """Refuses a pair that cannot work."""
        space, strategy = self
        method = PUBLISHED.get(space, METHODS["auto"])
        if (own := _searches(method).get(strategy)) and (strategy != GUIDED or self.heritable):
            return own
        if strategy not in GENERAL:
            homes = (name for name in PUBLISHED if strategy in _searches(PUBLISHED[name]))
            home = next(homes, " or ".join(OWN_SPACES.values()))
            raise UserError(
                f"The strategy {strategy} {BOUND[strategy][1]}, so it runs on the space {home} "
                f"alone. Choose that space, or a strategy that runs on any: {', '.join(GENERAL)}."
            )
        stage = method.published.open_search if method.published else method.search
        title = METHODS["random"].search.title if strategy == "random" else stage.title
        return stage._replace(title=title, strategy=strategy)

    def check_task(self, info: DataInfo, named_as: str) -> None:
        """`named_as` says whether the user chose the space as a `space` or by its `method`."""
        if self.space and SPACES[self.space] != info.task:
            fitting = methods_for(info.task) if named_as == "method" else spaces_for(info.task)
            raise UserError(
                f"The {named_as} {self.space} {_DOES[SPACES[self.space]]}, but the data set "
                f"{info.name} is to {info.task}. Choose from {', '.join(fitting)}."
            )


def spaces_for(task: Task) -> list[str]:
    return [name for name, own in SPACES.items() if own == task]


def methods_for(task: Task) -> list[str]:
    return [name for name in METHODS if SPACES.get(name, task) == task]


def _searches(method: Method) -> dict[str, Stage]:
    others = method.published.other_searches if method.published else ()
    return {stage.strategy: stage for stage in (method.search, *others)}
