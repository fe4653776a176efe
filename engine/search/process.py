"""The detached process of one run: waits its turn, coordinates, and records how it ended.

Heavy imports come late. Whoever starts the process waits until it holds its lock.
"""

import os
import sys
import traceback
from contextlib import suppress
from time import monotonic

from filelock import BaseFileLock, Timeout

from paretoscope.engine.errors import UserError
from paretoscope.engine.search.forks import prepared_context
from paretoscope.engine.search.liveness import cores_lock, log_file, run_lock


def _coordinate(run_id: int, began: float, cores: BaseFileLock) -> str:
    queued = monotonic()
    while not _taken(cores):
        from paretoscope.engine.search.records import update

        if request := update(run_id, activity="Waiting for another search to end or pause").request:
            return request
    began += monotonic() - queued
    context = prepared_context()

    from paretoscope.engine.search.records import update

    run = update(run_id, status="running", activity="Starting")

    from paretoscope.engine.search.coordinator import Coordinator

    return Coordinator(run, lambda: run.elapsed + monotonic() - began).work(context)


def _taken(lock: BaseFileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(timeout=0.25)
    return lock.is_locked


def main(run_id: int) -> None:
    began = monotonic()
    # Two searches at once would each get half the speed, so they take turns.
    cores = cores_lock()
    with run_lock(run_id):
        print("ready", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        status, message = "failed", None
        try:
            status = _coordinate(run_id, began, cores)
        except UserError as error:
            message = str(error)
        except Exception as error:
            traceback.print_exc()
            message = f"{type(error).__name__}: {error}. The details are in {log_file(run_id)}."

        from paretoscope.engine.search.records import conclude

        conclude(run_id, status, message)
        cores.release()


if __name__ == "__main__":
    main(int(sys.argv[1]))
