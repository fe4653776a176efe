"""Real coordinators and workers."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing import active_children, get_context
from types import ModuleType

import psutil
import pytest

from paretoscope.app.widgets.runs import _pace
from paretoscope.benchmarks import faults
from paretoscope.engine import storage
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import read_run, read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers.pool import LocalPool
from paretoscope.engine.training.devices import Device
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice

from driving import document, until
from slicing import CLASSIFIER


def start(**given):
    settings = {"population": 3, "steps": 40, "limits": {"flops": 3e5}, "device": "cpu"} | given
    return runs.start(import_data("digits").info, Settings(**settings))


def finished(run_id):
    runs.wait(run_id)
    run = read_run(run_id)
    assert run.row.status == "finished", run.row.message
    return run


def coordinator_of(run_id):
    def is_it(process):
        return process.cmdline()[-2:] == ["paretoscope.engine.search.process", str(run_id)]

    return next(p for p in psutil.Process().children() if p.status() != "zombie" and is_it(p))


def alive(processes):
    return [p for p in psutil.wait_procs(processes, 0.1)[1] if p.status() != "zombie"]


def test_one_seed_gives_one_result_through_pause_crash_and_other_workers(monkeypatch):
    unbroken = finished(start(generations=3, workers=2))

    run_id = start(generations=3, workers=1)
    until(lambda: len(read_run(run_id).trials) >= 1)
    runs.pause(run_id)
    runs.wait(run_id)
    paused = read_run(run_id)
    assert paused.row.status == "paused"

    runs.resume(run_id)
    until(lambda: len(read_run(run_id).trials) > len(paused.trials))
    family = coordinator_of(run_id).children(recursive=True)
    coordinator_of(run_id).kill()
    until(lambda: read_run(run_id).row.status == "interrupted")
    until(lambda: not alive(family))

    monkeypatch.setenv("PARETOSCOPE_START_METHOD", "spawn")
    runs.resume(run_id, workers=2)
    broken = finished(run_id)

    assert faults.essence(broken.id) == faults.essence(unbroken.id)
    assert [each.number for each in broken.generations] == [0, 1, 2, 3]
    assert not list(storage.run_folder(run_id).glob("*checkpoint*"))


@pytest.mark.parametrize("method", ["random", "ga-cnn"])
def test_kills_at_random_moments_change_nothing(method):
    kills, _, differing = faults.trial(method, kills=3, seed=1)
    assert (kills.total(), differing) == (3, 0)


def test_stop_keeps_the_models_and_leaves_no_process():
    run_id = start(generations=1000, workers=1)
    until(lambda: read_run(run_id).models)
    family = coordinator_of(run_id).children(recursive=True)
    runs.stop(run_id)
    runs.wait(run_id)

    run = read_run(run_id)
    assert run.row.status == "stopped"
    assert all(model.weights() for model in run.front)
    assert {each.number for each in run.generations} == {t.generation for t in run.trials}
    until(lambda: not alive(family))
    with pytest.raises(UserError, match="stopped"):
        runs.resume(run_id)


def test_commands_at_once_never_meet_a_locked_database(searched):
    runs.resume(1, workers=1, minutes=30)
    model = read_run(2).front[0].id
    commands = [("runs",), ("keep", model, "--name", "a"), ("pick", 2), ("front", 1)] * 2
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(lambda each: document(*each), commands))


def test_runs_take_turns_and_deleting_one_lets_the_next_begin():
    first = start(minutes=30, workers=1)
    until(lambda: read_run(first).row.status == "running")
    second = start(minutes=0.01, workers=1)
    until(lambda: read_run(first).models)
    assert read_run(second).row.status == "queued"
    assert _pace(read_run(second)) == 5  # a page that waits with it leaves the cores to the first
    with pytest.raises(UserError, match=f"{first}, {second}"):
        runs.remove_data(read_run(first).info.id)

    runs.delete(first)

    assert finished(second).models  # however short the budget
    assert [run.id for run in read_runs()] == [second]
    assert not storage.run_folder(first).exists()


def test_a_run_whose_data_is_gone_fails_and_says_why():
    info = import_data("digits").info.model_copy(update={"id": "f" * 16})
    run_id = runs.start(info, Settings(generations=1, population=2, workers=1))
    runs.wait(run_id)
    row = read_run(run_id).row
    assert row.status == "failed"
    assert "no longer stored" in row.message


def test_a_slice_that_is_abandoned_takes_its_process_along(monkeypatch):
    # Streamlit's tests leave a page there, which a spawned process would run.
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    info = import_data("digits").info
    work = Slice(info.id, CLASSIFIER, recipe_for(info, "none", "accuracy"), Length(steps=10**9))
    with closing(LocalPool(get_context("spawn"), 1, Device("cpu", "CPU"))) as pool:
        until(lambda: pool.collect(0.1) or pool.has_room())
        (hung,) = active_children()
        pool.submit(7, work)
        pool.abandon(7)
        (fresh,) = active_children()
        assert (pool.busy, hung.is_alive(), fresh.is_alive()) == (set(), False, True)
