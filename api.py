"""Paretoscope for notebooks. It shares its runs and models with the dashboard and the commands.

A fault in the input raises `UserError`.
"""

import tempfile
import time
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError as UserError
from paretoscope.engine.results import choosing
from paretoscope.engine.results.choosing import Pick
from paretoscope.engine.results.handover.outputs import write_file
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView, read_model, read_run
from paretoscope.engine.search import runs
from paretoscope.engine.search.objectives import read_limit
from paretoscope.engine.search.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame

    from paretoscope.engine.results.scores.evaluating import Evaluation

type Place = str | PathLike[str]
type AnyModel = Pick | Model | int
type Limits = Mapping[str, float | str]


def search(
    data: Place | Iterable[Place], *, limits: Limits | None = None, wait: bool = True, **given: Any
) -> RunView:
    """Search on images, and return the run. Its `front` lists the best trade-offs.

    Further arguments are the options of `paretoscope search`, such as `minutes=5` or
    `label_column="dx"`. An interrupt pauses the run.
    """
    from paretoscope.engine.data.importing import import_together

    began = time.monotonic()
    options = _options({n: given.pop(n) for n in DataOptions.model_fields if n in given})
    settings = Settings.of(limits=_limits(limits), **given).checked()
    info = import_together([fspath(place) for place in _places(data)], options).info
    _warn(each.message for each in info.findings if each.level == "warning")
    run_id = runs.start(info, settings, began)
    try:
        if wait:
            runs.wait(run_id)
    except KeyboardInterrupt:
        runs.pause(run_id)
        raise
    if (found := read_run(run_id)).row.status == "failed":
        raise UserError(f"Run {run_id} failed. {found.row.message}")
    return found


def run(run: RunView | int) -> RunView:
    """A run as it is now, by its number."""
    return read_run(run.id if isinstance(run, RunView) else run)


_fresh = run


def pick(
    run: RunView | int,
    prefer: str = "balanced",
    *,
    limits: Limits | None = None,
    weights: Mapping[str, float] | None = None,
    find: tuple[str, float] | None = None,
) -> Pick:
    """Choose a model: the result has `model` and `reason`, and stands for the model below.

    `prefer` is accuracy, balanced, cost or enough. `limits` are like `{"latency": 5}`. `find` is
    like `("melanoma", 0.95)`, and gives the model the threshold for that.
    """
    from paretoscope.engine.results.scores.wishes import Wish

    wish = Wish(*find) if find else None
    picked = choosing.pick(_fresh(run), prefer, _limits(limits), weights, wish)
    picked.adopt()
    _warn(picked.warnings)
    return picked


def evaluate(model: AnyModel, data: Place | None = None, **options: Any) -> "Evaluation":
    """Score on the test images, or on another labelled set. Each look is recorded."""
    from paretoscope.engine.data.importing import import_like
    from paretoscope.engine.results.scores import evaluating

    found = _model(model)
    other = None if data is None else import_like(fspath(data), found.info, _options(options))
    result = evaluating.evaluate(found, other)
    _warn(each.message for each in result.findings if each.level == "warning")
    return result


def predict(
    model: AnyModel,
    images: Place | Iterable[Place],
    out: Place | None = None,
    *,
    overwrite: bool = False,
    pixel_size: float | None = None,
    skip_unreadable: bool = False,
) -> "DataFrame":
    """The table for image files, folders or zips. With `out`, it and any masks are saved there."""
    from pandas import DataFrame

    from paretoscope.engine.results.handover import predicting

    how: dict[str, Any] = {"pixel_size": pixel_size, "skip_unreadable": skip_unreadable}
    paths = [Path(place).expanduser() for place in _places(images)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(out or scratch).expanduser()
        done = predicting.predict(_model(model), paths, folder, overwrite, **how)
    _warn(f"Skipped: {fault}" for fault in done.skipped)
    return DataFrame(done.rows)


def export(model: AnyModel, out: Place, *, overwrite: bool = False) -> Path:
    """Write the bundle into a folder, and return the path of `model.onnx`."""
    from paretoscope.engine.results.handover import exporting

    return exporting.export(_model(model), Path(out).expanduser(), overwrite)[0]


def report(
    model: AnyModel, out: Place, *, with_images: bool = False, overwrite: bool = False
) -> Path:
    """Write the HTML report of a model and its run."""
    from paretoscope.app.report import writing

    found, file = _model(model), Path(out).expanduser()
    write_file(file, lambda: writing.report(run(found.run_id), found, with_images), overwrite)
    return file


def _model(model: AnyModel) -> Model:
    model = model.model if isinstance(model, Pick) else model
    return read_model(model.id if isinstance(model, Model) else model)


def _places(given: Place | Iterable[Place]) -> list[Place]:
    return [given] if isinstance(given, str | PathLike) else list(given)


def _limits(limits: Limits | None) -> dict[str, float]:
    return {name: read_limit(name, str(value)) for name, value in (limits or {}).items()}


def _options(given: Mapping[str, Any]) -> DataOptions:
    from paretoscope.engine.data.editing import changed

    plain = {name: fspath(v) if isinstance(v, PathLike) else v for name, v in given.items()}
    return changed(DataOptions(), **plain)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warn(message, stacklevel=3)
