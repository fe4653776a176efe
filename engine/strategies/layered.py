"""Genomes that are a varying number of layers, each the same few real numbers."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.strategies.batched import fitting
from paretoscope.engine.strategies.protocol import Genome, Problem

Layers = NDArray[np.float64]
"""A row a layer."""


@runtime_checkable
class Bounded(Protocol):
    """What teaching–learning and the swarm need of their space: the bounds of one layer."""

    @property
    def low(self) -> tuple[float, ...]: ...

    @property
    def high(self) -> tuple[float, ...]: ...


def _bounds(problem: Problem) -> Bounded:
    space = problem.space
    if not isinstance(space, Bounded):
        raise TypeError("This strategy needs a space of layers with `low` and `high` bounds.")
    return space


def layers_of(problem: Problem, genome: Sequence[float]) -> Layers:
    return np.array(genome, dtype=float).reshape(-1, len(_bounds(problem).low))


def moved(problem: Problem, genome: Genome, move: Callable[[], Layers]) -> Genome:
    """Where `move` leads, clipped to the bounds; `genome` if that keeps breaking the limits."""
    space = _bounds(problem)
    return fitting(
        problem, lambda: tuple(move().clip(space.low, space.high).ravel().tolist()), genome
    )
