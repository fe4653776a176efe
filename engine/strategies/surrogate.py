"""Foretells the error of a design after so much training, from the trials so far.

Each family of designs follows a scaling law: a floor, a part that falls with the FLOPs, and two
that fall with the steps, one slowly and one fast. A Gaussian process over the designs' traits takes
up what the law leaves, in the logarithm of the error.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

POWERS = np.array([(0, 0), (-0.35, 0), (0, -0.4), (0, -1)])
"""Of the FLOPs and of the steps, in each part."""
PRIOR = np.array([0.45, 0.3, 0.15, 0.1])
"""The parts' shares of the error, for a typical trial, before the trials say otherwise."""
PRIOR_SPREAD = np.array([0.4, 0.15, 0.1, 0.1])
LEAST = 0.2
"""Of its prior share, for each part: noise must not prove that size or training is of no use."""
SPREAD = 0.1
"""By how much designs of one cost differ."""
LUCK = 0.04
"""By how much two trainings of one design differ, however many the validation images."""
SETTLED = 10
"""Steps. A score after so few is all luck, and after ten times as many a tenth of it is."""
ODD, ODDEST = 0.05, 3
"""What a design's error is expected to grow by for each unit of its oddness, up to so many. Most
children of a well-proportioned design are worse than it is, for their cost."""


class Attempt(NamedTuple):
    """A design, and all the training that its weights have had."""

    flops: float
    steps: float
    traits: tuple[float, ...]
    """Designs whose traits are less than 1 apart do about equally well for their cost."""
    oddness: float = 0.0
    """How far its traits are from those of the nearest rung."""


class Surrogate:
    """For one family."""

    def __init__(self, tried: Sequence[Attempt], errors: Sequence[float], cases: float) -> None:
        """`cases` is the number of independent answers that each error was counted from."""
        self.tried = tried
        known = np.array(errors) + 0.5 / cases  # no count can show that an error is 0
        # Models go wrong on much the same images, so they differ by half the binomial variance.
        noise = 0.5 * (1 - known).clip(0.1) / (known * cases) + LUCK**2
        noise += (SETTLED / np.array([each.steps for each in tried])) ** 2
        self.typical = np.exp(np.log([each[:2] for each in tried]).mean(axis=0))
        level = np.exp(np.log(known).mean())
        parts, fitted = self._parts(tried), known
        for _ in range(2):  # weighing by the first fit, a lucky error pulls no harder than others
            weighted = parts * (level / fitted**2 / (noise + SPREAD**2))[:, None]
            normal = level * weighted.T @ parts + np.diag(PRIOR_SPREAD**-2)
            shares = np.linalg.solve(normal, weighted.T @ known + PRIOR / PRIOR_SPREAD**2)
            self.law = level * np.maximum(shares, LEAST * PRIOR)
            fitted = parts @ self.law
        self.inverse = np.linalg.inv(self._covariance(tried) + np.diag(noise))
        self.pull = self.inverse @ np.log(known / fitted)

    def _parts(self, attempts: Sequence[Attempt]) -> Floats:
        relative = np.array([each[:2] for each in attempts]) / self.typical
        handicaps = [[ODD * min(each.oddness, ODDEST)] for each in attempts]
        return np.asarray(np.exp(np.log(relative) @ POWERS.T + handicaps))

    def _covariance(self, attempts: Sequence[Attempt]) -> Floats:
        """With the trials so far. Much longer training makes a design a little unlike itself."""
        new, old = (
            np.array([(*each.traits, np.log(each.steps) / 3) for each in some])
            for some in (attempts, self.tried)
        )
        distances = ((new[:, None] - old) ** 2).sum(axis=2)
        return np.asarray(SPREAD**2 * (1 + np.exp(-distances / 2)))

    def foretell(self, attempts: Sequence[Attempt]) -> tuple[Floats, Floats]:
        """The mean and the deviation of each one's log error, without the luck of its score."""
        covariance = self._covariance(attempts)
        mean = np.log(self._parts(attempts) @ self.law) + covariance @ self.pull
        variance = 2 * SPREAD**2 - ((covariance @ self.inverse) * covariance).sum(axis=1)
        return mean, np.sqrt(variance.clip(1e-6))
