"""Learning curves, and what follows from them. Free of torch."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

POINTS = 20
"""Of a training that does not validate as it goes."""


class Point(BaseModel):
    steps: int
    seconds: float
    loss: float | None = None
    """In training, the mean since the last point. None where it diverged."""
    score: float | None = None
    """The run's metric on the validation images, if they were looked at."""
    validation_loss: float | None = None
    probabilities: list[list[float]] | None = None
    """A supernet's: a row for each edge, a column for each operation."""


class Curve(NamedTuple):
    label: str
    points: Sequence[Point]


def best_place(curve: Sequence[Point]) -> int:
    """Of the first point with the highest score."""
    return max(range(len(curve)), key=lambda place: curve[place].score or 0)


def potential(curve: Sequence[Point]) -> float:
    """(E − e_max)/E, of a curve with a check an epoch: 0 if it was improving to the end."""
    return 1 - (best_place(curve) + 1) / len(curve)


def late_score(curve: Sequence[Point]) -> float:
    """The mean score of the last quarter of the checks."""
    scores = [point.score for point in curve if point.score is not None]
    return fmean(scores[-max(1, len(scores) // 4) :])
