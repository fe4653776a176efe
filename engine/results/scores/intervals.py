"""95% intervals that hold for few images, and for images that come in groups.

Whole groups are left out in turn (the jackknife). The spread that this shows gives the number of
independent cases that a score is worth, and the interval is the exact binomial one for so many, as
Korn and Graubard propose. A percentile bootstrap is far too narrow on a handful of micrographs.
"""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import betaincinv, ndtri, stdtrit

MOST_BLOCKS = 200
TAIL = 0.025

Numbers = NDArray[Any]


class Estimate(BaseModel):
    """A score from 0 to 1."""

    value: float
    interval: tuple[float, float] | None = None
    """None where all its images are of one group, and say nothing of the spread."""

    @property
    def span(self) -> str:
        return "{:.1%} to {:.1%}".format(*self.interval) if self.interval else "unknown"

    def __str__(self) -> str:
        return f"{self.value:.1%}" + (f" ({self.span})" if self.interval else "")


def exact(share: float, cases: float) -> Estimate:
    """Clopper and Pearson's interval."""
    hits, misses = share * cases, (1 - share) * cases
    low = betaincinv(hits, misses + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1
    return Estimate(value=share, interval=(low, high))


def blocks_of(groups: Numbers) -> NDArray[np.int64]:
    """A number from 0 for each image. Very many groups are dealt into fewer blocks, by lot."""
    names, group_of = np.unique(groups, return_inverse=True)
    return np.random.default_rng(0).permutation(len(names))[group_of] % MOST_BLOCKS


def margin(replicates: Numbers) -> float:
    """Half the width of Student's interval, from a score without each block in turn."""
    count = len(replicates)
    if count < 2:
        return inf
    return float(stdtrit(count - 1, 1 - TAIL) * np.sqrt((count - 1) * replicates.var()))


def resampled(value: float, replicates: Numbers, most: float = inf) -> Estimate:
    """`most` is what the score would be worth if all its cases were independent."""
    if len(replicates) < 2:
        return Estimate(value=value)
    half = margin(replicates)
    # Where the blocks all agree, as ten right answers of ten do, each counts as one case.
    cases = float(len(replicates))
    if half > 1e-12 and 0 < value < 1:
        cases = value * (1 - value) * (ndtri(1 - TAIL) / half) ** 2
    return exact(value, min(cases, most))


def rate(above: Numbers, below: Numbers, images: bool, grouped: bool) -> Estimate | None:
    """The ratio of two counts that are given by block. They count `images`, or else pixels."""
    top, bottom = above.sum(), below.sum()
    if not bottom:
        return None
    if images and not grouped:
        return exact(top / bottom, bottom)
    above, below = above[below > 0], below[below > 0]
    replicates = (top - above) / (bottom - below).clip(1)
    return resampled(top / bottom, replicates, bottom if images else inf)
