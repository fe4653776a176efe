"""What users do to runs: start, pause, resume, stop, wait for and delete them."""

import shutil
import time
from collections.abc import Callable
from math import ceil

from paretoscope.db import queries
from paretoscope.db.tables import Run
from paretoscope.engine import storage
from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.reading import read_model
from paretoscope.engine.search import backbones, records
from paretoscope.engine.search.liveness import launch, run_lock, supervising
from paretoscope.engine.search.methods import TRAIN
from paretoscope.engine.search.plan import Job, Plan
from paretoscope.engine.search.records import ACTIVE, RESUMABLE
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.training.recipe import Length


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
        return _create(info, settings, began)

    from paretoscope.engine.search.estimate import stage_seconds

    state = Plan(shares=stage_seconds(info, settings)).model_dump(mode="json")
    return _create(info, settings, began, lambda run_id: records.update(run_id, state=state))


def expected_seconds(info: DataInfo, settings: Settings) -> float | None:
    """Roughly how long the search would take on this machine; None where that cannot be told."""
    settings = settings.suited_to(info)
    if settings.minutes or not settings.published:
        return settings.minutes and 60 * settings.minutes

    from paretoscope.engine.search.estimate import stage_seconds

    return sum(stage_seconds(info, settings))


def train_longer(
    model_id: int,
    *,
    minutes: float | None = None,
    epochs: float | None = None,
    device: str | None = None,
    began: float | None = None,
) -> int:
    """Start a run that trains a copy of the model further, and return the run's id."""
    from paretoscope.engine.search.workload import batch_images, longer_recipe

    began = began or time.monotonic()
    if minutes is not None and epochs is not None:
        raise UserError("Give the length in minutes or in epochs, not in both.")
    if epochs is not None and not 0 < epochs <= 1e6:
        raise UserError(f"Cannot train for {epochs:g} epochs. Give a number from 1 to a million.")
    model = read_model(model_id)
    info = catalog.describe(model.info.id)
    changes = {
        "method": TRAIN,
        "space": None,
        "beside": None,
        "baselines": (),
        "parent": model.id,
        "minutes": minutes,
        "generations": epochs and 1,
        "workers": 1,
        "device": device,
        # Other batches than those that the model has just been trained on.
        "seed": (model.settings.seed + model.number + 1) % 2**32,
    }
    settings = Settings.of(**model.settings.model_dump() | changes).suited_to(info)
    recipe = longer_recipe(model)
    seconds = settings.minutes and 60 * settings.minutes
    length = Length(seconds=seconds)
    if epochs:
        length = Length(steps=ceil(epochs * info.splits["train"] / batch_images(recipe, info)))
    job = Job(
        number=0,
        generation=1,
        design=model.design,
        recipe=recipe,
        length=length,
        scoring=model.scoring,
    )
    plan = Plan(deadline=seconds, asked=1, closed=1, jobs=[job], flips=recipe.flips)
    weights = model.weights()

    def prepare(run_id: int) -> None:
        storage.write_whole(storage.checkpoint_file(run_id, job.number), weights)
        records.update(run_id, state=plan.model_dump(mode="json"))

    return _create(info, settings, began, prepare)


def _create(
    info: DataInfo, settings: Settings, began: float, prepare: Callable[[int], object] | None = None
) -> int:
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
