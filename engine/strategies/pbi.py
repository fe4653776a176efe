"""Penalty-based boundary intersection, and AdaMo's adaptive penalty θ."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.strategies.protocol import Member

Theta = Literal["printed", "mean"] | float
"""The paper's formula, which grows with the population; that divided by its size; or fixed."""

PENALTY = 100
"""A member that breaks a limit has at least this in every objective."""


def handicap(member: Member | None) -> float:
    """0 within the limits, more the further past them, and infinite for a failure."""
    if member is None:
        return np.inf
    least = min(member.objectives)
    return least if least >= PENALTY else 0


def sound_points(members: Iterable[Member | None], objectives: int) -> NDArray[np.float64]:
    """A row for each member within the limits. The others would flatten the scale."""
    rows = [member.objectives for member in members if member and not handicap(member)]
    return np.array(rows).reshape(len(rows), objectives)


def inverse_range(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The factor that scales each objective to a range of 1; 0 for one that has no range."""
    spread = np.ptp(points, axis=0)
    return np.asarray(1 / np.where(spread > 1e-12, spread, np.inf))


def unit(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each objective from 0 at its best to 1 at its worst."""
    return np.asarray((points - points.min(axis=0)) * inverse_range(points))


def pbi(
    offsets: NDArray[np.float64], weights: NDArray[np.float64], theta: float
) -> NDArray[np.float64]:
    """d₁ + θ·d₂ for offsets F − z*. The last axis is the objectives, and the others broadcast."""
    line = weights / np.sqrt((weights * weights).sum(axis=-1, keepdims=True))
    along = (offsets * line).sum(axis=-1)
    aside = offsets - along[..., None] * line
    return np.asarray(along + theta * np.sqrt((aside * aside).sum(axis=-1)))


def theta_for(points: NDArray[np.float64], weights: NDArray[np.float64], rule: Theta) -> float:
    """(1/N) Σᵢ Σⱼ λʲ·Fⁱ / ‖Fⁱ‖ over scaled points, without those at the origin; 0 if all are."""
    if not isinstance(rule, str):
        return rule
    lengths = np.linalg.norm(points, axis=1)
    away = lengths > 0
    if not away.any():
        return 0.0
    printed = float((points[away] @ weights.sum(axis=0) / lengths[away]).mean())
    return printed if rule == "printed" else printed / len(weights)
