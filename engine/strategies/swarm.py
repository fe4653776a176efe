"""Particle swarm optimisation over genomes of different lengths, with FCAE's constants."""

from functools import partial

import numpy as np
from numpy.random import Generator

from paretoscope.engine.strategies.batched import Batched, loss, newcomer
from paretoscope.engine.strategies.layered import Layers, layers_of, moved
from paretoscope.engine.strategies.protocol import Genome, Member, Problem

INERTIA = 0.72984
PULL = 1.193
"""c₁ and c₂ alike."""


class Swarm(Batched):
    """One objective. Slot i holds the best that particle i has found. A particle starts at
    rest, and never changes its number of layers."""

    flights: dict[int, tuple[Genome, Genome]] = {}
    """By slot, for each particle that has moved: where it was, and where it is."""

    def breed(self, problem: Problem, rng: Generator) -> list[Genome]:
        leader = min(self.population, key=loss).genome
        batch = []
        for i, best in enumerate(self.slots):
            if best is None:
                batch.append(newcomer(problem, self.population, rng))
                continue
            before, now = self._flight(i, best)
            was, at, own, lead = (layers_of(problem, x) for x in (before, now, best.genome, leader))
            batch.append(moved(problem, now, partial(flown, at, at - was, own, lead, rng)))
        return batch

    def absorb(self, results: list[Member | None]) -> None:
        for i, best in enumerate(self.slots):
            if best:
                self.flights[i] = (self._flight(i, best)[1], self.batch[i])
            self.slots[i] = min(best, results[i], key=loss)

    def _flight(self, slot: int, best: Member) -> tuple[Genome, Genome]:
        return self.flights.get(slot, (best.genome, best.genome))


def flown(at: Layers, velocity: Layers, own: Layers, leader: Layers, rng: Generator) -> Layers:
    """x + w·v + c₁r₁(own best − x) + c₂r₂(leader − x). A layer that the leader lacks goes without
    the last term."""
    r1, r2 = rng.random((2, *at.shape))
    new = at + INERTIA * velocity + PULL * r1 * (own - at)
    n = min(len(at), len(leader))
    new[:n] += PULL * r2[:n] * (leader[:n] - at[:n])
    return np.asarray(new)
