"""What users do to runs: start, pause, resume, stop, wait for and delete them."""

import shutil
import time
from collections.abc import Callable

from paretoscope.db import queries
from paretoscope.db.tables import Run
from paretoscope.engine import storage
from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.search import backbones, records
from paretoscope.engine.search.liveness import launch, run_lock, supervising
from paretoscope.engine.search.plan import Plan
from paretoscope.engine.search.records import ACTIVE, RESUMABLE
from paretoscope.engine.search.settings import Settings


def start(info: DataInfo, settings: Settings, began: float | None = None) -> int:
    """Start a search in the background, and return the run's id.

    `began` is the `time.monotonic()` from which a budget in minutes counts; by default, now.
    """
    began = began or time.monotonic()
    settings = settings.suited_to(info)
    if settings.limits:
        from paretoscope.engine.search.problem import DesignProblem

        DesignProblem(info, settings, settings.stages[0].space).check_limits()
    looking = time.monotonic()
    settings = backbones.with_backbone(settings, info)
    began += time.monotonic() - looking  # a slow download must not use up the budget
    if settings.budget != "paper" or settings.minutes:
        return create(info, settings, began)

    from paretoscope.engine.search.estimate import stage_seconds

    state = Plan(shares=stage_seconds(info, settings)).model_dump(mode="json")
    return create(info, settings, began, lambda run_id: records.update(run_id, state=state))


def expected_seconds(info: DataInfo, settings: Settings) -> float | None:
    """Roughly how long the search would take on this machine; None where that cannot be told."""
    settings = settings.suited_to(info)
    if settings.minutes or not settings.published:
        return settings.minutes and 60 * settings.minutes

    from paretoscope.engine.search.estimate import stage_seconds

    return sum(stage_seconds(info, settings))


def create(
    info: DataInfo, settings: Settings, began: float, prepare: Callable[[int], object] | None = None
) -> int:
    """Write a run's row, `prepare` its files and state, and start its coordinator."""
    if settings.device not in ("auto", "cpu"):
        from paretoscope.engine.training.devices import find_device

        find_device(settings.device)
    with supervising():
        with storage.database(writes=True) as session:
            run = Run(
                created=time.time(),
                data_id=info.id,
                data=info.model_dump(mode="json"),
                settings=settings.model_dump(mode="json"),
                elapsed=time.monotonic() - began,
            )
            session.add(run)
        storage.run_folder(run.id).mkdir(exist_ok=True)
        if prepare:
            prepare(run.id)
        launch(run.id)
    return run.id


def pause(run_id: int) -> None:
    """Ask the run to pause. It does once the slices under way have ended."""
    with supervising():
        run = records.settled(run_id)
        if run.status in ACTIVE:
            records.update(run_id, request=run.request or "paused")
        elif run.status != "paused":
            raise UserError(f"Run {run_id} is {run.status}, so there is nothing to pause.")


def stop(run_id: int) -> None:
    """Ask the run to end for good. Its models stay."""
    with supervising():
        run = records.settled(run_id)
        if run.status in ACTIVE:
            records.update(run_id, request="stopped")
        elif run.status in ("paused", "interrupted"):
            records.conclude(run_id, "stopped")


def resume(run_id: int, workers: int | None = None) -> None:
    if records.current(records.load(run_id)).request:
        wait(run_id)
    with supervising():
        run = records.settled(run_id)
        if run.status in ACTIVE:
            return
        if run.status not in RESUMABLE:
            raise UserError(f"Run {run_id} is {run.status} and cannot go on. Start a new search.")
        settings = Settings.of(**run.settings | ({} if workers is None else {"workers": workers}))
        with run_lock(run_id):  # its last coordinator may be just leaving
            stored = settings.model_dump(mode="json")
            again = {"status": "queued", "activity": "Starting", "message": ""}
            records.update(run_id, settings=stored, **again)
        launch(run_id)


def wait(run_id: int, progress: Progress = silent) -> None:
    """Return when the run is no longer queued or running."""
    while (run := records.current(records.load(run_id))).status in ACTIVE:
        progress(run.activity, run.progress, 1)
        time.sleep(0.2)


def delete(run_id: int) -> None:
    """Stop the run, and remove it with its models. Its data set stays."""
    records.load(run_id)
    with storage.database() as session:
        kept = [str(each.model_id) for each in queries.dossiers(session, run_id) if each.kept]
    if kept:
        raise UserError(
            f"Run {run_id} holds models that you keep: {', '.join(kept)}. Let them go first, under "
            f"Keep on Inspect or with: paretoscope keep {kept[0]} --release"
        )
    while True:
        stop(run_id)
        wait(run_id)
        with supervising():
            if (run := records.settled(run_id)).status in ACTIVE:
                continue  # resumed in the meantime
            with run_lock(run_id), storage.database(writes=True) as session:
                session.delete(run)
            shutil.rmtree(storage.run_folder(run_id), ignore_errors=True)
            return


def runs_on(data_id: str) -> list[int]:
    with storage.database() as session:
        return list(queries.runs_on(session, data_id))


def remove_data(name: str) -> DataInfo:
    """Remove an imported data set, unless a run needs it."""
    info = catalog.describe(name)
    with supervising():
        if users := runs_on(info.id):
            raise UserError(
                f"The data set {info.name} is used by these runs: {', '.join(map(str, users))}. "
                "Delete them first."
            )
        catalog.remove(info.id)
    return info
