"""The default strategy: its surrogate and gains on numbers, and its plans on a made-up clock."""

from itertools import combinations

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paretoscope.engine.search.planning.guide import DesignGuide
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.backbones import BACKBONES
from paretoscope.engine.strategies.forecast import Try
from paretoscope.engine.strategies.gains import expected_gains
from paretoscope.engine.strategies.guided import Guided
from paretoscope.engine.strategies.pacing import FINALE, Pacing
from paretoscope.engine.strategies.portfolio import best_portfolio
from paretoscope.engine.strategies.surrogate import Attempt, Surrogate

from drawing import info_of
from pretending import INFO, simulate


@given(seed=st.integers(0, 10**6), count=st.integers(1, 8))
def test_a_sure_gain_is_the_hypervolume_that_is_added(seed, count):
    front, new = np.split(np.random.default_rng(seed).uniform(-0.2, 1.2, (count + 3, 2)), [count])
    gains = expected_gains(tuple(front.T), (*new.T, np.zeros(3)), (0, 1), worst=1)

    def volume(points):
        return moocore.hypervolume(np.maximum(points, [0, -9]), ref=[1, 1])

    assert gains == pytest.approx([volume([*front, point]) - volume(front) for point in new])


def test_doubt_is_worth_what_the_normal_distribution_says():
    front, new = (np.zeros(1), np.zeros(1)), (np.zeros(1), np.zeros(1), np.ones(1))
    assert expected_gains(front, new, (0, 1), 9) == pytest.approx((2 * np.pi) ** -0.5, rel=0.03)


@given(seed=st.integers(0, 10**6), budget=st.floats(0, 20))
def test_no_trainings_that_take_as_long_as_the_portfolio_cover_more(seed, budget):
    rng = np.random.default_rng(seed)
    points, seconds = rng.uniform(-0.2, 1.2, (8, 2)), rng.choice([0.0, 1, 2, 5, 9], 8)

    def volume(places):
        return moocore.hypervolume(np.maximum([[1, 1], *points[places]], [0, -9]), ref=[1, 1])

    chosen = best_portfolio((*points.T, seconds), (0, 1), 1, budget)

    assert seconds[chosen].sum() <= budget
    rivals = [list(some) for count in range(9) for some in combinations(range(8), count)]
    most = max(volume(some) for some in rivals if seconds[some].sum() <= seconds[chosen].sum())
    assert volume(chosen) == pytest.approx(most)


@pytest.mark.parametrize(("budget", "bought"), [(0, [0]), (4, [0, 1]), (10, [0, 2]), (99, [0, 3])])
def test_more_time_buys_the_longer_training_in_place_of_the_shorter(budget, bought):
    models = np.array([(0, 0.8, 0), (0.5, 0.5, 3), (0.5, 0.3, 9), (0.4, 0.2, 40), (0.9, 0.6, 1)])
    assert best_portfolio(tuple(models.T), (0, 1), 1, budget) == bought


def law(flops, steps):
    return 0.03 + 2 * flops**-0.35 + 3 / steps


def test_the_surrogate_foretells_larger_and_longer_trainings():
    rng = np.random.default_rng(0)
    tried = [Attempt(10 ** rng.uniform(4, 6), 10 ** rng.uniform(2, 3), (i,)) for i in range(30)]
    errors = [rng.binomial(2000, law(*each[:2])) / 2000 for each in tried]
    new = [Attempt(1e7, 3000, (99,)), Attempt(1e4, 3000, (99,)), Attempt(1e7, 100, (99,))]
    means, _ = Surrogate(tried, errors, 2000).foretell(new)
    assert np.exp(means) == pytest.approx([law(*each[:2]) for each in new], rel=0.2)


def test_a_lucky_score_counts_for_less_where_validation_images_are_few():
    tried = [Attempt(1e5, 500, (3 * i,)) for i in range(8)]
    errors = [0.05, *[0.1] * 7]
    few, many = (np.exp(Surrogate(tried, errors, n).foretell(tried[:2])[0]) for n in (60, 10**5))
    assert few[0] / few[1] > 0.9
    assert many[0] / many[1] < 0.65


def test_an_odd_design_is_expected_to_do_worse_until_it_is_seen_to_do_well():
    rungs = [Attempt(1e5, 2000, (3 * i,)) for i in range(8)]
    pair = [Attempt(1e5, 2000, (50,), oddness=2), Attempt(1e5, 2000, (99,))]
    before, _ = Surrogate(rungs, [0.1] * 8, 5000).foretell(pair)
    after, _ = Surrogate([*rungs, pair[0]], [0.1] * 8 + [0.07], 5000).foretell(pair)
    assert before[0] - before[1] == pytest.approx(0.1)
    assert after[0] < after[1]


def test_few_validation_images_get_fewer_and_longer_trainings():
    few, many = (Pacing(span=300, left=200, cases=cases).lengths[0] for cases in (60, 5000))
    assert few == pytest.approx(3 * many)


def test_ten_times_the_budget_buys_longer_trainings_not_ten_times_the_draws():
    short, long = (simulate(minutes=minutes)[0] for minutes in (1, 10))
    assert len(short) < len(long) < 3 * len(short)
    assert 0.25 * 600 < max(job.length.seconds for job in long) <= 0.4 * 600


@pytest.mark.parametrize("workers", [1, 2, 8])
def test_the_finale_keeps_every_worker_busy_to_the_end(workers):
    jobs, _, end = simulate(minutes=2, workers=workers)
    assert end == pytest.approx(120, abs=1)
    assert sum(job.length.seconds + 0.2 for job in jobs) > 0.93 * 117 * workers


def test_children_begin_from_the_weights_of_a_relative_that_has_ended():
    jobs = {job.number: job for job in simulate(minutes=1)[0]}
    children = [job for job in jobs.values() if job.parent is not None]
    assert len(children) > len(jobs) / 2
    assert all(
        jobs[job.parent].member and job.relative == jobs[job.parent].design for job in children
    )
    assert any(job.relative != job.design for job in children)
    assert any(job.recipe.vigour < 1 for job in children)


@pytest.mark.parametrize("limits", [{"flops": 4e4, "params": 900}, {"flops": 250}])
def test_the_whole_budget_goes_to_designs_within_the_limits(limits):
    jobs, _, end = simulate(minutes=1, limits=limits)
    problem = DesignProblem(INFO, Settings(limits=limits))
    assert all(problem.fits(job.genome) for job in jobs)
    assert end == pytest.approx(60, rel=0.05)


def test_a_limit_on_latency_is_learnt():
    jobs, _, _ = simulate(minutes=2, limits={"latency": 0.6})
    slow = [job for job in jobs if job.member and job.member.measured["latency"] > 0.6]
    assert 0 < sum(job.length.seconds for job in slow) < 0.2 * 240
    assert max(job.length.seconds for job in slow) < 0.1 * 120
    assert max(jobs, key=lambda job: job.length.seconds) not in slow


def test_a_design_that_failed_is_not_tried_again():
    jobs, _, _ = simulate(minutes=1, fails=lambda number: number in (4, 15))
    for failed in (job for job in jobs if not job.member):
        assert failed.genome not in [job.genome for job in jobs if job.number > failed.number]


def test_pretrained_designs_get_their_share_of_the_time():
    jobs, _, _ = simulate(minutes=3, backbone=next(iter(BACKBONES)))
    tuned = [job for job in jobs if job.design["family"] == "pretrained"]
    shared = (1 - FINALE) * 360
    assert 0.35 * shared < sum(job.length.seconds for job in tuned) < 0.8 * 360
    assert {job.recipe.rate for job in tuned} == {1e-3}


@pytest.mark.parametrize(("span", "leaping"), [(900, True), (120, True), (900, False)])
def test_a_long_search_for_masks_gives_a_far_larger_design_a_long_training(span, leaping):
    info = info_of("segment", (960, 999))
    guide = DesignGuide(info, Settings(minutes=15).suited_to(info), "cpu", 1e12, [])
    small = guide.outlook(guide.rungs[3])
    seen = [Try(genome=guide.rungs[3], steps=500, seconds=500 * small.pace, error=0.26)]
    pacing = Pacing(span=span, left=0.85 * span, workers=2, leaping=leaping)
    strategy = Guided(size=8, asked=20, pacing=pacing, seen=seen)

    first, second = strategy.ask(guide), strategy.ask(guide)

    leapt = (
        first.seconds == pytest.approx(span / 9) and guide.flops(first.genome) > 20 * small.flops
    )
    assert leapt == (span == 900 and leaping)
    assert second.seconds != pytest.approx(span / 9)
