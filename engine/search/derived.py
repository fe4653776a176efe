"""Starting the runs that build on another: its baselines, and its cell on other data."""

from collections.abc import Sequence
from typing import Any

from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import some
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import RunView, read_model, read_run
from paretoscope.engine.search import runs
from paretoscope.engine.search.methods.baselines import BASELINES, fitting, of_method
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.training.recipe import VALIDATION_IMAGES

_SCORING = {"objectives", "metric", "missed_class", "seed", "workers", "device"}
_EFFORT = {"budget", "population", "generations", "steps", "epochs", "final_epochs", "side"}


def train_baselines(
    run_id: int, names: Sequence[str] = (), minutes: float | None = None
) -> list[int]:
    """Start the baselines on a run's data, by default those of its paper; return the new runs.

    Given networks that are trained alike share a run, and each search is a run of its own.
    `minutes` is for each new run.
    """
    run = read_run(run_id)
    return [runs.start(run.info, settings) for settings in _planned(run, names, minutes)]


def expected_seconds(run_id: int, names: Sequence[str] = (), minutes: float | None = None) -> float:
    """Of `train_baselines`, roughly."""
    run = read_run(run_id)
    return sum(runs.expected_seconds(run.info, each) or 0 for each in _planned(run, names, minutes))


def _planned(run: RunView, names: Sequence[str], minutes: float | None) -> list[Settings]:
    if run.settings.beside is not None:
        raise UserError(f"Run {run.id} is itself a baseline, of run {run.settings.beside}.")
    info, space = catalog.describe(run.info.id), run.settings.pair.space
    known = fitting(info.task)
    names = list(dict.fromkeys(names or of_method(space)))
    if not names or set(names) - set(known):
        wrong = [name for name in names if name not in known]
        fault = f"There is no baseline {wrong[0]!r} to {info.task} with" if wrong else "Name one"
        raise UserError(f"{fault}. Run {run.id} can have these baselines: {some(known, 20)}.")
    groups: dict[tuple[str, str | None], list[str]] = {}
    for name in names:
        baseline = BASELINES[name]
        # A given network is trained as the run's own pick was, where the run has such a rule.
        method = space if run.settings.published and not baseline.strategy else baseline.methods[0]
        groups.setdefault((method, baseline.strategy), []).append(name)
    return [
        _settings(run, method, minutes, strategy=strategy, baselines=members).suited_to(info)
        for (method, strategy), members in groups.items()
    ]


def _settings(run: RunView, method: str, minutes: float | None, **own: Any) -> Settings:
    theirs = run.settings
    # A cluster's workers and cards are not this computer's.
    given = theirs.model_dump(
        include=_SCORING - ({"workers", "device"} if theirs.cluster else set())
    )
    if method == theirs.pair.space:
        given |= theirs.model_dump(include=_EFFORT)
        if minutes is None and own["strategy"]:
            minutes = theirs.minutes
    if minutes is not None:
        given |= {"minutes": minutes, "generations": None}
    validation = theirs.validation or VALIDATION_IMAGES  # the very images that scored the run
    return Settings.of(
        method=method, beside=run.id, flips=run.flips, validation=validation, **given, **own
    )


def cell_of(model_id: int) -> tuple[float, ...]:
    """For `Settings.cell`."""
    from paretoscope.engine.spaces.published.cell import Cells
    from paretoscope.engine.spaces.registry import read_design

    design = read_design(read_model(model_id).design)
    if not isinstance(design, Cells):
        raise UserError(f"Model {model_id} has no cell. Give a model of a single-path search.")
    return design.genome
