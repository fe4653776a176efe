"""One contestant's search on one data set, with test scores for the models that need them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from paretoscope.benchmarks.yardstick import equal_terms, fine_tuned, plain, today
from paretoscope.benchmarks.yardstick.ablations import ABLATIONS, ablated
from paretoscope.benchmarks.yardstick.cases import CASES, Case
from paretoscope.benchmarks.yardstick.fronts import Found, ever_on_front
from paretoscope.benchmarks.yardstick.programme import EQUAL_TERMS, SCRATCH, Entry
from paretoscope.benchmarks.yardstick.racing import CORES, Line, race, write_arrays
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.search.liveness import ENVIRONMENT
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.problem import DesignProblem
from paretoscope.engine.search.planning.workload import own_workload
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training import inference, metrics
from paretoscope.engine.training.devices import placed
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.trainer import train


def run(entry: Entry, public: Path) -> list[Found]:
    """In an empty home, so that `auto` pays for its import. The opponents do not."""
    case = CASES[entry.case]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["PARETOSCOPE_HOME"] = str(folder / "home")
        source = case.data(public, folder)
        if entry.contestant in ABLATIONS:
            path = {"PYTHONPATH": str(ablated(entry.contestant, folder / "code"))}
            return _auto(entry._replace(contestant=SCRATCH), case, source, os.environ | path)
        if entry.contestant.startswith("auto"):
            return _auto(entry, case, source)
        options = dict(zip(("label_column", "group_column"), case.columns or (), strict=False))
        data = import_data(source, DataOptions.model_validate(options))
        if entry.contestant in EQUAL_TERMS:
            return _on_equal_terms(entry, case, data, folder)
        return _by_hand(entry, case, data, folder)


def _auto(
    entry: Entry, case: Case, source: str, environment: dict[str, str] | None = None
) -> list[Found]:
    options = ["--minutes", entry.minutes, "--seed", entry.seed, "--metric", case.metric]
    options += entry.contestant.split()[1:]
    if case.columns:
        options += ["--label-column", case.columns[0], "--group-column", case.columns[1]]
    command = [sys.executable, "-P", "-m", "paretoscope", "search", source, "--json"]
    began = time.time()
    printed = subprocess.check_output(
        [*command, *map(str, options)], stderr=subprocess.DEVNULL, env=environment
    )
    wall, search = time.time() - began, read_run(json.loads(printed)["run"])
    # What the run's own clock missed, before and after, counts as having come first.
    missed, data = wall - search.row.elapsed, DataSet.open(search.info.id)
    found = [
        Found(missed + each.finished, each.objectives["error"], each.flops, each.params)
        for each in search.models
    ]
    return [
        each._replace(test=_test(model.design, model.weights(), data)) if needed else each
        for each, model, needed in zip(found, search.models, ever_on_front(found), strict=True)
    ]


def _on_equal_terms(entry: Entry, case: Case, data: DataSet, folder: Path) -> list[Found]:
    def test(line: Line) -> dict[str, float]:
        return _test(line["genes"], (folder / f"{line['number']}.safetensors").read_bytes(), data)

    script = (equal_terms.__file__, entry.contestant, data.info.id, folder, entry.seed)
    rest = (case.metric, *_hints(entry, case, data), time.time() + 60 * entry.minutes)
    commands = [(*script, core, *rest) for core in range(CORES)]
    return race(commands, folder, entry.minutes, test, ENVIRONMENT)


def _hints(entry: Entry, case: Case, data: DataSet) -> tuple[str, float]:
    """The flips that do no harm and the most FLOPs worth trying, found off the clock."""
    info, settings = data.info, Settings(minutes=entry.minutes, strategy="random")
    ceiling = Budget(settings, CORES).flops_ceiling("cpu", *own_workload(info))
    problem = DesignProblem(info, settings, ceiling=ceiling)
    design, recipe = problem.design(problem.scouts()[-1]), recipe_for(info, "none", case.metric)
    scores = train(Slice(info.id, design, recipe, Length(seconds=3), try_flips=True)).scores
    assert scores
    return str(scores.flips), min(ceiling, case.flops[1])


def _by_hand(entry: Entry, case: Case, data: DataSet, folder: Path) -> list[Found]:
    arrays, searches = write_arrays(data, folder / "arrays.npz"), entry.contestant == "today"
    images = plain.Images(arrays, "test")

    def test(line: Line) -> dict[str, float]:
        network = today.build(line["genes"], images) if searches else fine_tuned.build(images)
        network.load_state_dict(torch.load(folder / f"{line['number']}.pt"))
        return {case.metric: plain.score(network, images, "test")}

    seeds = range(100 * entry.seed, 100 * entry.seed + CORES)
    commands = [(today.__file__, arrays, folder, seed, case.flops[1]) for seed in seeds]
    if not searches:
        end = time.time() + 60 * entry.minutes
        commands = [(fine_tuned.__file__, arrays, folder, entry.seed, end)]
    return race(commands, folder, entry.minutes, test)


def _test(stored: Line, weights: bytes, data: DataSet) -> dict[str, float]:
    """As `paretoscope evaluate` scores, without the time that its intervals take."""
    design, info, chosen = read_design(stored), data.info, data.indices("test")
    network = placed(design.build(info), torch.device("cpu"))
    network.load_state_dict(load(weights))
    if info.task == "segment":
        pairs = ((data.mask(i), inference.segment(network, design, data.image(i))) for i in chosen)
        counts = np.sum([metrics.confusion(*pair, len(info.classes)) for pair in pairs], axis=0)
        return metrics.scores(counts, "segment")
    truth, chances = data.labels[chosen], inference.classify(network, data.images, chosen)
    counts = metrics.confusion(truth, chances.argmax(1), len(info.classes))
    return metrics.scores(counts, "classify") | {"auc": metrics.auc(truth, chances)}
