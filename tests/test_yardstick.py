"""The arithmetic behind the benchmark's table."""

import ast
from importlib import import_module
from math import inf
from operator import attrgetter

import pytest

from paretoscope.benchmarks.yardstick.ablations import ABLATIONS
from paretoscope.benchmarks.yardstick.fronts import Found
from paretoscope.benchmarks.yardstick.programme import SCRATCH, TODAY, Entry, races
from paretoscope.benchmarks.yardstick.record import Record
from paretoscope.benchmarks.yardstick.tables import curve, everything, time_to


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


def one_model(seconds, accuracy):
    return [Found(seconds, 0.1, 10**4, test={"accuracy": accuracy})]


def test_no_heat_is_shared_between_processors(tmp_path):
    record, heat = Record(tmp_path), races(TODAY, [0])[0]
    theirs, ours = heat
    record.keep("slow", theirs, one_model(500, 0.9))
    record.keep("fast", ours, one_model(6, 0.9))
    assert record.results([heat]) == {}
    assert [record.left(each, heat) for each in ("slow", "new")] == [[ours], [theirs, ours]]

    record.keep("slow", ours, one_model(12, 0.9))
    assert record.results([heat])[ours] == one_model(12, 0.9)
    assert record.left("fast", heat) == []


def test_contestants_are_compared_over_the_same_seeds(tmp_path):
    record = Record(tmp_path)
    for seed, (theirs, ours) in enumerate([(0.85, 0.9), (0.87, 0.92), (None, 1.0)]):
        record.keep("one", Entry("blood", SCRATCH, 0.5, seed), one_model(12 + 6 * seed, ours))
        if theirs:
            record.keep("one", Entry("blood", "today", 10, seed), one_model(500, theirs))
    tables = everything(record, range(3))
    assert "| today, 10 min | 0.300 (0.250, 0.350) |" in tables
    assert "| auto, 0.5 min | 0.550 (0.500, 0.600) |" in tables
    assert "median 0.030, worst 0.030 | 0.030 |" in tables
    assert "| today | one: 2; to run: 10 |" in tables


def test_an_ablation_is_set_against_the_whole_search_of_its_seed(tmp_path):
    record, name = Record(tmp_path), "without children"
    for seed, (whole, without) in enumerate([(0.9, 0.88), (1.0, None), (0.85, 0.86)]):
        record.keep("one", Entry("blood", SCRATCH, 1, seed), one_model(9, whole))
        if without:
            record.keep("one", Entry("blood", name, 1, seed), one_model(9, without))
    assert f"| {name} | 1 | -0.100, +0.050 |  |" in everything(record, range(3))


@pytest.mark.parametrize(
    ("file", "lines"), [each for changes in ABLATIONS.values() for each in changes.items()]
)
def test_an_ablation_replaces_something_that_is_there(file, lines):
    module = import_module(f"paretoscope.engine.{file.removesuffix('.py').replace('/', '.')}")
    (replaced,) = ast.parse(lines).body[-1].targets
    assert attrgetter(ast.unparse(replaced))(module)
