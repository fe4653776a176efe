"""What a run has to show besides its front: trainings under way, and its first stage's finds."""

from typing import NamedTuple

from paretoscope.db.tables import Trial
from paretoscope.engine.data.splitting.folds import ALL_FOLDS, EVERY_IMAGE
from paretoscope.engine.results.reading import RunView, read_curve
from paretoscope.engine.search.methods.baselines import BASELINES
from paretoscope.engine.search.planning.plan import Job
from paretoscope.engine.training.curves import Curve, Point


class Series(NamedTuple):
    """A figure that the strategy notes after each generation."""

    name: str
    generations: list[int]
    values: list[float]


def _jobs(run: RunView) -> list[Job]:
    return [Job.model_validate(job) for job in (run.row.state or {}).get("jobs", ())]


def under_way(run: RunView) -> list[Curve]:
    """The long trainings that have begun and not ended: those of the last stage."""
    if not run.active or (run.row.state or {}).get("stage", -1) != len(run.settings.stages) - 1:
        return []
    return [Curve(_label(run, job), job.curve) for job in _jobs(run) if job.curve]


def _label(run: RunView, job: Job) -> str:
    if given := run.settings.given_networks:
        return BASELINES[given[job.number]].title
    if (fold := job.recipe.fold) is not None:
        return {ALL_FOLDS: "All folds", EVERY_IMAGE: "Final fit"}.get(fold, f"Fold {fold + 1}")
    return f"Design {job.number + 1}"


def notes(run: RunView) -> list[Series]:
    series: dict[str, Series] = {}
    for generation, noted in run.notes.items():
        for name, value in noted.items():
            own = series.setdefault(name, Series(name, [], []))
            own.generations.append(generation)
            own.values.append(value)
    return list(series.values())


def cell_search(run: RunView) -> list[Point]:
    """The points of the supernet's curve, so far. Empty for a run that has none."""
    for trial in run.trials:
        if trial.design["family"] == "supernet":
            return [point for point in read_curve(trial.id) if point.probabilities]
    return next((job.curve for job in _jobs(run) if job.design["family"] == "supernet"), [])


def autoencoders(run: RunView) -> list[Trial]:
    """Those that were trained, in the order asked."""
    trained = (trial for trial in run.trials if trial.failure is None)
    return [trial for trial in trained if trial.design["family"] == "autoencoder"]
