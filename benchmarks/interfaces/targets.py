"""The speeds that are aimed at, each beside its reference."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from random import Random
from statistics import median
from time import perf_counter

import paretoscope
from paretoscope.benchmarks.interfaces import plain_predict
from paretoscope.benchmarks.interfaces.browser import (
    DASHBOARD,
    PAGES,
    POINTS,
    empty_app,
    tab_on,
    visit,
    wait_until_whole,
)
from paretoscope.benchmarks.interfaces.timing import (
    COMMAND,
    PYTHON,
    Bench,
    Row,
    against,
    command,
    process,
    timed,
)
from paretoscope.db.tables import Trial
from paretoscope.engine import storage
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.home import home
from paretoscope.engine.results.reading import read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

TORCH, EMPTY = "`import torch`", "an empty app"
PREDICTED = 10_000


def _padded(bench: Bench, models: int) -> int:
    """A copy of a real run in a new home, filled up with worse copies of its models."""
    run, rng = bench.searched("cifar10_part"), Random(0)
    original, real = home(), [trial for trial in run.trials if not trial.failure]
    bench.new_home()
    shutil.copytree(original, home(), dirs_exist_ok=True)
    with storage.database(writes=True) as session:
        for number in range(len(run.trials), models):
            trial = Trial(**rng.choice(real).model_dump(exclude={"id", "curve"}))
            trial.objectives["error"] += 0.1 * rng.random()
            trial.number, trial.generation, trial.finished = number, number // 8, run.row.elapsed
            session.add(trial)
    return run.id


def commands(bench: Bench) -> Iterator[Row]:
    yield against("`--help`", timed(partial(command, "--help")), TORCH, bench.torch_import, 0.75)
    for models in (100, 10_000):
        run = _padded(bench, models)
        for arguments in (("runs",), ("front", run), ("pick", run)):
            what, seconds = (
                f"`{arguments[0]}`, {models:,} models",
                timed(partial(command, *arguments)),
            )
            yield against(what, seconds, TORCH, bench.torch_import, 0.75)


def first_point(bench: Bench) -> Iterator[Row]:
    def stop() -> None:
        for run in read_runs():
            runs.stop(run.id)
            runs.wait(run.id)

    unit = bench.torch_import
    bench.new_home()
    with tab_on() as (page, _):
        wait_until_whole(page, *PAGES["Home"])
        page.wait_for_timeout(2000)  # to read what the button says
        page.get_by_role("button", name="sample search").click()
        seconds = timed(partial(page.wait_for_function, POINTS), 1)
    stop()
    yield against("Sample button to the first point", seconds, TORCH, unit, 4)
    bench.new_home()
    with tab_on((*COMMAND, "demo", "--no-browser", "--port"), "present") as (page, began):
        page.wait_for_function(POINTS)
        seconds = perf_counter() - began
    while len(read_runs()) < 3:
        stop()
    stop()
    yield against("Launch of `demo` to the first point", seconds, TORCH, unit, 4)


def pages(bench: Bench) -> Iterator[Row]:
    def start(server: tuple[str, ...], title: str) -> float:
        with tab_on(server) as (page, began):
            wait_until_whole(page, title)
            return perf_counter() - began

    bench.searched("cifar10_part")
    empty = tuple(empty_app(bench.folder()))
    pairs = [(start(DASHBOARD, "Paretoscope"), start(empty, "One")) for _ in range(3)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    yield against("Dashboard start", ours, EMPTY, theirs, 2)
    with tab_on(empty) as (page, _):
        wait_until_whole(page, "One")
        theirs = median(visit(page, name, [name]) for name in ("Two", "One") * 4)
    with tab_on() as (page, _):
        wait_until_whole(page, *PAGES["Home"])
        links = list(PAGES)[::-1]
        rounds = [{link: visit(page, link) for link in links} for _ in range(4)]
    for link in PAGES:
        again = median(each[link] for each in rounds[1:])
        yield against(f"To {link} (first visit {rounds[0][link]:.1f})", again, EMPTY, theirs, 2)


def many_models(bench: Bench) -> Iterator[Row]:
    def visits(models: int) -> dict[str, float]:
        _padded(bench, models)
        with tab_on(path="data") as (page, _):
            wait_until_whole(page, *PAGES["Data"])
            rounds = [{link: visit(page, link) for link in ("Monitor", "Choose")} for _ in range(4)]
        again = {f"{link} again": median(each[link] for each in rounds[1:]) for link in rounds[0]}
        return rounds[0] | again

    few, many = visits(100), visits(10_000)
    for what, seconds in many.items():
        yield against(f"{what}, 10,000 models", seconds, "100 models", few[what], 2)


def watched(bench: Bench) -> Iterator[Row]:
    """The same repeatable search, by turns with and without a dashboard on the same two cores."""
    bench.new_home()
    info = import_data(bench.data("cifar10_part")).info
    settings = Settings(method="random", generations=4, steps=200, limits={"flops": 3e6})

    def search(watching: bool) -> float:
        runs.pause(run_id := runs.start(info, settings))
        runs.wait(run_id)
        with ExitStack() as stack:
            if watching:
                page, _ = stack.enter_context(tab_on(path="monitor"))
                wait_until_whole(page, f"Run {run_id}", "window.Plotly")
            runs.resume(run_id)
            return timed(partial(runs.wait, run_id), 1)

    pairs = [(search(False), search(True)) for _ in range(2)]
    alone, beside = map(median, zip(*pairs, strict=True))
    yield against("A search with Monitor open", beside, "without", alone, 1.05)


def predicting(bench: Bench) -> Iterator[Row]:
    model, out = bench.searched("cifar10_part").front[0], bench.folder()
    for source, size in (("cifar10_part", "32"), ("skin", "200")):
        folder, files = bench.folder(), sorted((bench.public / source).rglob("*.jpg"))
        for number, file in enumerate(islice(cycle(files), PREDICTED)):
            shutil.copy(file, folder / f"{number}.jpg")
        what = f"`predict`, {PREDICTED:,} images of {size} px"
        ours = timed(partial(paretoscope.predict, model, folder, out, overwrite=True))
        plain = partial(plain_predict.predict, model, folder, out / "plain.csv", 0)
        yield against(f"{what}, Python", ours, "`DataLoader` loop", timed(plain), 0.5)
        ours = timed(partial(command, "predict", model.id, folder, "--out", out, "--overwrite"), 1)
        script = (*PYTHON, plain_predict.__file__, model.id, folder, out / "plain.csv")
        theirs = min(timed(partial(process, *script, workers), 1) for workers in (0, 2))
        yield against(f"{what}, command", ours, "that as a script", theirs, 0.5)


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__: part for part in (commands, first_point, pages, many_models, watched, predicting)
}
