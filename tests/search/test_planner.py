"""The real planner, against stand-in trainings on a made-up clock."""

import pytest

from paretoscope.engine.errors import UserError
from paretoscope.engine.search import runs
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.plan import Job, Plan
from paretoscope.engine.search.planning.planner import Planner
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.recipe import Length, Recipe

from pretending import INFO, simulate, work_of


@pytest.mark.parametrize("method", ["auto", "random"])
def test_generations_give_the_same_work_whatever_the_workers_and_interruptions(method):
    settings = {"method": method, "generations": 4, "population": 5}
    jobs, closed, _ = simulate(1, **settings)
    for workers, restart_at in ((3, None), (16, 9)):
        others, others_closed, _ = simulate(workers, workers, restart_at, **settings)
        assert (work_of(others), others_closed) == (work_of(jobs), closed)
    assert [generation.number for generation in closed] == [0, 1, 2, 3, 4]
    assert [sum(job.generation == g for job in jobs) for g in (1, 2, 3)] == [5, 5, 5]
    assert all(job.parent is not None for job in jobs if job.generation == 4)


@pytest.mark.parametrize("strategy", ["guided", "nsga2"])
@pytest.mark.parametrize(("minutes", "workers"), [(0.2, 1), (2, 2), (0.5, 8), (10, 2)])
def test_minutes_are_spent_and_not_overspent(minutes, workers, strategy):
    jobs, closed, end = simulate(workers, minutes=minutes, strategy=strategy)
    assert end == pytest.approx(60 * minutes, rel=0.05, abs=1)
    assert sorted(each.number for each in closed) == sorted({job.generation for job in jobs})


def test_time_lost_in_the_middle_of_a_training_shortens_it():
    planner = Planner(Plan(deadline=60), Budget(Settings(minutes=1), 1), INFO, "cpu", {})
    recipe = Recipe(batch=8, flips="none")
    job = Job(number=0, generation=1, design={}, recipe=recipe, length=Length(seconds=30))
    job.seconds, job.scoring = 10, 1
    planner.fit(job, now=35)
    assert job.length.seconds == 30
    planner.fit(job, now=50)
    assert job.length.seconds == 19


def test_the_largest_of_the_nearly_best_is_trained_longest():
    jobs, _, _ = simulate(generations=4, strategy="nsga2")
    problem = DesignProblem(INFO, Settings())
    short = [job.member for job in jobs if job.member and job.parent is None]
    least = min(member.objectives[0] for member in short)
    near = [member for member in short if member.objectives[0] <= 1.1 * least]
    longest = max(jobs, key=lambda job: job.length.steps)
    assert len(near) > 1
    assert problem.flops(longest.genome) == max(problem.flops(member.genome) for member in near)


def test_no_design_is_over_the_limits_or_trained_twice():
    jobs, _, _ = simulate(minutes=2, strategy="nsga2", limits={"flops": 4e4, "params": 900})
    designs = [read_design(job.design) for job in jobs if job.parent is None]
    problem = DesignProblem(INFO, Settings())
    assert len(set(designs)) == len(designs) > 15
    assert all(problem.costs(d).flops <= 4e4 and problem.costs(d).params <= 900 for d in designs)


def test_a_space_that_is_used_up_leaves_the_time_to_longer_training():
    jobs, _, end = simulate(minutes=2, strategy="nsga2", limits={"flops": 250})
    assert len(jobs) < 10
    assert end == pytest.approx(120, rel=0.05)


def test_a_limit_that_no_design_meets_is_refused():
    with pytest.raises(UserError, match="smallest for these images"):
        runs.start(INFO, Settings(limits={"flops": 10}))


def test_models_past_a_measured_limit_are_not_trained_longer():
    jobs, _, _ = simulate(generations=3, strategy="nsga2", limits={"latency": 1})
    errors = [job.member.objectives[0] for job in jobs if job.member]
    assert max(errors) > 1
    assert all(job.member.objectives[0] < 1 for job in jobs if job.parent is not None)


@pytest.mark.parametrize(
    ("verdicts", "used"),
    [(("all", "mirror"), "mirror"), (("none", "all"), "none"), (("all", "all"), "all")],
)
def test_flips_are_used_only_if_no_scout_was_harmed(verdicts, used):
    jobs, _, _ = simulate(generations=1, verdicts=verdicts)
    assert {job.recipe.flips for job in jobs if job.generation == 0} == {"none"}
    assert {job.recipe.flips for job in jobs if job.generation == 1} == {used}


def test_flips_that_the_user_chose_are_not_tried():
    jobs, _, _ = simulate(generations=1, flips="mirror")
    assert {(job.recipe.flips, job.try_flips) for job in jobs} == {("mirror", False)}
