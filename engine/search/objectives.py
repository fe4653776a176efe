"""The things that a search makes small, and how to say them in plain words."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from paretoscope.engine.errors import UserError


class Objective(NamedTuple):
    title: str
    help: str
    is_cost: bool
    """Costs span orders of magnitude, so they are compared on a log scale."""
    unit: str = ""


OBJECTIVES = {
    "error": Objective("Error", "One minus the score on the validation images.", False),
    "flops": Objective(
        "Computation", "FLOPs: arithmetic operations for one image.", True, unit="FLOPs"
    ),
    "params": Objective(
        "Size", "Parameters: the numbers a model holds, four bytes each.", True, unit="parameters"
    ),
    "latency": Objective(
        "Time", "Latency: milliseconds for one image, on one core.", True, unit="ms"
    ),
    "missed": Objective("Missed cases", "One minus the sensitivity for one class.", False),
    "potential": Objective(
        "Spent potential", "The share of its training that came after its best score.", False
    ),
}

FIGURES = OBJECTIVES | {
    "bytes": Objective("File size", "Of the exported model.", True, unit="B"),
}
"""What a pick can be limited by."""
OF_EXPORTS = ("latency", "bytes")
"""The limits that a pick holds against the exported model."""

METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "iou": "IoU",
    "auc": "AUC",
}

_FACTORS = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


def scaled(name: str, value: float) -> float:
    """The value on the scale on which models are compared."""
    return math.log10(value) if FIGURES[name].is_cost else value


def in_words(name: str, value: float, brief: bool = False) -> str:
    """Such as `4.2%`, `1.87 MFLOPs` or `12.3 k parameters`; if `brief`, `1.87 M` or `12.3 k`."""
    objective = FIGURES[name]
    if not objective.is_cost:
        return f"{value:.1%}"
    value, prefix = float(f"{value:.3g}"), ""
    for larger in "" if name == "latency" else "kMGT":
        if value >= 1000:
            value, prefix = value / 1000, larger
    if brief and name != "latency":
        return f"{value:g} {prefix}".strip()
    gap = " " if prefix and name == "params" else ""
    return f"{value:g} {prefix}{gap}{objective.unit}"


def time_in_words(seconds: float) -> str:
    """To two figures at most, such as `40 seconds` or `3.5 hours`."""
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,g} {unit}"
    return f"{max(2, round(seconds))} seconds"


def excess(values: Mapping[str, float], limits: Mapping[str, float]) -> float:
    """How far the values are past the limits, in all; 0 within them."""
    return sum(
        max(0, round(scaled(name, values[name]) - scaled(name, limit), 12))  # 1 - 0.95 > 0.05
        for name, limit in limits.items()
        if name in values
    )


def read_number(text: str) -> float:
    """Such as `5e6`, `5M`, `50k` or `5%`. NaN for anything else."""
    match = re.fullmatch(r"\s*([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)\s*([%kKMG]?)\s*", text)
    if not match:
        return math.nan
    return float(match[1]) / 100 if match[2] == "%" else float(match[1]) * _FACTORS[match[2]]


def read_limit(name: str, text: str) -> float:
    """A number, with or without its unit."""
    if name not in FIGURES:
        raise UserError(f"There is no objective {name!r}. Choose from {', '.join(FIGURES)}.")
    is_cost, value = FIGURES[name].is_cost, read_number(text.removesuffix(FIGURES[name].unit))
    if not (0 < value < math.inf and "%" not in text if is_cost else 0 <= value <= 1):
        way = "above 0, such as 20, 50k or 5e6" if is_cost else "from 0 to 1, such as 0.05 or 5%"
        raise UserError(f"The limit on {name} is {text!r}. Give a number {way}.")
    return value


def read_limits(texts: Iterable[str]) -> dict[str, float]:
    """From texts such as `flops=5e6`. Of two limits on one objective the tighter holds."""
    limits: dict[str, float] = {}
    for text in texts:
        name, equals, number = (part.strip() for part in text.partition("="))
        if not equals:
            raise UserError(f"Cannot read the limit {text!r}. Write it like flops=5e6.")
        limits[name] = min(read_limit(name, number), limits.get(name, math.inf))
    return limits
