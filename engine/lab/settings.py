"""What to compare in the lab: the one type behind the page and the command."""

from dataclasses import dataclass

from paretoscope.engine.errors import UserError
from paretoscope.engine.lab.problems import PROBLEMS
from paretoscope.engine.strategies.pbi import Theta

NSGA2 = "nsga2"
THETAS = ("printed", "mean", "0.5", "1", "5")
RANGES = {"seeds": (1, 30), "population": (3, 300), "generations": (1, 2000)}
MOST_THETA = 1000
MOST_EVALUATIONS = 10_000_000
"""Of all runs together."""


@dataclass(frozen=True)
class LabSettings:
    """Faults are `UserError`s."""

    problem: str
    contenders: tuple[str, ...] = (*THETAS, NSGA2)
    """Each is NSGA-II, or MOEA/D by its θ."""
    seeds: int = 3
    population: int = 91
    generations: int = 150
    """Of MOEA/D, after the random one."""
    fading: bool = False
    """Whether MOEA/D mutates at the paper's 1/g, which leaves it on a false front of DTLZ1.
    Otherwise it mutates every child, as NSGA-II does."""

    def __post_init__(self) -> None:
        if self.problem not in PROBLEMS:
            known = ", ".join(PROBLEMS)
            raise UserError(f"There is no test problem {self.problem!r}. Choose from {known}.")
        if not self.contenders:
            raise UserError("Choose at least one contender.")
        for name, (low, high) in RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise UserError(f"The setting {name} cannot be {value}. Give {low} to {high:,}.")
        distinct = {title_of(contender): contender for contender in self.contenders}
        object.__setattr__(self, "contenders", tuple(distinct.values()))
        if self.total > MOST_EVALUATIONS:
            raise UserError(
                f"That is {self.total:,} evaluations, and the lab's limit is {MOST_EVALUATIONS:,}. "
                "Use fewer seeds, generations or contenders, or a smaller population."
            )

    @property
    def evaluations(self) -> int:
        """Of one run, whichever the contender."""
        return self.population * (1 + 2 * self.generations)

    @property
    def total(self) -> int:
        return self.evaluations * self.seeds * len(self.contenders)


def theta_of(contender: str) -> Theta:
    if contender in ("printed", "mean"):
        return "printed" if contender == "printed" else "mean"
    try:
        if 0 <= (theta := float(contender)) <= MOST_THETA:
            return theta
    except ValueError:
        pass
    raise UserError(
        f"The setting theta cannot be {contender!r}. "
        f"Give printed, mean or a number from 0 to {MOST_THETA:,}."
    )


def title_of(contender: str) -> str:
    if contender == NSGA2:
        return "NSGA-II"
    theta = theta_of(contender)
    return f"Adaptive θ, {theta}" if isinstance(theta, str) else f"θ = {theta:g}"
