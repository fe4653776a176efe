"""The real coordinator and database, with stand-in slices that only wait.

    python benchmarks/scale.py busy [--workers 64] [--minutes 3]
    python benchmarks/scale.py long [--models 20000] [--method random]

`busy` gives the share of the workers' time that `auto` fills. `long` has slices that take no time,
and gives the coordinator's time a model over the first tenth of the run and over all of it.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from math import inf
from random import Random

import numpy as np

from paretoscope.db.tables import Run
from paretoscope.engine import storage
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.home import home, size_of
from paretoscope.engine.search.coordinator import Coordinator
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.training.checkpoints import Reached
from paretoscope.engine.training.devices import Device
from paretoscope.engine.training.slices import Outcome, Scores, Slice

DATA = "synthetic-cells"
WEIGHTS = bytes(100_000)


class Waiting:
    """A pool whose slices give made-up scores, the better for more FLOPs and steps."""

    device = Device("cpu", "stand-in")
    coordinator: Coordinator

    def __init__(self, size: int, instant: bool) -> None:
        self.size, self._instant = size, instant
        self._ends: dict[int, tuple[float, Outcome]] = {}
        self._trained: dict[int, float] = {}
        self.worked = 0.0
        self.finished: list[float] = []

    @property
    def busy(self) -> set[int]:
        return set(self._ends)

    def has_room(self, alone: bool = False) -> bool:
        return len(self._ends) < self.size

    def submit(self, ticket: int, work: Slice, alone: bool = False) -> None:
        flops = self.coordinator.planner.problem.costs(work.design).flops
        pace, before = 0.003 + flops * 1e-8, self._trained.pop(ticket, 0)
        whole = min(work.length.seconds or inf, pace * (work.length.steps or inf))
        seconds = (
            max(0.01, whole - before)
            if self._instant
            else np.clip(whole - before, 0.01, work.seconds)
        )
        reached = Reached(steps=1 + int((before + seconds) / pace), seconds=before + seconds)
        outcome = Outcome(WEIGHTS, reached)
        if reached.seconds < whole - 1e-6:
            self._trained[ticket] = reached.seconds
        else:
            error = 0.5 * flops**-0.15 + 0.5 * reached.steps**-0.5 + Random(work.seed).random() / 20
            scores = Scores({"accuracy": 1 - error}, np.eye(2, dtype=np.int64), 0.0, flips="all")
            outcome = Outcome(WEIGHTS, reached, scores)
        self.worked += seconds
        self._ends[ticket] = time.monotonic() + seconds * (not self._instant), outcome

    def collect(self, timeout: float) -> list[tuple[int, Outcome]]:
        soonest = min((end for end, _ in self._ends.values()), default=inf)
        time.sleep(np.clip(soonest - time.monotonic(), 0, timeout))
        now = time.monotonic()
        due = [(t, self._ends.pop(t)[1]) for t, (end, _) in list(self._ends.items()) if end <= now]
        self.finished += [now for _, outcome in due if outcome.scores]
        return due

    def abandon(self, ticket: int) -> None:
        del self._ends[ticket]

    def close(self) -> None:
        self._ends.clear()


def coordinate(
    settings: Settings,
    pool: Waiting,
    clock: Callable[[], float] | None = None,
    data: str = "digits",
) -> float:
    """The seconds that the run took."""
    info = import_data(data).info
    stored = settings.suited_to(info).model_dump(mode="json")
    with storage.database(writes=True) as session:
        session.add(run := Run(created=0, data_id=info.id, data=info.model_dump(), settings=stored))
    home("runs", str(run.id))
    began = time.monotonic()
    pool.coordinator = Coordinator(run, clock or (lambda: time.monotonic() - began), pool)
    pool.coordinator.work()
    pool.finished = [each - began for each in pool.finished]
    return time.monotonic() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("busy", "long"))
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--models", type=int, default=20_000)
    parser.add_argument("--method", default="random")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = scratch
        pool = Waiting(given.workers, instant=given.kind == "long")
        if given.kind == "busy":
            seconds = coordinate(Settings(minutes=given.minutes), pool, data=DATA)
            share = pool.worked / (pool.size * seconds)
            print(f"{len(pool.finished):,} models in {seconds:.0f} s. Busy: {share:.1%}")
            return
        settings = Settings(method=given.method, generations=1 + given.models // 8, population=8)
        coordinate(settings, pool, data=DATA)
        count = len(pool.finished)
        early, whole = (1000 * pool.finished[n - 1] / n for n in (count // 10, count))
        print(f"A model: {early:.1f} ms over {count // 10:,}, {whole:.1f} ms over {count:,}")
        print(f"Ratio {whole / early:.2f}. Weights kept: {size_of(home('runs')) // len(WEIGHTS):,}")


if __name__ == "__main__":
    main()
