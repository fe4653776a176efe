"""The arithmetic behind the benchmark's table."""

import ast
from importlib import import_module
from math import inf
from operator import attrgetter

import pytest

from paretoscope.benchmarks.yardstick.ablations import ABLATIONS
from paretoscope.benchmarks.yardstick.fronts import Found
from paretoscope.benchmarks.yardstick.programme import Entry
from paretoscope.benchmarks.yardstick.tables import curve, time_to


def test_a_front_is_chosen_on_validation_and_scored_on_test():
    found = [
        Found(1, 0.10, 10**6, test={"accuracy": 0.9}),
        Found(2, 0.20, 10**7, test={"accuracy": 1.0}),
        Found(3, 0.05, 10**6, test={"accuracy": 0.85}),
        Found(4, 0.30, 10, test={"accuracy": 0.9}),
    ]
    entry = Entry("blood", "today", 10)
    times, volumes = zip(*curve({entry: found}, entry), strict=True)
    assert (times, volumes) == ((1, 2, 3, 4), pytest.approx((0.25, 0.25, 0.125, 0.5)))


def test_a_goal_counts_as_reached_only_from_when_it_is_held():
    lucky, steady = [(1, 0.6), (2, 0.4)], [(1, 0.6), (2, 0.4), (3, 0.5), (4, 0.7)]
    assert (time_to(0.5, [lucky, steady]), time_to(0.8, [lucky, steady])) == (3, inf)


@pytest.mark.parametrize(
    ("file", "lines"), [each for changes in ABLATIONS.values() for each in changes.items()]
)
def test_an_ablation_replaces_something_that_is_there(file, lines):
    module = import_module(f"paretoscope.engine.{file.removesuffix('.py').replace('/', '.')}")
    (replaced,) = ast.parse(lines).body[-1].targets
    assert attrgetter(ast.unparse(replaced))(module)
