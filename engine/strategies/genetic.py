"""The genetic algorithm of GA-CNN: four selection rules, and a mutation rate that adapts."""

from collections.abc import Callable
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paretoscope.engine.strategies.batched import Batched, fitting, loss
from paretoscope.engine.strategies.protocol import Genome, Member, Problem

CROSSOVER = 0.9
LAYER_MUTATION = 0.5
RATE_AT_MEAN, RATE_AT_BEST = 0.8, 0.1
"""Of parameter mutation."""

Fitness = NDArray[np.float64]
Places = NDArray[np.int64]


@runtime_checkable
class Mutable(Protocol):
    """What the genetic algorithm needs of its space."""

    def mutate_layers(self, genome: Genome, rng: Generator) -> Genome: ...

    def mutate_parameters(self, genome: Genome, rng: Generator) -> Genome: ...


def tournament(fitness: Fitness, count: int, rng: Generator) -> Places:
    first, second = rng.integers(len(fitness), size=(2, count))
    return np.asarray(np.where(fitness[first] >= fitness[second], first, second))


def expected_value(fitness: Fitness, count: int, rng: Generator) -> Places:
    """Each gets the whole part of its share in copies. The fractions are its lots for the rest."""
    fractions, wholes = np.modf(count * fitness / fitness.sum())
    sure = np.repeat(np.arange(len(fitness)), wholes.astype(int))
    left = count - len(sure)
    if not left:
        return sure
    lucky = rng.choice(len(fitness), left, replace=False, p=fractions / fractions.sum())
    return np.concatenate([sure, lucky])


def proportional(fitness: Fitness, count: int, rng: Generator) -> Places:
    return rng.choice(len(fitness), count, p=fitness / fitness.sum())


def elitist(fitness: Fitness, count: int, rng: Generator) -> Places:
    """The better half, in turn."""
    return np.resize(np.argsort(-fitness, kind="stable")[: (len(fitness) + 1) // 2], count)


RULES: tuple[Callable[[Fitness, int, Generator], Places], ...] = (
    tournament,
    expected_value,
    proportional,
    elitist,
)


def mutation_rate(own: float, fitness: Fitness) -> float:
    """Falls linearly from the mean fitness to the best. Where all are alike, it stays high."""
    mean, best = fitness.mean(), fitness.max()
    if np.isclose(mean, best):
        return RATE_AT_MEAN
    return float(np.interp(own, (mean, best), (RATE_AT_MEAN, RATE_AT_BEST)))


class Genetic(Batched):
    """One objective, whose inverse is the fitness. Children replace their parents'
    generation, but the best found is never lost."""

    def notes(self) -> dict[str, float]:
        fitness = self._fitness()
        if not len(fitness):
            return {}
        return {"best_fitness": float(fitness.max()), "mean_fitness": float(fitness.mean())}

    def _fitness(self) -> Fitness:
        return 1 / np.maximum([loss(member) for member in self.slots if member], 1e-9)

    def breed(self, problem: Problem, rng: Generator) -> list[Genome]:
        genomes, fitness = [member.genome for member in self.slots if member], self._fitness()
        rule = RULES[rng.integers(len(RULES))]
        chosen = rng.permutation(rule(fitness, self.size, rng))
        children = []
        for own, mate in zip(chosen, np.roll(chosen, 1), strict=True):
            rate = mutation_rate(fitness[own], fitness)
            draw = partial(_child, problem, genomes[own], genomes[mate], rate, rng)
            children.append(fitting(problem, draw, genomes[own]))
        return children

    def absorb(self, results: list[Member | None]) -> None:
        best = min(self.slots, key=loss)
        self.slots = [new or old for new, old in zip(results, self.slots, strict=True)]
        losses = [loss(member) for member in self.slots]
        if loss(best) < min(losses):
            self.slots[losses.index(max(losses))] = best


def _child(problem: Problem, own: Genome, mate: Genome, rate: float, rng: Generator) -> Genome:
    space = problem.space
    if not isinstance(space, Mutable):
        raise TypeError("The genetic algorithm needs a space with layer and parameter mutations.")
    child = problem.cross(own, mate, rng) if rng.random() < CROSSOVER else own
    if rng.random() < LAYER_MUTATION:
        child = space.mutate_layers(child, rng)
    return space.mutate_parameters(child, rng) if rng.random() < rate else child
