"""The detached process of one run: waits its turn, coordinates, and records how it ended.

Heavy imports come late. Whoever starts the process waits until it holds its lock.
"""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

from paretoscope.engine import loading
from paretoscope.engine.clock import awake
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.liveness import cores_lock, log_file, run_lock, takes_turn
from paretoscope.engine.search.workers.forks import prepared_context

if TYPE_CHECKING:
    from paretoscope.engine.search.workers.pool import Pool

QUEUED = "Waiting for another search to end or pause"


class _Requested(Exception):
    """A pause or a stop, before the run's turn had come."""


def _wait(run_id: int, activity: str, over: Callable[[], object]) -> float:
    """Gives the seconds that it took, which cost no budget."""
    began = awake()
    while not over():
        from paretoscope.engine.search.records import update

        if request := update(run_id, activity=activity).request:
            raise _Requested(request)
    return awake() - began


def _local_pool(run_id: int, held: ExitStack) -> tuple["Pool", float]:
    # Two searches at once would each get half the speed, so they take turns.
    cores = cores_lock()
    held.callback(cores.release)
    waited = _wait(run_id, QUEUED, lambda: takes_turn(run_id, cores))
    context = prepared_context()

    with loading.for_good():
        from paretoscope.engine.search.records import update
        from paretoscope.engine.search.settings import Settings

        settings = Settings.model_validate(
            update(run_id, status="running", activity="Starting").settings
        )

        from paretoscope.engine.search import coordinator  # noqa: F401 (loads while workers do)
        from paretoscope.engine.search.workers import pool
        from paretoscope.engine.training.devices import find_device

    device = find_device(settings.device)
    usual = device.cards * pool.worker_count(device.kind, replayed=not settings.published)
    workers = pool.LocalPool(context, settings.workers or usual, device)
    return held.enter_context(closing(workers)), waited


def _cluster_pool(run_id: int, held: ExitStack) -> tuple["Pool", float]:
    from paretoscope.engine.results.reading import read_run
    from paretoscope.engine.search.coordinator import NO_WORKER
    from paretoscope.engine.search.workers.cluster import ClusterPool

    run = read_run(run_id)
    workers = held.enter_context(closing(ClusterPool(run.settings, run.info)))
    return workers, _wait(run_id, NO_WORKER, lambda: workers.collect(0.25) or workers.size)


def _coordinate(run_id: int, on_cluster: bool, began: float, held: ExitStack) -> str:
    pool, waited = (_cluster_pool if on_cluster else _local_pool)(run_id, held)

    from paretoscope.engine.search.coordinator import Coordinator
    from paretoscope.engine.search.records import update

    run = update(run_id, status="running", activity="Starting")
    return Coordinator(run, lambda: run.elapsed + awake() - began - waited, pool).work()


def main(run_id: int, on_cluster: bool) -> None:
    began = awake()
    with run_lock(run_id), ExitStack() as held:
        with suppress(OSError):  # whoever started it may have been killed
            print("ready", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        status, message = "failed", None
        try:
            status = _coordinate(run_id, on_cluster, began, held)
        except _Requested as request:
            status = str(request)
        except UserError as error:
            message = str(error)
        except Exception as error:
            traceback.print_exc()
            message = f"{type(error).__name__}: {error}. The details are in {log_file(run_id)}."

        from paretoscope.engine.search.records import conclude

        conclude(run_id, status, message)


if __name__ == "__main__":
    main(int(sys.argv[-1]), "--cluster" in sys.argv)
    gc.freeze()  # or the next search would share its cores with a sweep of all that is loaded
