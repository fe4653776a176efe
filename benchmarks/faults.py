"""Kills at seeded random moments of tiny runs, whose fronts must come out as if unbroken.

    python benchmarks/faults.py [--kills 100] [--seed 0]

It kills only processes of the runs that it starts, in a temporary home. The exit status is 1 if a
front differs, a killed run goes on showing as running, or a process is left behind.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

import psutil

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.search import runs
from paretoscope.engine.search.methods.registry import METHODS
from paretoscope.engine.search.settings import Settings

VICTIMS = ("worker", "worker", "fork server", "coordinator", "everything")
PROMPT = 10
"""Seconds in which a kill must show, and its orphans end."""


def tiny(method: str) -> tuple[str, Settings]:
    common = {"method": method, "population": 3, "generations": 3, "device": "cpu"}
    if not METHODS[method].published:
        return "digits", Settings.of(steps=40, limits={"flops": 3e5}, **common)
    brief = {"epochs": 1, "final_epochs": 1, "validation": 60, "steps": 6}
    data, side = ("synthetic-grains", 24) if method == "adamo" else ("digits", 4)
    return data, Settings.of(side=side, **brief, **common)


def essence(run_id: int) -> object:
    """Every trial's scores, the generations, and the weights of the front."""
    run = read_run(run_id)
    return (
        run.row.status,
        [(each.number, each.design, each.metrics, each.failure) for each in run.trials],
        [(each.number, each.population) for each in run.generations],
        [(model.number, model.weights()) for model in run.front],
    )


def family_of(run_id: int) -> dict[str, list[psutil.Process]]:
    """By victim. Empty if the run has ended."""
    for process in psutil.Process().children():
        with suppress(psutil.Error):
            if process.cmdline()[-2:] == ["paretoscope.engine.search.process", str(run_id)]:
                servers = [each for each in process.children() if each.children()]
                return {
                    "worker": [each for server in servers for each in server.children()][:1],
                    "fork server": servers,
                    "coordinator": [process],
                    "everything": [process, *process.children(recursive=True)],
                }
    return {}


def _within(seconds: float, condition: Callable[[], object]) -> bool:
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.03)
    return bool(condition())


def _living(processes: list[psutil.Process]) -> Iterator[psutil.Process]:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                yield process


def strike(run_id: int, victim: str) -> bool:
    """Kill, check, and resume if that is needed. False if there was nothing to kill."""
    family, before = family_of(run_id), len(read_run(run_id).trials)
    for process in family.get(victim, ()):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    if victim in ("coordinator", "everything") and family:
        assert _within(PROMPT, lambda: not read_run(run_id).active), "it still shows as running"
        assert _within(PROMPT, lambda: not any(_living(family["everything"]))), "an orphan lives"
        assert len(read_run(run_id).trials) >= before, "a trial was lost"
        if read_run(run_id).row.status != "finished":
            runs.resume(run_id, workers=1 + before % 2)
    return bool(family.get(victim))


def broken(start: Callable[[], int], rng: Random, most: int) -> tuple[int, list[str]]:
    """A run that is killed until it ends, or `most` times, and the victims."""
    run_id, victims = start(), list[str]()
    while len(victims) < most and read_run(run_id).active:
        if rng.random() < 0.15:  # as it starts
            time.sleep(rng.uniform(0, 3))
        else:
            count = len(read_run(run_id).trials)
            _within(60, lambda: len((r := read_run(run_id)).trials) > count or not r.active)  # noqa: B023
            time.sleep(rng.uniform(0, 0.2))
        victim = rng.choice(VICTIMS)
        victims += [victim] * (read_run(run_id).active and strike(run_id, victim))
    runs.wait(run_id)
    return run_id, victims


def trial(method: str, kills: int, seed: int) -> tuple[Counter[str], int, int]:
    """The kills by victim, the runs that they took, and how many of those came out otherwise."""
    source, settings = tiny(method)
    info, rng = import_data(source).info, Random(f"{seed} {method}")
    runs.wait(unbroken := runs.start(info, settings))
    assert read_run(unbroken).front, read_run(unbroken).row.message
    done, equal = Counter[str](), []
    while done.total() < kills:
        run_id, victims = broken(lambda: runs.start(info, settings), rng, kills - done.total())
        done.update(victims)
        equal.append(essence(run_id) == essence(unbroken))
    return done, len(equal), equal.count(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given, differing = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as home:
        os.environ["PARETOSCOPE_HOME"] = home
        for place, method in enumerate(METHODS):
            share = len(range(place, given.kills, len(METHODS)))
            kills, count, wrong = trial(method, share, given.seed)
            print(f"{method}: {dict(kills)} in {count} runs, of which {wrong} differ", flush=True)
            differing += wrong
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
