"""Runs that search nothing: training a model for longer, and cross-validating its design."""

import time
from collections.abc import Sequence
from math import ceil
from typing import Any

from paretoscope.engine import storage
from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.splitting.folds import ALL_FOLDS, EVERY_IMAGE, drawn
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import read_model
from paretoscope.engine.search import records, runs
from paretoscope.engine.search.methods.registry import TRAIN
from paretoscope.engine.search.planning.plan import Job, Plan
from paretoscope.engine.search.planning.workload import batch_images, longer_recipe
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.search.workers.pool import worker_count
from paretoscope.engine.training.curves import POINTS
from paretoscope.engine.training.devices import find_device
from paretoscope.engine.training.recipe import Length, Recipe

FOLDS = 5
CHECKING = 0.1
"""The most of a longer training's time that its live curve may take."""
STARTING = 6
"""Seconds, roughly, before a run's first step."""


def train_longer(
    model_id: int,
    *,
    minutes: float | None = None,
    epochs: float | None = None,
    device: str | None = None,
    began: float | None = None,
) -> int:
    """Start a run that trains a copy of the model further, and return the run's id."""
    began, model = began or time.monotonic(), read_model(model_id)
    if model.cross_validated:
        raise UserError(
            f"Model {model.id} learnt from the validation images too, so a copy could not be "
            "scored fairly. Cross-validate it again with more minutes."
        )
    settings, recipe = _settings(model, minutes, epochs, device, workers=1), longer_recipe(model)
    seconds = settings.minutes and 60 * settings.minutes
    length, steps = _length(model, recipe, seconds, epochs)
    if recipe.is_own:
        # At its full rate, a short training would undo more than it adds.
        recipe = recipe.going_on(model.steps / recipe.vigour, steps, model.params, model.info)
        affordable = model.scoring / CHECKING * _steps_a_second(model)
        recipe = recipe.model_copy(update={"check_every": ceil(max(steps / POINTS, affordable))})
    plan, weights = _plan(model, [recipe], length, deadline=seconds), model.weights()

    def prepare(run_id: int) -> None:
        storage.write_whole(storage.checkpoint_file(run_id, 0), weights)
        records.update(run_id, state=plan)

    return runs.create(catalog.describe(model.info.id), settings, began, prepare)


def cross_validate(
    model_id: int,
    *,
    folds: int = FOLDS,
    final: bool = False,
    minutes: float | None = None,
    epochs: float | None = None,
    device: str | None = None,
    began: float | None = None,
) -> int:
    """Start a run that trains the model's design anew without each fold in turn, on all folds,
    and if `final` on all labelled images. Return the run's id."""
    began, model = began or time.monotonic(), read_model(model_id)
    settings = _settings(model, minutes, epochs, device, folds=folds, final=final, workers=None)
    data = DataSet.open(model.info.id)
    fold_of = drawn(data, folds, model.settings.seed)
    settings = settings.model_copy(update={"folds": int(fold_of.max()) + 1})
    held = [*range(int(fold_of.max()) + 1), ALL_FOLDS, *[EVERY_IMAGE] * final]
    seconds = None
    if settings.minutes:
        turns = ceil(len(held) / worker_count(find_device(settings.device).kind, replayed=True))
        left = 60 * settings.minutes - (time.monotonic() - began) - STARTING
        seconds = max(1, left / turns - model.scoring)
    # Ending with the best check would choose by the very images that are to be held out.
    fair = {"keep_best": False, "check_every": None, "portion": 1, "validation": None}
    recipe = longer_recipe(model).model_copy(update=fair)
    length, steps = _length(model, recipe, seconds, epochs)
    if recipe.is_own:
        recipe = recipe.going_on(0, steps, model.params, model.info)
    plan = _plan(model, [recipe.model_copy(update={"fold": fold}) for fold in held], length)

    def prepare(run_id: int) -> None:
        storage.write_whole(storage.folds_file(run_id), fold_of.tobytes())
        records.update(run_id, state=plan)

    return runs.create(data.info, settings, began, prepare)


def _settings(
    model: Model, minutes: float | None, epochs: float | None, device: str | None, **own: Any
) -> Settings:
    if minutes is not None and epochs is not None:
        raise UserError("Give the length in minutes or in epochs, not in both.")
    if epochs is not None and not 0 < epochs <= 1e6:
        raise UserError(f"Cannot train for {epochs:g} epochs. Give a number from 1 to a million.")
    changes = {
        "method": TRAIN,
        "space": None,
        "beside": None,
        "cluster": None,
        "baselines": (),
        "parent": model.id,
        "minutes": minutes,
        "generations": epochs and 1,
        "device": device,
        # Other batches than those that the model has just been trained on.
        "seed": (model.settings.seed + model.number + 1) % 2**32,
    }
    return Settings.of(**model.settings.model_dump() | changes | own).suited_to(model.info)


def _steps_a_second(model: Model) -> float:
    return model.steps / max(model.seconds, 1e-3)


def _length(
    model: Model, recipe: Recipe, seconds: float | None, epochs: float | None
) -> tuple[Length, float]:
    """With the steps that it is expected to have."""
    if seconds:
        return Length(seconds=seconds), seconds * _steps_a_second(model)
    steps = ceil((epochs or 1) * model.info.splits["train"] / batch_images(recipe, model.info))
    return Length(steps=steps), steps


def _plan(
    model: Model, recipes: Sequence[Recipe], length: Length, deadline: float | None = None
) -> dict[str, Any]:
    jobs = [
        Job(
            number=number,
            generation=number + 1,
            design=model.design,
            recipe=recipe,
            length=length,
            scoring=model.scoring,
        )
        for number, recipe in enumerate(recipes)
    ]
    plan = Plan(deadline=deadline, asked=len(jobs), closed=1, jobs=jobs, flips=recipes[0].flips)
    return plan.model_dump(mode="json")
