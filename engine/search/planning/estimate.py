"""How long a published method will take, from the arithmetic of typical designs."""

from math import ceil
from statistics import fmean

from numpy.random import default_rng

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.methods.stages import Stage
from paretoscope.engine.search.planning.budget import FLOPS_A_SECOND, Budget
from paretoscope.engine.search.planning.openings import opening
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.planning.workload import (
    batch_images,
    published_work,
    validation_images,
)
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers.pool import worker_count
from paretoscope.engine.strategies.listed import Listed, idle
from paretoscope.engine.strategies.protocol import Genome, Member
from paretoscope.engine.training.devices import find_device

DRAWN = 8
LAYER_SECONDS = 1.2e-4
"""What each tensor of weights adds to a step, however small it is."""


def stage_seconds(info: DataInfo, settings: Settings) -> list[float]:
    """For each stage of a published method. `settings` are suited to the data."""
    settings = settings.model_copy(update={"limits": {}})  # a typical find might break them
    device = find_device(settings.device).kind
    budget = Budget(settings, settings.workers or worker_count(device))
    plan, seconds = Plan(), []
    before = (DesignProblem(info, settings), idle())
    for stage in settings.stages:
        problem = DesignProblem(info, settings, stage.space)
        strategy = opening(stage, budget, plan, problem, before)
        if isinstance(strategy, Listed):
            genomes = [proposal.genome for proposal in strategy.proposals]
            trials = len(genomes)
        else:
            rng = default_rng(0)
            genomes = sorted((problem.sample(rng) for _ in range(DRAWN)), key=problem.flops)
            trials = strategy.trials_for(budget.generations(stage) or 1)
        each = [
            _trial_seconds(problem, genome, stage, settings, info, device) for genome in genomes
        ]
        seconds.append(fmean(each) * ceil(trials / budget.workers))
        typical = genomes[len(genomes) // 2]
        if stage.space == "supernet":
            typical = DesignProblem(info, settings, "single-path").sample(default_rng(0))
        plan.front = [Member(number=0, genome=typical, objectives=(1, 1))]
        before = (problem, idle())
    return seconds


def _trial_seconds(
    problem: DesignProblem,
    genome: Genome,
    stage: Stage,
    settings: Settings,
    info: DataInfo,
    device: str,
) -> float:
    assert settings.published
    design, flops = problem.design(genome), problem.flops(genome)
    recipe, steps = published_work(settings, stage, design, flops, info)
    checks = steps // (recipe.check_every or steps)
    steps *= 2 if stage.space == "supernet" else 1
    images = 3 * steps * batch_images(recipe, info)  # a step costs three forward passes
    images += checks * validation_images(info, recipe.validation)
    tensors = len(list(design.build(info).parameters()))
    speed = settings.published.pace * FLOPS_A_SECOND[device]
    return images * flops / speed + steps * tensors * LAYER_SECONDS
