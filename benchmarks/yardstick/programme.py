"""Which searches the yardstick runs, and the scores that `auto` is held to."""

from collections.abc import Sequence
from itertools import product
from math import inf
from typing import NamedTuple

from paretoscope.benchmarks.yardstick.ablations import ABLATIONS

RACED = ("blood", "derma", "pneumonia", "steel")
EQUAL_TERMS = ("ladder", "tpe", "nsga2", "random")
AUTO_MINUTES = (0.5, 1, 3)
TODAY_MINUTES, EQUAL_MINUTES = 10, 3
ABLATED = ("blood", "chase")
ABLATED_MINUTES = (
    *((name, 1) for name in ABLATIONS),
    *((name, 3) for name in ("without children", "without the finale")),
)
"""Those that are meant for longer searches are also taken out of a longer one."""

Seeds = Sequence[int]
Field = Sequence[tuple[str, float]]
"""Contestants and their minutes."""


class Entry(NamedTuple):
    case: str
    contestant: str
    """`auto`, with any options of `search` after it; `today`; `fine-tuned`; or one of
    `EQUAL_TERMS` or `ABLATIONS`."""
    minutes: float
    seed: int = 0

    def __str__(self) -> str:
        return f"{self.case} {self.contestant} {self.minutes:g} {self.seed}"


Heat = tuple[Entry, ...]
"""Searches that are compared with each other, and so must run on one kind of processor."""


class Target(NamedTuple):
    """For the test score of the model that is best on validation, within the costs."""

    entry: Entry
    metric: str
    score: float | None
    """None for that of a ResNet-18 that is fine-tuned for as long."""
    flops: float = inf
    params: float = inf


SCRATCH = "auto --pretrained none"
"""For the races: no opponent has pretrained weights."""
PRETRAINED = "auto --pretrained download"
SMALL = f"{SCRATCH} --metric auc --limit flops=9e6"
"""A hundredth of the FLOPs of MedMNIST's ResNet-18."""

TARGETS = (
    Target(Entry("blood", SCRATCH, 10), "accuracy", 0.966),
    Target(Entry("blood", SCRATCH, 10), "accuracy", 0.958, flops=2e6),
    Target(Entry("chase", "auto --limit params=250k", 15), "f1", 0.807, params=250e3),
    Target(Entry("steel", SCRATCH, 10), "iou", 0.70),
    Target(Entry("breast", SMALL, 5), "auc", 0.901, flops=9e6),
    Target(Entry("pneumonia", SMALL, 5), "auc", 0.944, flops=9e6),
    Target(Entry("photos", PRETRAINED, 5), "accuracy", None),
    Target(Entry("skin", PRETRAINED, 5), "accuracy", None),
)


TODAY = (("today", TODAY_MINUTES), (SCRATCH, AUTO_MINUTES[0]))
EQUALS = (
    *((name, EQUAL_MINUTES) for name in EQUAL_TERMS),
    *((SCRATCH, minutes) for minutes in AUTO_MINUTES),
)
RACES = {"today": TODAY, "equal terms": EQUALS}


def races(field: Field, seeds: Seeds) -> list[Heat]:
    pairs = product(seeds, RACED)
    return [tuple(Entry(case, *each, seed) for each in field) for seed, case in pairs]


def ablations(name: str, minutes: float, case: str, seeds: Seeds) -> list[Heat]:
    """The whole, then the ablated."""
    return [tuple(Entry(case, each, minutes, seed) for each in (SCRATCH, name)) for seed in seeds]


def scorings(target: Target, seeds: Seeds) -> list[Heat]:
    entry = target.entry
    names = (entry.contestant, *["fine-tuned"] * (target.score is None))
    return [tuple(entry._replace(contestant=each, seed=seed) for each in names) for seed in seeds]


def parts(seeds: Seeds) -> dict[str, list[Heat]]:
    """Every heat, by the table that it is for."""
    scores = (heat for target in TARGETS for heat in scorings(target, seeds))
    ablated = product(ABLATED_MINUTES, ABLATED)
    return {
        **{title: races(field, seeds) for title, field in RACES.items()},
        "scores": list(dict.fromkeys(scores)),
        "ablations": [heat for each, case in ablated for heat in ablations(*each, case, seeds)],
    }
