"""What users do to runs: start, pause, resume, stop, wait for and delete them."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress

from paretoscope.db import queries
from paretoscope.db.tables import Run
from paretoscope.engine import storage
from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.search import backbones, records
from paretoscope.engine.search.liveness import launch, put_first, run_lock, supervising
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.planning.reopening import prolonged, why_not
from paretoscope.engine.search.records import ACTIVE, RESUMABLE
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers.connecting import connect


def start(info: DataInfo, settings: Settings, began: float | None = None) -> int:
    """Start a search in the background, and return the run's id.

    `began` is the `time.monotonic()` from which a budget in minutes counts; by default, now.
    """
    began = began or time.monotonic()
    settings = settings.suited_to(info)
    if settings.limits:
        from paretoscope.engine.search.planning.problem import DesignProblem

        DesignProblem(info, settings, settings.stages[0].space).check_limits()
    looking = time.monotonic()
    settings = backbones.with_backbone(settings, info)
    began += time.monotonic() - looking  # a slow download must not use up the budget
    if settings.budget != "paper" or settings.minutes:
        return create(info, settings, began)

    from paretoscope.engine.search.planning.estimate import stage_seconds

    state = Plan(shares=stage_seconds(info, settings)).model_dump(mode="json")
    return create(info, settings, began, lambda run_id: records.update(run_id, state=state))


def expected_seconds(info: DataInfo, settings: Settings) -> float | None:
    """Roughly how long the search would take on this machine; None where that cannot be told."""
    settings = settings.suited_to(info)
    if settings.minutes or not settings.published:
        return settings.minutes and 60 * settings.minutes

    from paretoscope.engine.search.planning.estimate import stage_seconds

    return sum(stage_seconds(info, settings))


def create(
    info: DataInfo, settings: Settings, began: float, prepare: Callable[[int], object] | None = None
) -> int:
    """Write a run's row, `prepare` its files and state, and start its coordinator."""
    _check_workers(settings)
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
        home("runs", str(run.id))
        if prepare:
            prepare(run.id)
        launch(run.id, bool(settings.cluster))
    return run.id


def _check_workers(settings: Settings) -> None:
    if settings.cluster:
        connect(settings.cluster).close()
    elif settings.device not in ("auto", "cpu"):
        from paretoscope.engine.training.devices import find_device

        find_device(settings.device)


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


def resume(
    run_id: int,
    workers: int | None = None,
    minutes: float | None = None,
    cluster: str | None = None,
    device: str | None = None,
) -> None:
    """Carry on with a run that is unfinished or, for `minutes` more, with one that is finished.

    The other arguments replace the run's own. The cluster `none` is this computer.
    """
    if records.current(records.load(run_id)).request:
        wait(run_id)
    given = {"workers": workers, "cluster": cluster, "device": device}
    given = {name: value for name, value in given.items() if value is not None}
    given |= {"cluster": None} if cluster == "none" else {}
    if (run := records.current(records.load(run_id))).status not in (*ACTIVE, "stopped"):
        _check_workers(Settings.of(**run.settings | given))
    with supervising():
        run = records.settled(run_id)
        if minutes is not None and run.status != "finished":
            raise UserError(f"Run {run_id} is {run.status}. Only a finished run gets more time.")
        if run.status in ACTIVE:
            return
        settings, state = Settings.of(**run.settings | given), run.state or {}
        if minutes is not None:
            if cause := why_not(settings, state):
                raise UserError(f"Run {run_id} cannot go on. {cause} Train a model longer instead.")
            settings, state = prolonged(settings, run.elapsed, minutes), state | {"reopening": True}
        elif run.status not in RESUMABLE:
            way = "Give it more time with --minutes" if run.status == "finished" else "Search anew"
            raise UserError(f"Run {run_id} is {run.status}. {way}.")
        with run_lock(run_id):  # its last coordinator may be just leaving
            again = {"status": "queued", "activity": "Starting", "message": "", "state": state}
            records.update(run_id, settings=settings.model_dump(mode="json"), **again)
        launch(run_id, bool(settings.cluster))


def in_the_way(run_id: int) -> list[int]:
    """The runs that train on this computer while this one waits for its turn."""
    with storage.database() as session:
        rows = [row for row in queries.active(session) if not row.settings.get("cluster")]
    waits = any(row.id == run_id and row.status == "queued" for row in rows)
    return [row.id for row in rows if waits and records.current(row).status == "running"]


def start_now(run_id: int) -> None:
    """Pause the run that this one waits for, and go before any others that wait."""
    if others := in_the_way(run_id):
        put_first(run_id)
    for other in others:
        with suppress(UserError):  # it has just ended
            pause(other)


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
            if not shutil.disk_usage(home()).free:  # the database needs room even to forget
                shutil.rmtree(storage.run_folder(run_id), ignore_errors=True)
            with run_lock(run_id), storage.database(writes=True) as session:
                session.delete(run)
            _sweep()
            return


def _sweep() -> None:
    """Remove the files of runs that are no more. Call inside `supervising`."""
    with storage.database() as session:
        rows = queries.runs(session)
    ids, digests = {str(r.id) for r in rows}, {r.settings.get("backbone_digest") for r in rows}
    for folder in home("runs").iterdir():
        if folder.name.isdecimal() and folder.name not in ids:
            shutil.rmtree(folder, ignore_errors=True)
    for file in home("backbones").glob("*.safetensors"):
        # A search that is being started has copied its own, and has no row yet.
        if file.stem not in digests and time.time() > file.stat().st_mtime + 600:
            file.unlink()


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
