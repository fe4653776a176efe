"""Other strategies with Paretoscope's own space and trainer, a process a core.

    python equal_terms.py STRATEGY DATA_ID FOLDER SEED CORE METRIC FLIPS MOST_FLOPS END

END is the `time.time()` at which it will be killed. It reports as `today.py` does.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from math import log10
from pathlib import Path

import optuna
import torch

from paretoscope.benchmarks.yardstick.racing import CORES
from paretoscope.benchmarks.yardstick.reporting import report, study_in
from paretoscope.engine.data import catalog
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.grid import Grid
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.trainer import train

SAMPLERS: dict[str, Callable[..., optuna.samplers.BaseSampler]] = {
    "tpe": optuna.samplers.TPESampler,
    "nsga2": partial(optuna.samplers.NSGAIISampler, population_size=12),
    "random": optuna.samplers.RandomSampler,
}
SECONDS = (1.5, 15)
"""The range in which a sampler chooses the length of a training."""


def main(strategy: str, data_id: str, folder: str, *given: str) -> None:
    seed, core, metric, flips, most_flops, end = given
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    info = catalog.describe(data_id)
    settings = Settings.of(flips=flips, limits={"flops": most_flops})
    problem = DesignProblem(info, settings)

    def tried(number: int, genome: Genome, seconds: float) -> tuple[float, float]:
        design, length = problem.design(genome), Length(seconds=seconds)
        flops = problem.flops(genome)
        assert settings.flips != "auto"
        recipe = recipe_for(info, settings.flips, metric, flops)
        work = Slice(data_id, design, recipe, length, 1000 * int(seed) + number, metric=metric)
        outcome = train(work)
        if not outcome.scores:
            raise optuna.TrialPruned
        error = 1 - outcome.scores.metrics[metric]
        Path(folder, f"{number}.safetensors").write_bytes(outcome.content)
        report(Path(folder), number, error, flops, design.model_dump())
        return error, log10(flops)

    def objective(trial: optuna.Trial) -> tuple[float, float]:
        assert isinstance(problem.space, Grid)
        genes = enumerate(problem.space.genes)
        genome = tuple(each[trial.suggest_int(str(i), 0, len(each) - 1)] for i, each in genes)
        seconds = trial.suggest_float("seconds", *SECONDS, log=True)
        if not problem.fits(genome):
            raise optuna.TrialPruned
        return tried(trial.number, genome, seconds)

    if strategy != "ladder":
        sampler = SAMPLERS[strategy](seed=100 * int(seed) + int(core))
        study_in(Path(folder), sampler).optimize(objective)
        return
    rungs = list(enumerate(problem.rungs))[int(core) :: CORES]
    for done, (number, genome) in enumerate(rungs):
        # An equal share of what is left, less some for scoring.
        tried(number, genome, 0.9 * (float(end) - time.time()) / (len(rungs) - done))


if __name__ == "__main__":
    main(*sys.argv[1:])
