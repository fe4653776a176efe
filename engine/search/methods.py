"""The methods, and which strategy may run on which space."""

from paretoscope.engine.data.info import Task
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.published import PUBLISHED
from paretoscope.engine.search.stages import Method, Stage

WARM_UP = Stage("Warming up", "warm-up", 0)
LONGER = Stage("Training the best for longer", "longer", 0.48)

METHODS = {
    "auto": Method(
        "Automatic",
        "Starts from a ladder of sizes and breeds the best trade-offs (NSGA-II).",
        Stage("Evolving", "nsga2", 0.52),
    ),
    **PUBLISHED,
    "random": Method(
        "Random",
        "Draws designs by lot: the control that shows what a strategy is worth.",
        Stage("Drawing by lot", "random", 0.52),
    ),
}

TRAIN = "train"
"""The method of a run that searches nothing, and only trains one model for longer."""

OWN_SPACES: dict[Task, str] = {"classify": "compact", "segment": "unet"}
SPACES: dict[str, Task] = {space: task for task, space in OWN_SPACES.items()} | {
    name: method.published.task for name, method in METHODS.items() if method.published
}
"""A published method's space has the method's name."""

GENERAL = {"nsga2": "NSGA-II", "moead": "MOEA/D", "random": "Random search"}
"""The strategies that run on every space, with any objectives."""
BOUND = {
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


def _searches(method: Method) -> dict[str, Stage]:
    others = method.published.other_searches if method.published else ()
    return {stage.strategy: stage for stage in (method.search, *others)}


def search_stage(space: str, strategy: str) -> Stage:
    """Refuses a pair that cannot work."""
    method = PUBLISHED.get(space, METHODS["auto"])
    if own := _searches(method).get(strategy):
        return own
    if strategy not in GENERAL:
        home = next(name for name in PUBLISHED if strategy in _searches(PUBLISHED[name]))
        raise UserError(
            f"The strategy {strategy} {BOUND[strategy][1]}, so it runs on the space {home} alone. "
            f"Choose that space, or a strategy that runs on any: {', '.join(GENERAL)}."
        )
    stage = method.published.open_search if method.published else method.search
    title = METHODS["random"].search.title if strategy == "random" else stage.title
    return stage._replace(title=title, strategy=strategy)
