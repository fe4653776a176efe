"""The real coordinator and database, with stand-in slices that can go wrong."""

import errno
import os
from collections import Counter
from math import inf

import pytest

from paretoscope.benchmarks.scale import Waiting, coordinate
from paretoscope.engine import clock, storage
from paretoscope.engine.errors import UserError
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.fronts import front_of
from paretoscope.engine.results.reading import read_model, read_run
from paretoscope.engine.search import records, runs
from paretoscope.engine.search.coordinator import Coordinator
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers import slicing
from paretoscope.engine.training.slices import Outcome

RANDOM = Settings(method="random", generations=8, objectives=("error", "flops"))


class Faulty(Waiting):
    """Trial 3 dies once, 4 always dies, and 5 always hangs."""

    def __init__(self):
        super().__init__(2, instant=True)
        self.tries = Counter()

    def submit(self, ticket, work, alone=False):
        assert alone == bool(self.tries[ticket])
        self.tries[ticket] += 1
        super().submit(ticket, work)
        if ticket == 4 or (ticket, self.tries[ticket]) == (3, 1):
            self._ends[ticket] = 0, Outcome(failure="It died.", doubtful=True)
        elif ticket == 5:
            self._ends[ticket] = inf, None


def test_a_design_that_kills_or_hangs_its_worker_costs_only_itself(monkeypatch):
    monkeypatch.setattr(slicing, "patience", lambda *_: 0.3)
    coordinate(Settings(generations=2), pool := Faulty())
    run = read_run(1)
    died, hung = run.failures
    assert (died.number, hung.number, len(run.models)) == (4, 5, 16)
    assert hung.failure.startswith("It gave no answer in")
    assert [pool.tries[number] for number in (2, 3, 4, 5)] == [1, 2, 3, 2]
    with pytest.raises(UserError, match="no model"):
        read_model(died.id)


class NoGraphs(Waiting):
    refused = 0

    def submit(self, ticket, work, alone=False):
        super().submit(ticket, work)
        if work.graphs:
            self.refused += 1
            self._ends[ticket] = 0, Outcome(failure="Cannot record.", doubtful=True)


def test_a_card_that_records_no_graphs_soon_trains_without_them():
    coordinate(Settings(generations=2), pool := NoGraphs(1, instant=True))
    assert (len(read_run(1).models), read_run(1).failures, pool.refused) == (18, [], 3)


def test_only_weights_that_no_front_or_limit_ever_needed_are_dropped():
    coordinate(RANDOM, Waiting(3, instant=True))
    run = read_run(1)
    for order in (run.models, sorted(run.models, key=lambda model: model.id)):
        for count in range(len(order)):
            arrived = sorted(order[: count + 1], key=lambda model: model.number)
            assert all(model.usable for model in front_of(arrived, run.settings))
    for model in run.models:
        assert pick(run, "accuracy", {"params": model.params}).model.usable
    dropped = [model for model in run.models if not model.usable]
    assert len(dropped) > len(run.models) / 4
    for use in (dropped[0].weights, lambda: dossiers.keep(dropped[0].id)):
        with pytest.raises(UserError, match="has no weights"):
            use()


class Heir(Waiting):
    """Fails if a parent's weights are gone."""

    def submit(self, ticket, work, alone=False):
        job = next(job for job in self.coordinator.plan.jobs if job.number == ticket)
        assert job.parent is None or work.start
        super().submit(ticket, work)


@pytest.mark.parametrize(
    "given", [{"minutes": 0.3}, {"generations": 3}, {"method": "random", "minutes": 0.3}]
)
def test_a_finished_run_goes_on_with_more_time(given, monkeypatch):
    monkeypatch.setattr(runs, "launch", lambda *_: None)
    coordinate(Settings(**given), pool := Heir(2, instant=True), lambda: pool.worked / 2)
    with pytest.raises(UserError, match="Only a finished run"):
        runs.resume(1, minutes=1)
    records.conclude(1, "finished")
    before = read_run(1)
    earlier = (len(before.models), len(before.generations))

    runs.resume(1, minutes=0.5)
    pool.coordinator = Coordinator(records.load(1), lambda: pool.worked / 2, pool)
    assert pool.coordinator.work() == "finished"

    run = read_run(1)
    assert run.row.elapsed == pytest.approx(before.row.elapsed + 30, abs=4)
    assert len(run.models) > earlier[0] + 4
    assert min(model.generation for model in run.models[earlier[0] :]) == earlier[1]
    assert [each.number for each in run.generations] == list(range(run.last_generation + 1))


def test_a_full_disk_is_named_and_loses_nothing(monkeypatch):
    coordinate(RANDOM, Waiting(2, instant=True))
    syncs, sync = iter(range(99)), os.fsync

    def fill_up(file):
        if next(syncs) >= 20:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        with pytest.raises(UserError, match="No space left"):
            coordinate(RANDOM, pool := Waiting(2, instant=True))
        assert not list(storage.run_folder(2).glob("*.part"))

    assert len(read_run(2).models) == 20
    pool.close()
    pool.coordinator = Coordinator(records.load(2), lambda: 0, pool)
    pool.coordinator.work()
    assert [m.design for m in read_run(2).models] == [m.design for m in read_run(1).models]


def test_the_clock_leaves_out_sleep():
    awake = clock.Clock(iter((0, 1, 2, 3602, 3603)).__next__)
    assert [awake() for _ in range(4)] == [1, 2, 2, 3]


def test_a_dead_run_shows_as_such_where_that_cannot_be_written_down(monkeypatch):
    coordinate(Settings(generations=1), Waiting(2, instant=True))

    def write_on_a_full_disk(*_, **__):
        with storage.database(writes=True) as session:
            session.connection().exec_driver_sql("PRAGMA max_page_count=1")
            session.connection().exec_driver_sql("UPDATE run SET message = zeroblob(1e7)")

    monkeypatch.setattr(records, "update", write_on_a_full_disk)
    row = read_run(1).row
    assert (row.status, "disk is full" in row.message) == ("interrupted", True)
