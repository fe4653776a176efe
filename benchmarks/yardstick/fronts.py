"""What a search found and when, and the hypervolume that follows."""

from collections.abc import Sequence
from typing import NamedTuple

import moocore
import numpy as np

from paretoscope.benchmarks.yardstick.cases import Case


class Found(NamedTuple):
    seconds: float
    """From the start of the process."""
    error: float
    """On validation."""
    flops: int
    params: int = 0
    test: dict[str, float] = {}


def front(found: Sequence[Found], seconds: float = np.inf) -> list[Found]:
    """By validation error and FLOPs, of what was there by then."""
    there = [each for each in found if each.seconds <= seconds]
    if not there:
        return []
    kept = moocore.is_nondominated([(each.error, each.flops) for each in there])
    return [each for each, keep in zip(there, kept, strict=True) if keep]


def ever_on_front(found: Sequence[Found]) -> list[bool]:
    """Only these need a test score."""
    return [each in front(found, each.seconds) for each in found]


def volume(case: Case, models: Sequence[Found], on_test: bool = True) -> float:
    """The share of the case's box that the models dominate."""
    if not models:
        return 0.0
    errors = [1 - each.test[case.metric] if on_test else each.error for each in models]
    points = np.column_stack([errors, np.log10([each.flops for each in models])])
    low, high = np.column_stack([case.errors, np.log10(case.flops)])
    return float(moocore.hypervolume(((points - low) / (high - low)).clip(0, 1), ref=[1, 1]))
