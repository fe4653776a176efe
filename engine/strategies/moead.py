"""MOEA/D with PBI and an adaptive penalty, as in AdaMo-ECNAS."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paretoscope.engine.strategies.batched import REDRAWS, Batched, siblings
from paretoscope.engine.strategies.directions import directions, neighbourhoods
from paretoscope.engine.strategies.pbi import (
    Theta,
    handicap,
    inverse_range,
    pbi,
    sound_points,
    theta_for,
    unit,
)
from paretoscope.engine.strategies.protocol import Genome, Member, Problem


class Moead(Batched):
    """Slot i holds the best member for direction i, and has two children a generation."""

    theta: Theta = "printed"
    fading: bool = True
    """Whether a child of generation g is mutated with probability 1/g, or always."""
    used_theta: float | None = None

    def trials_in(self, generation: int) -> int:
        return 2 * self.size if generation else self.size

    def notes(self) -> dict[str, float]:
        return {} if self.used_theta is None else {"theta": self.used_theta}

    def breed(self, problem: Problem, rng: Generator) -> list[Genome]:
        everyone = [member.genome for member in self.slots if member]
        rate = 1 / self.generation if self.fading else 1
        children = []
        for near in neighbourhoods(self.size, len(self.population[0].objectives)):
            parents = [member.genome for j in near if (member := self.slots[j])]
            children += _children(problem, parents if len(parents) > 1 else everyone, rate, rng)
        return children

    def absorb(self, results: list[Member | None]) -> None:
        self.used_theta = None
        known = next(filter(None, self.slots + results), None)
        if known is None:
            return
        objectives = len(known.objectives)
        weights = directions(self.size, objectives)
        points = sound_points(self.slots, objectives)
        with_children = sound_points(self.slots + results, objectives)
        if not len(with_children):  # handicaps alone will decide
            with_children = np.zeros((1, objectives))
        if not len(points):
            points = with_children
        self.used_theta = theta = theta_for(unit(points), weights, self.theta)
        # A population of copies has no range, and no child could ever be told apart from it.
        scale = inverse_range(points)
        scale = np.where(scale > 0, scale, inverse_range(with_children))
        ideal = points.min(axis=0)
        for i, near in enumerate(neighbourhoods(self.size, objectives)):
            first, second = results[2 * i : 2 * i + 2]
            for each in (first, second):
                if each and not handicap(each):
                    ideal = np.minimum(ideal, each.objectives)
            if child := first if _dominates(first, second) else second:
                self._replace(child, near, weights[near], ideal, scale, theta)

    def _replace(
        self,
        child: Member,
        near: list[int],
        weights: NDArray[np.float64],
        ideal: NDArray[np.float64],
        scale: NDArray[np.float64],
        theta: float,
    ) -> None:
        holders = [self.slots[j] for j in near]
        points = [[child.objectives] * len(near), [(each or child).objectives for each in holders]]
        new, old = pbi((np.array(points) - ideal) * scale, weights, theta).tolist()
        own = handicap(child)
        for k, holder in enumerate(holders):
            if (own, new[k]) < (handicap(holder), old[k]):
                self.slots[near[k]] = child


def _children(problem: Problem, parents: list[Genome], rate: float, rng: Generator) -> list[Genome]:
    """Two of them. A parent stands in for one that will not keep within the limits."""
    children: list[Genome] = []
    for _ in range(REDRAWS):
        order = rng.permutation(len(parents))
        first, second = parents[order[0]], parents[order[-1]]
        for crossed in siblings(problem, first, second, rng):
            child = problem.mutate(crossed, rng) if rng.random() < rate else crossed
            if problem.fits(child):
                children.append(child)
        if len(children) >= 2:
            break
    return [*children, first, second][:2]


def _dominates(first: Member | None, second: Member | None) -> bool:
    if first is None or second is None:
        return second is None
    pairs = zip(first.objectives, second.objectives, strict=True)
    return first.objectives != second.objectives and all(own <= other for own, other in pairs)


def best_by_pbi(members: Sequence[Member], theta: Theta) -> Member:
    """The paper's own pick, under equal weights. An adaptive θ is that of these members."""
    sound = [member for member in members if not handicap(member)]
    if not sound:
        return min(members, key=handicap)
    points = unit(np.array([member.objectives for member in sound]))
    # θ depends only on the sum of the directions, which for evenly spread ones is this sum.
    equal = np.full(points.shape, 1 / points.shape[1])
    return sound[pbi(points, equal, theta_for(points, equal, theta)).argmin()]
