"""Which searches the yardstick runs, and the scores that `auto` is held to."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from paretoscope.benchmarks.yardstick.ablations import ABLATIONS

RACED = ("blood", "derma", "pneumonia", "steel")
EQUAL_TERMS = ("ladder", "tpe", "nsga2", "random")
AUTO_MINUTES = (0.5, 1, 3)
TODAY_MINUTES, EQUAL_MINUTES = 10, 3
ABLATED = ("blood", "chase")
ABLATED_MINUTES = {1: (*ABLATIONS,), 3: ("without children", "without the finale")}
"""Those that are meant for longer searches are also taken out of a longer one."""


class Entry(NamedTuple):
    case: str
    contestant: str
    """`auto`, with any options of `search` after it; `today`; `fine-tuned`; or one of
    `EQUAL_TERMS` or `ABLATIONS`."""
    minutes: float
    seed: int = 0

    def __str__(self) -> str:
        return f"{self.case} {self.contestant} {self.minutes:g} {self.seed}"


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


def ablations() -> Iterator[tuple[str, float]]:
    """Contestants and minutes, each group led by the whole."""
    for minutes, names in ABLATED_MINUTES.items():
        yield from ((name, minutes) for name in (SCRATCH, *names))


def entries(seed: int) -> Iterator[Entry]:
    for case in RACED:
        yield Entry(case, "today", TODAY_MINUTES, seed)
        yield from (Entry(case, name, EQUAL_MINUTES, seed) for name in EQUAL_TERMS)
        yield from (Entry(case, SCRATCH, minutes, seed) for minutes in AUTO_MINUTES)
    for name, minutes in ablations():
        yield from (Entry(case, name, minutes, seed) for case in ABLATED)
    for target in TARGETS:
        yield target.entry._replace(seed=seed)
        if target.score is None:
            yield target.entry._replace(contestant="fine-tuned", seed=seed)
