from math import sqrt

import numpy as np
import pytest
from pymoo.decomposition.pbi import PBI
from pymoo.util.ref_dirs import get_reference_directions
from scipy.spatial.distance import pdist

from paretoscope.engine.strategies.directions import directions, neighbourhoods
from paretoscope.engine.strategies.moead import Moead, best_by_pbi
from paretoscope.engine.strategies.pbi import pbi, theta_for
from paretoscope.engine.strategies.protocol import Member


class Tracer:
    """A child is its two parents' names, a draw, and whether it was mutated."""

    def sample(self, rng):
        return (rng.random(),)

    def cross(self, first, second, rng):
        return (first[0], second[0], rng.random(), 0)

    def mutate(self, genome, rng):
        return (*genome[:3], 1)

    def fits(self, genome):
        return True


def members(points, first=0):
    return [
        None if point is None else Member(number=i, genome=(i,), objectives=point)
        for i, point in enumerate(points, first)
    ]


def after(*generations, **fields):
    """The strategy that was told these points, numbered by their tickets."""
    strategy = Moead(size=len(generations[0]), **fields)
    for points in generations:
        for member in members(points, strategy.asked):
            assert strategy.ask(Tracer())
            strategy.tell(strategy.asked - 1, member)
    return strategy


def held(strategy):
    return [member and member.number for member in strategy.slots]


def test_pbi_is_pymoos():
    points, weights = np.random.default_rng(0).random((2, 30, 3))
    ideal = points.min(axis=0)
    expected = PBI(theta=2.5).do(points, weights, _type="one_to_one", ideal_point=ideal)
    assert pbi(points - ideal, weights, 2.5) == pytest.approx(expected)


def test_theta_follows_the_formula():
    points = np.array([(0.6, 0.8), (1, 0), (0, 0)])
    weights = np.array([(1, 0), (0.5, 0.5), (0, 1)])
    printed = ((0.6 + 0.7 + 0.8) + (1 + 0.5 + 0)) / 2
    assert theta_for(points, weights, "printed") == pytest.approx(printed)
    assert theta_for(points, weights, "mean") == pytest.approx(printed / 3)
    assert theta_for(points, weights, 5.0) == 5


def test_theta_is_noted_from_the_scaled_parents_whatever_broke_a_limit():
    parents = [(0.1, 9), (0.3, 7), (0.5, 5), (150, 150)]  # scaled: (0, 1), (½, ½), (1, 0)
    assert after(parents).notes() == {}
    strategy = after(parents, [(0.9, 10)] * 8, theta="printed")
    assert strategy.notes() == {"theta": pytest.approx(2 * (1 + sqrt(2) + 1) / 3)}


@pytest.mark.parametrize("objectives", [1, 2, 3, 4])
@pytest.mark.parametrize("size", [2, 3, 7, 20])
def test_directions_lie_on_the_simplex_and_are_their_own_neighbours(size, objectives):
    weights = directions(size, objectives)
    assert weights.shape == (size, objectives)
    assert weights.min() >= 0
    assert weights.sum(axis=1) == pytest.approx(1)
    near = np.array(neighbourhoods(size, objectives))
    assert near.shape == (size, min(5, size))
    assert near[:, 0].tolist() == list(range(size))


def test_directions_are_as_even_as_pymoos_own():
    reference = get_reference_directions("energy", 3, 20, seed=1)
    assert pdist(directions(20, 3)).min() > 0.95 * pdist(reference).min()


@pytest.mark.parametrize("generation", [1, 2, 5])
def test_siblings_come_from_neighbours_and_mutate_at_one_in_g(generation):
    size = 300
    start = size + 2 * size * (generation - 1)
    parents = members([(i / size, 1 - i / size) for i in range(size)])
    strategy = Moead(size=size, slots=parents, population=parents, start=start, asked=start)
    children = np.array([strategy.ask(Tracer()).genome for _ in range(2 * size)])
    assert children[:, 3].mean() == pytest.approx(1 / generation, abs=0.05)
    elder, younger = children[::2], children[1::2]
    assert (elder[:, [1, 0, 2]] == younger[:, :3]).all()
    assert (elder[:, 0] != elder[:, 1]).all()
    assert abs(elder[2:-2, :2] - np.arange(2, size - 2)[:, None]).max() == 2


@pytest.mark.parametrize(
    ("pair", "kept"),
    [
        ([(0, 0), (0.1, 0.1)], 2),
        ([(0, 0.1), (0.1, 0)], 3),
        ([(0, 0), (0, 0)], 3),
        ([(0, 0), None], 2),
    ],
)
def test_the_first_child_is_kept_only_if_it_dominates(pair, kept):
    assert held(after([(1, 2), (2, 1)], [*pair, None, None], theta=0.5)) == [kept, kept]


def test_a_generation_is_the_papers_loop():
    rng = np.random.default_rng(3)
    parents, children = rng.random((10, 3)) * (1, 5, 1), (rng.random((20, 3)) - 0.1) * (1, 5, 1)
    points, weights, slots = np.vstack([parents, children]), directions(10, 3), list(range(10))
    ideal, spread = parents.min(axis=0), np.ptp(parents, axis=0)
    for i, near in enumerate(neighbourhoods(10, 3)):
        first, second = 10 + 2 * i, 11 + 2 * i
        ideal = np.min([ideal, points[first], points[second]], axis=0)
        child = first if (points[first] < points[second]).all() else second
        for j in near:
            new, old = PBI(theta=2).do((points[[child, slots[j]]] - ideal) / spread, weights[j])
            slots[j] = child if new < old else slots[j]
    assert held(after(parents.tolist(), children.tolist(), theta=2)) == slots


def test_any_success_fills_a_gap_and_keeping_the_limits_comes_first():
    parents = [None, (300, 300), (110, 110)]
    assert held(after(parents, [(200, 200), *[None] * 5])) == [3, 3, 2]
    assert held(after(parents, [(9, 9), None, (101, 101), None, None, None])) == [3, 3, 3]


def test_a_population_of_copies_can_still_improve():
    assert held(after([(1, 1), (1, 1)], [(0.5, 0.5), None, (2, 2), None])) == [2, 2]


@pytest.mark.parametrize("theta", ["printed", "mean", 5.0])
def test_the_papers_pick_is_the_balanced_one(theta):
    front = members([(0.1, 9, 0), (150, 150, 150), (0.2, 6, 0), (0.9, 5, 0)])
    assert best_by_pbi(front, theta) == front[2]
    assert best_by_pbi(front[:1], theta) == front[0]
    assert best_by_pbi(members([(300, 300), (110, 110)]), theta).number == 1
