"""The update rules of teaching–learning and of the swarm, on genomes of different lengths."""

from types import SimpleNamespace

import numpy as np
import pytest

from paretoscope.engine.strategies import batched
from paretoscope.engine.strategies.protocol import Member
from paretoscope.engine.strategies.swarm import Swarm
from paretoscope.engine.strategies.tlbo import Tlbo, class_mean

PROBLEM = SimpleNamespace(space=SimpleNamespace(low=(0,), high=(50,)), fits=lambda genome: True)


@pytest.fixture(autouse=True)
def loaded_dice(monkeypatch):
    """r₁ = ½, r₂ = ¼, F = 2, and the first peers in line."""
    dice = SimpleNamespace(
        random=lambda shape: np.stack([np.full(shape[1:], 0.5), np.full(shape[1:], 0.25)]),
        integers=lambda low, high: 2,
        choice=lambda among, count, replace: np.resize(among, count),
    )
    monkeypatch.setattr(batched, "default_rng", lambda seed: dice)


def started(kind, *genomes):
    """The first genome is the best, and the last the worst."""
    slots = [Member(number=i, genome=each, objectives=(i,)) for i, each in enumerate(genomes)]
    return kind(size=len(slots), slots=slots, population=slots, start=len(slots), asked=len(slots))


def step(strategy, losses):
    genomes = []
    for loss in losses:
        genomes.append(strategy.ask(PROBLEM).genome)
        member = Member(number=strategy.asked - 1, genome=genomes[-1], objectives=(loss,))
        strategy.tell(member.number, member)
    return genomes


def test_the_class_mean_of_a_layer_is_over_those_that_have_it():
    everyone = [np.array([[1.0, 2], [5, 6]]), np.array([[3.0, 8]])]
    assert class_mean(everyone).tolist() == [[2, 5], [5, 6]]


def test_the_teacher_phase_then_the_learner_phase():
    strategy = started(Tlbo, (20, 30), (16,), (12, 10, 7))  # M = (16, 20, 7)
    assert step(strategy, [9, 9, 9]) == [
        (20 + (20 - 32) / 2 + (20 - 16) / 4, 30 + (30 - 40) / 2),
        (16 + (20 - 32) / 2,),
        (12 + (20 - 32) / 2, 10 + (30 - 40) / 2, 7),
    ]
    assert step(strategy, [9, 0.5, 2]) == [
        (20 + (20 - 12) / 4, 30),
        (16 + (20 - 16) / 2 + (16 - 12) / 4,),
        (12 + (20 - 12) / 2 + (12 - 16) / 4, 10, 7),
    ]
    assert [member.number for member in strategy.population] == [0, 7, 2]


def test_a_step_is_clipped_to_the_bounds():
    assert step(started(Tlbo, (1,), (49,)), [9, 9])[0] == (0,)


def test_a_particle_is_pulled_to_its_own_best_and_the_leader_and_keeps_its_momentum():
    strategy, w, c = started(Swarm, (30,), (10, 5)), 0.72984, 1.193
    first = 10 + c * (30 - 10) / 4
    assert step(strategy, [9, 9]) == [(30,), pytest.approx((first, 5))]
    second = first + w * (first - 10) + c * (10 - first) / 2 + c * (30 - first) / 4
    assert step(strategy, [9, 0.5])[1] == pytest.approx((second, 5))
    assert [member.number for member in strategy.population] == [0, 5]
