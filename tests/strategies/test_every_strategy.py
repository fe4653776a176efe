"""The contract that every strategy keeps, and the ranking that several share."""

from functools import cache, partial
from types import SimpleNamespace

import moocore
import numpy as np
import pytest

from paretoscope.engine.strategies.batched import Batched
from paretoscope.engine.strategies.listed import longer
from paretoscope.engine.strategies.nsga2 import Nsga2
from paretoscope.engine.strategies.protocol import Member
from paretoscope.engine.strategies.registry import STRATEGIES
from paretoscope.engine.strategies.selection import ranked, undominated

KINDS = STRATEGIES | {"nsga2-waits": partial(Nsga2, waits=True)}
del KINDS["guided"]  # it needs real designs, and is tested through the planner
SINGLE = ("genetic", "tlbo", "swarm")
BATCHED = [name for name, kind in STRATEGIES.items() if issubclass(kind, Batched)]
every_strategy = pytest.mark.parametrize("name", KINDS)
every_waiting = pytest.mark.parametrize("name", [*BATCHED, "nsga2-waits"])


class Cube:
    """Ten numbers from 0 to 1, which are also five layers of two."""

    def __init__(self, fits=lambda genome: True):
        self.fits = self.admits = fits
        self.space = SimpleNamespace(
            low=(0, 0), high=(1, 1), mutate_layers=self.mutate, mutate_parameters=self.mutate
        )

    def sample(self, rng):
        return tuple(rng.random(10))

    def cross(self, first, second, rng):
        return tuple(np.where(rng.random(10) < 0.5, first, second))

    def mutate(self, genome, rng):
        return tuple((genome + rng.normal(0, 0.15, 10) * (rng.random(10) < 0.2)).clip(0, 1))

    def ladder(self, count):
        return []


def sphere(genome):
    return (sum((x - 0.4) ** 2 for x in genome),)


def dtlz2(genome):
    radius = 1 + sum((x - 0.5) ** 2 for x in genome[2:])
    up, around = genome[0] * np.pi / 2, genome[1] * np.pi / 2
    return tuple(
        radius * x for x in (*np.cos(up) * np.cos([around, around - np.pi / 2]), np.sin(up))
    )


def search(name, trials, *, score=None, fails=None, stored=False, order=1, problem=None, **fields):
    """Asks for up to a generation at once, then tells it. Gives the strategy and its proposals."""
    strategy, proposals = KINDS[name](**fields), []
    score = score or (sphere if name in SINGLE else dtlz2)

    def reloaded():
        kind = type(strategy)
        return kind.model_validate_json(strategy.model_dump_json()) if stored else strategy

    while (first := strategy.asked) < trials:
        while strategy.asked < min(trials, first + 2 * strategy.size):
            if not (proposal := strategy.ask(problem or Cube())):
                break
            proposals.append(proposal)
            strategy = reloaded()
        assert first < strategy.asked == len(proposals)
        for ticket in range(first, strategy.asked)[::order]:
            genome = proposals[ticket].genome
            member = Member(number=ticket, genome=genome, objectives=score(genome))
            strategy.tell(ticket, None if fails and fails(ticket) else member)
            strategy = reloaded()
    return strategy, proposals


def members(*points):
    return [Member(number=i, genome=(i,), objectives=point) for i, point in enumerate(points)]


@cache
def found(name, score, seed):
    _, proposals = search(name, 600, score=score, seed=seed, size=20)
    return [score(proposal.genome) for proposal in proposals]


@pytest.mark.parametrize("name", ["nsga2", "nsga2-waits", "moead"])
@pytest.mark.parametrize("seed", range(2))
def test_it_beats_random_search(name, seed):
    ours, control = (
        moocore.hypervolume(found(each, dtlz2, seed), ref=1.1) for each in (name, "random")
    )
    assert ours > 1.3 * control


@pytest.mark.parametrize("name", sorted(set(KINDS) - {"random"}))
def test_it_beats_random_search_on_one_objective(name):
    ours, control = (
        np.mean([min(found(each, sphere, seed)) for seed in range(3)]) for each in (name, "random")
    )
    assert ours < (0.8 if name == "tlbo" else 0.33) * control  # its steps are long for ten genes


@every_strategy
@pytest.mark.parametrize("size", [2, 3, 6])
def test_it_goes_on_after_whole_generations_fail(name, size):
    def fails(ticket):
        return ticket < 3 * size + 1 or ticket % 3 == 0

    strategy, proposals = search(name, 9 * size, fails=fails, size=size, stored=True)
    assert strategy.population
    assert not any(fails(member.number) for member in strategy.population)
    assert np.isfinite(list(strategy.notes().values())).all()
    generations = [proposal.generation for proposal in proposals]
    assert generations == sorted(generations)
    assert np.bincount(generations).tolist() == [
        strategy.trials_in(generation) for generation in range(generations[-1] + 1)
    ]


@every_strategy
def test_one_survivor_is_enough(name):
    strategy, _ = search(name, 30, fails=lambda ticket: ticket != 2, size=6)
    assert [member.number for member in strategy.population] == [2]


@every_strategy
def test_it_resumes_from_json_as_if_never_stopped(name):
    unbroken = search(name, 42, seed=1, size=6)
    assert search(name, 42, seed=1, size=6, stored=True) == unbroken
    assert search(name, 42, seed=2, size=6)[1] != unbroken[1]


@every_strategy
def test_results_may_come_in_any_order(name):
    backwards = search(name, 42, size=6, order=-1)
    assert backwards[0].population
    if name not in ("nsga2", "random"):
        assert backwards == search(name, 42, size=6)


@every_waiting
def test_it_waits_for_the_first_generation_and_keeps_what_has_come(name):
    strategy = KINDS[name](size=3)
    *proposals, extra = (strategy.ask(Cube()) for _ in range(4))
    member = Member(number=7, genome=proposals[1].genome, objectives=(0.5,))
    strategy.tell(1, member)
    strategy.tell(0, None)
    assert strategy.population == [member]
    assert extra is strategy.ask(Cube()) is None
    strategy.tell(2, None)
    assert strategy.ask(Cube()).generation == 1


@every_strategy
def test_it_keeps_within_the_limits(name):
    problem = Cube(lambda genome: genome[0] > 0.8)
    _, proposals = search(name, 42, size=6, problem=problem)
    assert all(problem.fits(proposal.genome) for proposal in proposals)


@pytest.mark.parametrize("name", BATCHED)
def test_repeats_fill_a_generation_when_nothing_else_fits(name):
    strategy, answers = KINDS[name](size=3), iter([True])
    problem = Cube(lambda genome: next(answers, False))
    only = Member(number=0, genome=strategy.ask(problem).genome, objectives=(0.0,))
    strategy.tell(0, only)
    for ticket in range(1, 15):
        assert strategy.ask(problem).genome == only.genome
        strategy.tell(ticket, only)
    assert strategy.population == [only]


@every_strategy
def test_it_proposes_nothing_when_nothing_fits(name):
    strategy = KINDS[name](size=4)
    assert strategy.ask(Cube(lambda genome: False)) is None
    assert strategy == KINDS[name](size=4)


@pytest.mark.parametrize("name", SINGLE)
def test_the_best_found_is_never_lost(name):
    for trials in range(4, 64, 8):
        strategy, proposals = search(name, trials, size=4)
        best = min(sphere(proposal.genome) for proposal in proposals)
        assert min(member.objectives for member in strategy.population) == best


def test_ranking_is_by_front_and_then_by_room():
    order = ranked(members((5, 5), (0, 4), (0.1, 3.9), (2, 2), (4, 0)))
    assert [member.number for member in order] == [1, 4, 3, 2, 0]


def test_one_objective_ranks_by_its_value():
    single = members((3,), (1,), (2,), (1,))
    assert [member.number for member in ranked(single)] == [1, 3, 2, 0]
    assert undominated(single) == [single[1]]


def test_longer_training_spans_the_front_and_favours_the_champion():
    front = members(*[(i, -i) for i in range(9)], (9, 9))
    assert [proposal.parent for proposal in longer(front[0], front, 2).proposals] == [0, 1, 8]
    proposals = longer(front[9], front, 3).proposals
    assert [proposal.parent for proposal in proposals] == [9, 0, 4, 8]
    assert proposals[0].share == pytest.approx(0.5)
    assert sum(proposal.share for proposal in proposals) == pytest.approx(1)
