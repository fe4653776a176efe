"""The real planner, against stand-in trainings on a made-up clock."""

from functools import cache

import numpy as np

from paretoscope.engine.search.methods.pairs import SPACES
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.planning.planner import Planner
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.published.cell import BARE_CELL, genome_of
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training.costs import costs
from paretoscope.engine.training.slices import Scores

from drawing import info_of

INFO = info_of(size=(16, 16))
FOUND = genome_of(((0, "dilated 3×3"), *BARE_CELL[1:]), 2, 3)
costs_of = cache(lambda design, task: costs(design, INFO.model_copy(update={"task": task})))


def simulate(
    workers=2, luck=0, restart_at=None, verdicts=("all", "all"), fails=lambda n: n == 5, **given
):
    """The jobs in the order asked, the generations, and the clock at the end."""
    task = SPACES.get(Settings(**given).pair.space, "classify")
    info, rng = INFO.model_copy(update={"task": task}), np.random.default_rng(luck)
    budget = Budget(Settings(**given).suited_to(info), workers)
    planner = Planner(Plan(), budget, info, "cpu", {})
    now, running, jobs, closed, schooling = 3.0, {}, {}, [], {}
    while True:
        closed += planner.advance(now)
        jobs |= {job.number: job for job in planner.plan.jobs if not job.repeats}
        if not planner.plan.jobs:
            return list(jobs.values()), closed, now
        for job in planner.plan.jobs:
            waiting = not (job.ended or job.repeats or job.number in running)
            if len(running) < workers and waiting:
                planner.fit(job, now)
                running[job.number] = now + (job.length.seconds or rng.uniform(1, 9)) + 0.2
        number = min(running, key=running.get)
        job, now = jobs[number], running.pop(number)
        design = read_design(job.design)
        flops, params = costs_of(design, task)
        job.seconds = job.length.seconds or 1
        job.steps = job.length.steps or max(1, round(job.seconds / (0.003 + flops * 1e-8)))
        schooling[number] = job.steps + 0.7 * schooling.get(job.parent, 0)
        error = 0.6 * flops**-0.1 + schooling[number] ** -0.5 + number % 3 / 100
        figures = dict.fromkeys(("loss", "unfitness", "late_error"), error)
        if design.is_model:
            figures |= {"error": error, "flops": flops, "params": params}
            figures |= {"latency": 0.3 + flops / 2e5, "potential": number % 4 / 4}
        flips = verdicts[number] if job.try_flips else None
        found = FOUND if design.family == "supernet" else None
        scores = Scores({}, [], 0.2, flips=flips, found=found)
        planner.end(job, *(({}, None) if fails(number) else (figures, scores)))
        if number == restart_at:
            plan = Plan.model_validate_json(planner.state().model_dump_json())
            planner, running = Planner(plan, budget, info, "cpu", planner.results), {}


def work_of(jobs):
    return [(job.generation, job.design, job.recipe, job.length, job.parent) for job in jobs]
