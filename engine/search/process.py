"""The detached process of one run: waits its turn, coordinates, and records how it ended.

Heavy imports come late. Whoever starts the process waits until it holds its lock.
"""

import os
import sys
import traceback
from time import monotonic

from filelock import FileLock, Timeout

from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.search.forks import prepared_context
from paretoscope.engine.search.liveness import run_lock


def _coordinate(run_id: int, began: float, cores: FileLock) -> str:
    from paretoscope.engine.search.records import load, update

    queued = monotonic()
    while True:
        try:
            cores.acquire(timeout=0.25)
            break
        except Timeout:
            if request := load(run_id).request:
                return request
    began += monotonic() - queued
    context = prepared_context()
    run = update(run_id, status="running", activity="Starting")

    from paretoscope.engine.search.coordinator import Coordinator

    spent = run.elapsed
    return Coordinator(run, lambda: spent + monotonic() - began).work(context)


def main(run_id: int) -> None:
    began = monotonic()
    with run_lock(run_id):
        print("ready", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

        from paretoscope.engine.search.records import conclude, log_file

        # Two searches at once would each get half the speed, so they take turns.
        cores = FileLock(home("locks") / "cores")
        try:
            conclude(run_id, _coordinate(run_id, began, cores))
        except UserError as error:
            conclude(run_id, "failed", str(error))
        except Exception as error:
            traceback.print_exc()
            cause = f"{type(error).__name__}: {error}"
            conclude(run_id, "failed", f"{cause}. The details are in {log_file(run_id)}.")
        finally:
            cores.release()


if __name__ == "__main__":
    main(int(sys.argv[1]))
