"""Reading and changing a run's row."""

from typing import Any

from paretoscope.db.tables import Run
from paretoscope.engine import storage
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.liveness import is_alive, supervising

ACTIVE = ("queued", "running")
RESUMABLE = ("paused", "interrupted", "failed")
LARGEST_ID = 2**63 - 1


def load(run_id: int) -> Run:
    with storage.database() as session:
        run = session.get(Run, run_id) if abs(run_id) <= LARGEST_ID else None
    if run is None:
        raise UserError(f"There is no run {run_id}. The command `paretoscope runs` lists them.")
    return run


def update(run_id: int, **values: Any) -> Run:
    with storage.database(writes=True) as session:
        return session.get_one(Run, run_id).sqlmodel_update(values)


def settled(run_id: int) -> Run:
    """The run, marked as interrupted if its coordinator has died. Call inside `supervising`."""
    alive = is_alive(run_id)  # first: a coordinator writes its last status, then frees its lock
    run = load(run_id)
    if run.status in ACTIVE and not alive:
        try:
            return update(run_id, status="interrupted", request=None)
        except storage.Unwritable as error:
            return run.sqlmodel_update(
                {"status": "interrupted", "request": None, "message": str(error)}
            )
    return run


def current(run: Run) -> Run:
    """The run with its true status."""
    if run.status not in ACTIVE:
        return run
    with supervising():
        return settled(run.id)


def conclude(run_id: int, status: str, message: str | None = None) -> None:
    with storage.database(writes=True) as session:
        run = session.get_one(Run, run_id)
        # A stop may have been asked for while the run was pausing.
        run.status = run.request if status == "paused" and run.request else status
        run.request = None
        run.message = run.message if message is None else message
        run.progress = 1.0 if status == "finished" else run.progress
    if run.status not in RESUMABLE:
        folder = storage.run_folder(run_id)
        for unfinished in {*folder.glob("*.checkpoint.*"), *folder.glob("*.part")}:
            unfinished.unlink(missing_ok=True)
