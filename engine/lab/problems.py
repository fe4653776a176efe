"""The two test problems of the AdaMo-ECNAS paper. Both have three objectives, all minimised."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""A row a point."""


@dataclass(frozen=True)
class LabProblem:
    title: str
    summary: str
    variables: int
    """Each from 0 to 1."""
    evaluate: Callable[[Points], Points]
    front: Callable[[], Points]
    """Evenly spread points of the true front."""


def _dtlz1(x: Points) -> Points:
    from pymoo.problems.many.dtlz import DTLZ1

    return np.asarray(DTLZ1(n_var=x.shape[1]).evaluate(x))


def _dtlz1_front() -> Points:
    from pymoo.problems.many.dtlz import DTLZ1
    from pymoo.util.reference_direction import das_dennis

    return np.asarray(DTLZ1().pareto_front(das_dennis(50, 3)))


def _imop5(x: Points) -> Points:
    y1, y2 = x[:, 0:5:2].mean(axis=1) ** 0.05, x[:, 1:5:2].mean(axis=1) ** 10
    distance = ((x[:, 5:] - 0.5) ** 2).sum(axis=1, keepdims=True)
    return np.asarray(_on_disc(np.ceil(8 * y1), y2 * np.exp(16j * np.pi * y1)) + distance)


def _imop5_front() -> Points:
    side = np.linspace(-1, 1, 17)
    square = (side[:, None] + 1j * side).ravel()
    return np.vstack(
        [_on_disc(np.array(disc, np.float64), square[abs(square) <= 1]) for disc in range(8)]
    )


def _on_disc(disc: Points, place: NDArray[np.complex128]) -> Points:
    """h₁ and h₂ are the real and the imaginary part. `place` lies in the unit circle."""
    h = 0.4 * np.exp(1j * np.pi * disc / 4) + 0.1 * place
    return np.column_stack([h.real, h.imag, 0.5 - h.real - h.imag])


PROBLEMS = {
    "dtlz1": LabProblem(
        "DTLZ1", "A flat triangle, behind many false fronts.", 7, _dtlz1, _dtlz1_front
    ),
    "imop5": LabProblem(
        "IMOP5", "Eight separate discs, most of them hard to reach.", 10, _imop5, _imop5_front
    ),
}
