import moocore
import numpy as np
import pytest
from pymoo.problems import get_problem

from paretoscope.engine.search.planner import STRATEGIES
from paretoscope.engine.strategies.listed import longer
from paretoscope.engine.strategies.protocol import Member
from paretoscope.engine.strategies.selection import ranked

every_strategy = pytest.mark.parametrize("kind", STRATEGIES.values(), ids=STRATEGIES)
DTLZ2 = get_problem("dtlz2", n_var=10, n_obj=3)


class Cube:
    def sample(self, rng):
        return tuple(rng.random(10))

    def cross(self, first, second, rng):
        return tuple(np.where(rng.random(10) < 0.5, first, second))

    def mutate(self, genome, rng):
        return tuple((genome + rng.normal(0, 0.15, 10) * (rng.random(10) < 0.2)).clip(0, 1))

    def ladder(self, count):
        return []

    def admits(self, genome):
        return True


def search(strategy, trials, fails=lambda number: False, between=lambda strategy: strategy):
    found = []
    for number in range(trials):
        genome = strategy.ask(Cube()).genome
        point = tuple(DTLZ2.evaluate(np.array(genome)))
        member = None if fails(number) else Member(number=number, genome=genome, objectives=point)
        strategy.tell(member)
        found += [point] if member else []
        strategy = between(strategy)
    return found


def members(*points):
    return [Member(number=i, genome=(i,), objectives=point) for i, point in enumerate(points)]


@pytest.mark.parametrize("name", sorted(set(STRATEGIES) - {"random"}))
@pytest.mark.parametrize("seed", range(3))
def test_it_beats_random_search(name, seed):
    ours, control = (
        moocore.hypervolume(search(STRATEGIES[each](seed=seed, size=20), 600), ref=1.1)
        for each in (name, "random")
    )
    assert ours > 1.5 * control


@every_strategy
def test_it_goes_on_after_a_whole_generation_fails(kind):
    strategy = kind(size=5)
    search(strategy, 30, fails=lambda number: number < 7 or number % 3 == 0)
    assert strategy.population
    assert all(member.number >= 7 and member.number % 3 for member in strategy.population)


@every_strategy
def test_it_resumes_from_json_as_if_never_stopped(kind):
    def stored(strategy):
        return kind.model_validate_json(strategy.model_dump_json())

    unbroken = search(kind(seed=1, size=6), 40)
    assert search(kind(seed=1, size=6), 40, between=stored) == unbroken
    assert search(kind(seed=2, size=6), 40) != unbroken


@every_strategy
def test_it_proposes_nothing_when_nothing_is_admitted(kind):
    problem, strategy = Cube(), kind(size=4)
    problem.admits = lambda genome: False
    assert strategy.ask(problem) is None
    assert strategy == kind(size=4)


def test_ranking_is_by_front_and_then_by_room():
    order = ranked(members((5, 5), (0, 4), (0.1, 3.9), (2, 2), (4, 0)))
    assert [member.number for member in order] == [1, 4, 3, 2, 0]


def test_longer_training_spans_the_front_and_favours_the_champion():
    front = members(*[(i, -i) for i in range(9)], (9, 9))
    assert [proposal.parent for proposal in longer(front[0], front, 2).proposals] == [0, 1, 8]
    proposals = longer(front[9], front, 3).proposals
    assert [proposal.parent for proposal in proposals] == [9, 0, 4, 8]
    assert proposals[0].share == pytest.approx(0.5)
    assert sum(proposal.share for proposal in proposals) == pytest.approx(1)
