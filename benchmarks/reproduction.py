"""The five published methods beside their baselines and a random search, as one table.

    python benchmarks/reproduction.py DATA WORK [--seeds 0,1] [--only skin] [--table | --alone]

DATA holds the public data sets (see docs/methods.md), and Fashion-MNIST comes from Debian's
dataset-fashion-mnist. All runs are kept in WORK: given again, the command goes on where it stopped.
Each experiment has one core and the quick budget, which no clock steers, so a seed gives the same
scores on a busy machine as on a quiet one.

--alone runs only each method's own search, with all cores and one after another, and prints its
time. The whole command then builds on those runs.
"""

import argparse
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

from paretoscope.benchmarks import public_data
from paretoscope.engine.data.importing import import_together
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView, read_run, read_runs
from paretoscope.engine.results.scores.evaluating import evaluate
from paretoscope.engine.search import derived, runs
from paretoscope.engine.search.objectives import METRICS, in_words
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers.pool import worker_count
from paretoscope.engine.storage import write_whole

Result = dict[str, dict[str, Any]]
"""The test scores and costs of each contender's model."""


class Experiment(NamedTuple):
    method: str
    data: str
    metric: str
    published: str
    random_generations: int | None = None
    """Where the method makes more than a population of proposals a generation."""

    def settings(self, seed: int) -> dict[str, Any]:
        return {"method": self.method, "metric": self.metric, "seed": seed}


EXPERIMENTS = (
    Experiment("adamo", "steel", "f1", "lost", 5),
    Experiment("adamo", "chase_db1", "f1", "lost", 5),
    Experiment("adamo", "mix", "f1", "lost", 5),
    Experiment("channel-groups", "blood.npz", "accuracy", "92.7"),
    Experiment("single-path", "skin", "balanced_accuracy", "69.8"),
    Experiment("ga-cnn", "fashion", "accuracy", "lost"),
    Experiment("ga-cnn", "cifar10_part", "accuracy", "87.6"),
    Experiment("tvcae", "breastmnist.npz", "accuracy", "over 90 at times", 5),
)
CARRIED = "Cell from blood_photos"


def imported(name: str, shared: Path, folder: Path) -> DataInfo:
    retinas, options = shared / "chase_db1", DataOptions()
    match name:
        case "steel":
            sources = [public_data.steel(shared / name, folder / name)]
        case "chase_db1":
            sources = [public_data.chase(retinas, folder / name)]
        case "mix":
            sources = [
                public_data.steel(shared / "steel", folder / "steel"),
                public_data.chase_like_steel(retinas, folder / "retinas"),
            ]
        case "fashion":
            sources = [public_data.fashion(folder / "fashion.npz")]
        case "skin":
            sources = [str(shared / name)]
            options = DataOptions(label_column="dx", group_column="lesion_id")
        case _:
            sources = [str(shared / name)]
    return import_together(sources, options).info


def finished(run_id: int) -> RunView:
    if read_run(run_id).resumable:
        runs.resume(run_id)
    runs.wait(run_id)
    run = read_run(run_id)
    if run.row.status != "finished":
        raise RuntimeError(f"run {run_id} is {run.row.status}: {run.row.message}")
    return run


def searched(info: DataInfo, workers: int | None = 1, **given: Any) -> RunView:
    """The run of these settings, whether it is new, was cut off, or has ended."""
    settings = Settings(workers=workers, **given).suited_to(info)
    same = (run for run in read_runs() if run.info.id == info.id)
    known = [r.id for r in same if r.settings.model_copy(update={"workers": workers}) == settings]
    return finished(known[0] if known else runs.start(info, settings))


def contenders(
    experiment: Experiment, seed: int, shared: Path, folder: Path
) -> Iterator[tuple[str, Model | None]]:
    info = imported(experiment.data, shared, folder)
    given = experiment.settings(seed)
    ours = searched(info, **given)
    yield "ours", ours.own_pick
    control = searched(info, strategy="random", generations=experiment.random_generations, **given)
    yield "random", control.own_pick
    if experiment.method == "single-path":
        # Only its cell is wanted. The two sets share no image.
        other = searched(imported("blood_photos", shared, folder), final_epochs=1, **given)
        yield CARRIED, searched(info, cell=derived.cell_of(other.models[0].id), **given).own_pick
    if not ours.baseline_runs:
        derived.train_baselines(ours.id)
    for run in read_run(ours.id).baseline_runs:
        finished(run.id)
    yield from ((each.title, each.model) for each in read_run(ours.id).baselines)


def result_file(work: Path, experiment: Experiment, seed: int) -> Path:
    return work / f"{experiment.method}-{experiment.data}-{seed}" / "result.json"


def move_into(folder: Path) -> None:
    """Each experiment has a home of its own, as the runs of one home take turns."""
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["PARETOSCOPE_HOME"] = str(folder / "home")


def time_alone(experiment: Experiment, seed: int, shared: Path, work: Path) -> None:
    move_into(folder := result_file(work, experiment, seed).parent)
    info = imported(experiment.data, shared, folder)
    run = searched(info, None, **experiment.settings(seed))
    expected = runs.expected_seconds(info, run.settings)
    times = f"{run.row.elapsed:.0f} s, estimated {expected:.0f} s, on {run.row.device}"
    print(f"{folder.name}: {times}; best {run.best} on validation", flush=True)


def conduct(experiment: Experiment, seed: int, shared: Path, work: Path) -> None:
    file = result_file(work, experiment, seed)
    if file.exists():
        return
    move_into(file.parent)
    torch.set_num_threads(1)
    result: Result = {}
    for name, model in list(contenders(experiment, seed, shared, file.parent)):
        assert model
        test = evaluate(model)
        scores = {"": test.metrics, **test.sources}
        result[name] = {
            "scores": {source: each[experiment.metric] for source, each in scores.items()},
            "flops": model.flops,
            "params": model.params,
            "steps": model.steps,
            "seconds": model.seconds,
            "design": model.summary,
        }
    write_whole(file, json.dumps(result, indent=1).encode())
    print("Done:", file.parent.name, flush=True)


def cell(results: Sequence[Result], name: str, source: str) -> str:
    """A score for each seed, and the mean cost."""
    each = [result[name] for result in results if name in result]
    scores = ", ".join(f"{100 * one['scores'][source]:.1f}" for one in each)
    return f"{scores} ({in_words('flops', fmean(one['flops'] for one in each), brief=True)})"


def rows(experiment: Experiment, results: Sequence[Result]) -> Iterator[Sequence[str]]:
    method, data, metric = f"`{experiment.method}`", experiment.data, METRICS[experiment.metric]
    others = [name for name in results[0] if name not in ("ours", "random", CARRIED)]
    for source in results[0]["ours"]["scores"]:
        baselines = "<br>".join(f"{name} {cell(results, name, source)}" for name in others)
        ours, control = (cell(results, name, source) for name in ("ours", "random"))
        title = f"{data}: {source}" if source else data
        yield method, title, metric, experiment.published, ours, baselines, control
    if CARRIED in results[0]:
        carried = cell(results, CARRIED, "")
        yield method, f"{data}, {CARRIED.lower()}", metric, experiment.published, carried, "", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", default="0")
    parser.add_argument("--only", help="methods or data sets, with commas")
    parser.add_argument("--alone", action="store_true", help="only time the quick budgets")
    parser.add_argument("--table", action="store_true", help="only print what is done")
    given = parser.parse_args()
    seeds, work = [int(seed) for seed in given.seeds.split(",")], given.work.resolve()
    only = set((given.only or "").split(","))
    chosen = [each for each in EXPERIMENTS if not given.only or {each.method, each.data} & only]
    jobs = [(each, seed, given.data.resolve(), work) for seed in seeds for each in chosen]
    if given.alone:
        for job in jobs:
            time_alone(*job)
        return
    if not given.table:
        with ProcessPoolExecutor(worker_count("cpu"), get_context("spawn")) as pool:
            list(pool.map(conduct, *zip(*jobs, strict=True)))
    print("| Method | Data | Metric | Published | Ours | Baselines | Random search |")
    print("| --- " * 7 + "|")
    for experiment in chosen:
        files = (result_file(work, experiment, seed) for seed in seeds)
        if results := [json.loads(file.read_bytes()) for file in files if file.exists()]:
            for row in rows(experiment, results):
                print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
