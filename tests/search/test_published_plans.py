"""What the planner makes of the published methods."""

import pytest

from paretoscope.engine.search import runs
from paretoscope.engine.search.methods.pairs import GENERAL, SPACES
from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.planning.openings import preferred
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.strategies.protocol import Member

from drawing import info_of
from pretending import FOUND, INFO, costs_of, simulate, work_of

every_method = pytest.mark.parametrize("method", PUBLISHED)
LAST = {"adamo": 1, "channel-groups": 1, "single-path": 6, "ga-cnn": 1, "tvcae": 6}


def last_stage(jobs):
    return [job for job in jobs if job.generation == jobs[-1].generation]


@every_method
def test_one_seed_gives_the_same_work_whatever_the_workers_and_interruptions(method):
    settings = {"method": method, "population": 4, "generations": 3}
    jobs, closed, _ = simulate(1, **settings)
    others, others_closed, _ = simulate(5, 1, restart_at=jobs[-2].number // 2, **settings)
    assert (work_of(others), others_closed) == (work_of(jobs), closed)
    assert [each.number for each in closed] == list(range(2 if method == "single-path" else 4))
    assert len(last_stage(jobs)) == LAST[method]


@every_method
@pytest.mark.parametrize("minutes", [0.01, 0.5])
def test_minutes_always_leave_room_for_the_last_stage(method, minutes):
    jobs, closed, end = simulate(method=method, minutes=minutes, fails=lambda number: False)
    assert closed[-1].title == PUBLISHED[method].published.last.title
    assert all(read_design(job.design).is_model for job in last_stage(jobs))
    assert end == pytest.approx(max(60 * minutes, 4), abs=1.5)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("strategy", GENERAL)
def test_every_general_strategy_runs_on_every_space(space, strategy):
    given = {"objectives": ("error", "params", "latency"), "population": 2, "generations": 2}
    jobs, closed, _ = simulate(space=space, strategy=strategy, **given)
    assert {job.design["family"] for job in jobs} == {space}
    assert all(len(job.member.objectives) == 3 for job in jobs[:2])
    assert len(closed) == 3


def test_a_child_that_was_tried_before_is_not_trained_again():
    jobs, closed, _ = simulate(method="adamo", population=3, generations=8)
    designs = [read_design(job.design) for job in jobs[:-1]]
    assert len(set(designs)) == len(designs) < 3 + 7 * 6
    assert jobs[-1].number == 3 + 7 * 6
    assert ["theta" in each.notes for each in closed] == [False, *[True] * 7, False]
    assert jobs[-1].parent in closed[-2].population


def test_a_search_goes_on_past_its_time_until_something_has_been_trained():
    jobs, _, _ = simulate(method="adamo", minutes=0.01, fails=lambda number: number < 8)
    assert jobs[-1].parent == 8
    jobs, _, _ = simulate(method="adamo", minutes=0.01, fails=lambda number: True)
    assert len(jobs) < 30


def test_the_paper_budgets_are_the_papers():
    def work(method):
        jobs, _, _ = simulate(method=method, budget="paper", population=2, generations=1)
        return [(job.recipe.batch, job.length.steps) for job in (jobs[0], jobs[-1])]

    # The stand-in data has 1,000 training images, and a tenth is never fewer than 256.
    assert work("adamo") == [(1, 80_000), (1, 900_000)]
    assert work("channel-groups") == [(128, 5 * 2), (128, 100 * 7)]
    assert work("single-path") == [(8, 50 * 125), (5, 120 * 200)]
    assert work("tvcae") == [(32, 5 * 31), (32, 100 * 31)]


def test_adamo_trains_by_its_genes_and_validates_every_epoch():
    jobs, _, _ = simulate(method="adamo", budget="paper", population=4, generations=1)
    for job in jobs:
        recipe = job.recipe
        assert (recipe.optimiser, recipe.rate) == (job.design["optimiser"], job.design["rate"])
        assert (recipe.schedule, recipe.check_every, recipe.keep_best) == ("constant", 1000, True)


def test_the_found_cell_is_stacked_and_a_carried_one_needs_no_search():
    found, carried = (simulate(method="single-path", cell=cell)[0] for cell in (None, FOUND))
    assert [job.design for job in found[1:]] == [job.design for job in carried]
    stacks = {(job.design["repeats"], job.design["groups"]) for job in carried}
    assert stacks == {(n, g) for n in (1, 2, 3) for g in (2, 3)}
    assert {job.design["edges"][0][1] for job in carried} == {"dilated 3×3"}


def test_the_best_autoencoder_is_stacked_from_its_weights():
    jobs, _, _ = simulate(method="tvcae", population=3, generations=2)
    best = min((job for job in jobs[:-6] if job.member), key=lambda job: job.member.objectives)
    assert all(job.recipe.reconstruct for job in jobs[:-6])
    assert {(job.parent, job.recipe.reconstruct) for job in jobs[-6:]} == {(best.number, False)}
    assert all(job.design["layers"] == best.design["layers"] for job in jobs[-6:])


@pytest.mark.parametrize(("method", "limit"), [("tvcae", 1.5e6), ("ga-cnn", 1e6), ("adamo", 9e5)])
def test_tight_limits_hold_for_every_model(method, limit):
    jobs, _, _ = simulate(method=method, population=2, generations=1, limits={"flops": limit})
    designs = [read_design(job.design) for job in jobs]
    assert designs[-1].is_model
    assert all(costs_of(d, SPACES[method]).flops <= limit for d in designs if d.is_model)


def test_the_three_preferences():
    points = [(0.3, 1), (0.1, 3), (0.5, 5), (0.2, 2)]
    members = [Member(number=i, genome=(), objectives=point) for i, point in enumerate(points)]
    numbers = [preferred(members, each).number for each in ("accuracy", "balanced", "cost")]
    assert numbers == [1, 3, 0]


@every_method
def test_the_estimate_grows_with_the_work(method):
    info = info_of(SPACES[method], INFO.size)
    quick, paper = (
        runs.expected_seconds(info, Settings(method=method, budget=budget, workers=1))
        for budget in ("quick", "paper")
    )
    assert 0 < 3 * quick < paper
