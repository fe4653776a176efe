"""Runs the contenders on a test problem, and measures how near they come to its true front."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import moocore
import numpy as np

from paretoscope.engine.lab.cube import Cube
from paretoscope.engine.lab.problems import PROBLEMS, LabProblem, Points
from paretoscope.engine.lab.settings import NSGA2, LabSettings, theta_of, title_of
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.strategies.moead import Moead
from paretoscope.engine.strategies.nsga2 import Nsga2
from paretoscope.engine.strategies.protocol import Member, Strategy

SHRINK = 1024
"""Strategies are told objectives divided by this, which changes none of their choices. DTLZ1's
run into the hundreds, where they would be taken for a broken limit."""


@dataclass(frozen=True)
class Outcome:
    """Of one run."""

    seed: int
    points: list[list[float]]
    """The undominated members of the last population."""
    igd: float
    hypervolume: float
    """As a share of the true front's."""
    thetas: list[float]
    """From generation 1 on. NSGA-II has none."""


class Spread(NamedTuple):
    median: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Standing:
    """One contender's runs, a seed each."""

    contender: str
    outcomes: list[Outcome]

    @property
    def title(self) -> str:
        return title_of(self.contender)

    @property
    def typical(self) -> Outcome:
        """The run of median IGD; of two in the middle, the worse."""
        return sorted(self.outcomes, key=lambda outcome: outcome.igd)[len(self.outcomes) // 2]

    def spread(self, measure: str) -> Spread:
        values = [getattr(outcome, measure) for outcome in self.outcomes]
        return Spread(median(values), min(values), max(values))


@dataclass(frozen=True)
class Contest:
    settings: LabSettings
    front: list[list[float]]
    standings: list[Standing]

    @property
    def winner(self) -> Standing:
        return min(self.standings, key=lambda standing: standing.spread("igd").median)

    @property
    def summary(self) -> str:
        settings = self.settings
        return (
            f"Nearest to the true front of {PROBLEMS[settings.problem].title}: "
            f"{self.winner.title}. Evaluations a run: {settings.evaluations:,}. "
            f"Seeds: {settings.seeds}."
        )

    def table(self) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """The header and the rows."""
        return ("Contender", "IGD, median (range)", "Hypervolume, median (range)"), [
            (each.title, str(each.spread("igd")), str(each.spread("hypervolume")))
            for each in self.standings
        ]

    def document(self) -> dict[str, object]:
        standings = [
            {
                "contender": each.contender,
                "igd": each.spread("igd")._asdict(),
                "hypervolume": each.spread("hypervolume")._asdict(),
                "runs": [vars(outcome) for outcome in each.outcomes],
            }
            for each in self.standings
        ]
        evaluations = self.settings.evaluations
        return vars(self.settings) | {"evaluations": evaluations, "contenders": standings}


def compare(settings: LabSettings, progress: Progress = silent) -> Contest:
    """Run every contender with the seeds from 0 on."""
    problem, standings, done = PROBLEMS[settings.problem], [], 0
    front = problem.front()
    for contender in settings.contenders:
        outcomes = []
        for seed in range(settings.seeds):
            strategy = _strategy(contender, settings, seed)
            thetas: list[float] = []
            while strategy.asked < settings.evaluations:
                what = f"{title_of(contender)}, seed {seed}"
                progress(what, done + strategy.asked, settings.total)
                _generation(strategy, problem)
                thetas += strategy.notes().values()
            done += strategy.asked
            found = np.array([member.objectives for member in strategy.population]) * SHRINK
            found = found[moocore.is_nondominated(found)]
            outcomes.append(Outcome(seed, found.tolist(), *measures(found, front), thetas))
        standings.append(Standing(contender, outcomes))
    return Contest(settings, front.tolist(), standings)


def measures(points: Points, front: Points) -> tuple[float, float]:
    """IGD, and the share of the front's hypervolume, up to a tenth of its range past its worst."""
    corner = front.max(axis=0) + np.ptp(front, axis=0) / 10
    own, whole = (moocore.hypervolume(each, ref=corner) for each in (points, front))
    return float(moocore.igd(points, ref=front)), float(own / whole)


def _strategy(contender: str, settings: LabSettings, seed: int) -> Strategy:
    if contender == NSGA2:
        return Nsga2(size=settings.population, seed=seed, waits=True)
    theta = theta_of(contender)
    return Moead(size=settings.population, seed=seed, theta=theta, fading=settings.fading)


def _generation(strategy: Strategy, problem: LabProblem) -> None:
    cube, first = Cube(problem.variables), strategy.asked
    genomes = []
    while proposal := strategy.ask(cube):
        genomes.append(proposal.genome)
    points = (problem.evaluate(np.array(genomes)) / SHRINK).tolist()
    for ticket, (genome, point) in enumerate(zip(genomes, points, strict=True), first):
        strategy.tell(ticket, Member(number=ticket, genome=genome, objectives=point))
