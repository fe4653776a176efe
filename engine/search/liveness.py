"""Starting a run's coordinator, and telling whether it lives.

A coordinator holds its run's lock for as long as it lives; the system frees that however it dies.
Whoever starts one, or tests the lock, does so inside `supervising`. So nobody sees the moment
between a run being made and its coordinator taking the lock.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from paretoscope.engine.home import home

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
    # glibc would hand large buffers back to the system after every step, and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
}


def supervising() -> BaseFileLock:
    return FileLock(home("locks") / "supervising")


def cores_lock() -> BaseFileLock:
    """Held by the one search that trains, or by whoever times a model."""
    return FileLock(home("locks") / "cores")


def run_lock(run_id: int) -> BaseFileLock:
    return FileLock(home("locks") / f"run-{run_id}")


def is_alive(run_id: int) -> bool:
    try:
        with run_lock(run_id).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _first() -> Path:
    return home("locks") / "first"


def put_first(run_id: int) -> None:
    _first().write_bytes(b"%d" % run_id)


def _is_waiting(run_id: int) -> bool:
    with suppress(Timeout), supervising().acquire(timeout=1):
        return is_alive(run_id)
    return True


def takes_turn(run_id: int, cores: BaseFileLock) -> bool:
    """Try for a moment to get the cores, unless another run that waits was put first."""
    with suppress(Timeout):
        cores.acquire(timeout=0.25)
        first = run_id
        with suppress(OSError, ValueError):
            first = int(_first().read_bytes())
        if first == run_id:
            _first().unlink(missing_ok=True)
        elif _is_waiting(first):
            cores.release()
            time.sleep(0.25)
    return cores.is_locked


def log_file(run_id: int) -> Path:
    return home("runs", str(run_id)) / "log.txt"


def launch(run_id: int, on_cluster: bool) -> None:
    """Start a coordinator that outlives this process and its terminal; wait for its lock."""
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        detached = {"creationflags": flags}
    command = (sys.executable, "-P", "-m", "paretoscope.engine.search.process")
    with log_file(run_id).open("ab") as log:
        process = subprocess.Popen(
            [*command, *["--cluster"] * on_cluster, str(run_id)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=home(),
            env=os.environ | ENVIRONMENT | {"PARETOSCOPE_HOME": str(home())},
            **detached,
        )
    assert process.stdout
    with process.stdout:
        process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()
