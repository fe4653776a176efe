import numpy as np
import pytest
from numpy.random import default_rng

from paretoscope.engine.strategies import genetic
from paretoscope.engine.strategies.protocol import Member

FITNESS = np.array([1.0, 4.5, 2.0, 0.5])


@pytest.mark.parametrize(
    ("rule", "shares"),
    [
        (genetic.tournament, np.array([3, 7, 5, 1]) / 16),  # (2·rank − 1) / n²
        (genetic.proportional, FITNESS / 8),
        (genetic.expected_value, FITNESS / 8),
        (genetic.elitist, [0, 0.5, 0.5, 0]),
    ],
)
def test_each_rule_selects_by_its_formula(rule, shares):
    rng = default_rng(0)
    chosen = np.array([rule(FITNESS, 4, rng) for _ in range(1000)])
    assert chosen.shape == (1000, 4)
    assert np.bincount(chosen.ravel(), minlength=4) / 4000 == pytest.approx(shares, abs=0.02)


def test_expected_value_always_gives_the_whole_copies():
    for seed in range(20):
        copies = np.bincount(genetic.expected_value(FITNESS, 4, default_rng(seed)), minlength=4)
        assert (np.floor(FITNESS / 2) <= copies).all()
        assert (copies <= np.ceil(FITNESS / 2)).all()
    assert genetic.expected_value(np.ones(3), 3, default_rng(0)).tolist() == [0, 1, 2]


def test_the_mutation_rate_falls_from_the_mean_fitness_to_the_best():
    rates = [genetic.mutation_rate(own, FITNESS) for own in (0.5, 2, 3.25, 4.5)]
    assert rates == pytest.approx([0.8, 0.8, 0.45, 0.1])
    assert genetic.mutation_rate(3, np.full(4, 3.0)) == 0.8


class Tracer:
    """A child is its own parent's name, then a mark for each mutation in turn."""

    space = property(lambda self: self)

    def cross(self, first, second, rng):
        return first

    def mutate_layers(self, genome, rng):
        return (*genome, -1)

    def mutate_parameters(self, genome, rng):
        return (*genome, -2)

    def fits(self, genome):
        return True


def started(seed=0):
    slots = [Member(number=i, genome=(i,), objectives=(1 / f,)) for i, f in enumerate(FITNESS)]
    return genetic.Genetic(seed=seed, size=4, slots=slots, population=slots, start=4, asked=4)


def test_layers_mutate_first_and_the_fittest_keeps_its_parameters_most():
    strategies = [started(seed) for seed in range(200)]
    children = [strategy.ask(Tracer()).genome for strategy in strategies for _ in range(4)]
    assert {child[1:] for child in children} == {(), (-1,), (-2,), (-1, -2)}
    for parent, rate in ((1, 0.1), (2, 0.8)):
        mutated = [-2 in child for child in children if child[0] == parent]
        assert np.mean(mutated) == pytest.approx(rate, abs=0.06)


def test_fitness_is_noted_as_the_inverse_of_the_objective():
    assert started().notes() == pytest.approx({"best_fitness": 4.5, "mean_fitness": 2})
