"""From a classifier's logits to calibrated probabilities, and from those to an answer."""

from math import ceil, exp, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import log_softmax, softmax

Numbers = NDArray[Any]

TEMPERATURES = (0.05, 20)


class Threshold(BaseModel, frozen=True):
    """From this probability on, one class is the answer. Below it, the likeliest other one is."""

    label: int
    value: float
    wanted: float
    """The sensitivity that it was set for."""


class Rule(NamedTuple):
    temperature: float = 1.0
    threshold: Threshold | None = None

    def probabilities(self, logits: Numbers) -> Numbers:
        return np.asarray(softmax(logits.astype(np.float64) / self.temperature, axis=1))

    def answers(self, probabilities: Numbers) -> NDArray[np.int64]:
        if threshold := self.threshold:
            reached = probabilities[:, threshold.label] >= threshold.value
            probabilities = probabilities.copy()
            probabilities[:, threshold.label] = np.where(reached, np.inf, -np.inf)
        return np.asarray(probabilities.argmax(1))


def temperature_for(logits: Numbers, truth: NDArray[np.int64]) -> float:
    """The divisor of the logits under which the labels are likeliest.

    As in Platt's scaling, the labels are doubted by one in n + 2. Else a few images that are all
    answered rightly would make every answer certain.
    """
    from scipy.optimize import minimize_scalar

    count, classes = logits.shape
    doubt = 1 / (count + 2)
    targets = np.full(logits.shape, doubt / (classes - 1))
    targets[np.arange(count), truth] = 1 - doubt

    def loss(power: float) -> float:
        return float(-(targets * log_softmax(logits.astype(np.float64) / exp(power), 1)).sum())

    return exp(minimize_scalar(loss, bounds=tuple(map(log, TEMPERATURES)), method="bounded").x)


def threshold_for(
    probabilities: Numbers, truth: NDArray[np.int64], label: int, wanted: float
) -> Threshold:
    """With the fewest false alarms that find the wanted share, and as many cases as those allow.

    It lies midway between two images' probabilities, so that no rounding moves one across.
    """
    cases, others = (probabilities[which, label] for which in (truth == label, truth != label))
    needed = np.sort(cases)[-ceil(round(wanted * len(cases), 9))]
    cleared = others[others < needed].max(initial=0)
    lowest = cases[(cases > cleared) | (cases == needed)].min()
    return Threshold(label=label, value=(cleared + lowest) / 2, wanted=wanted)
