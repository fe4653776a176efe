"""Several runs on one data set, put on one scale."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from paretoscope.engine.errors import UserError
from paretoscope.engine.results.fronts import front_of, hypervolume_curve
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView, read_curve
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.training.curves import Curve


class Entry(NamedTuple):
    """One run's part in a comparison."""

    run: RunView
    label: str
    front: list[Model]
    """Least error first."""
    covered: list[tuple[float, float]]
    """See `hypervolume_curve`."""
    curves: list[Curve]
    """Of the method's own pick, or else the most accurate model; of every given network."""


class Comparison(NamedTuple):
    entries: list[Entry]
    metric: str
    caveats: list[str]


def compare(runs: Sequence[RunView], cost: str = "flops") -> Comparison:
    """By the first run's metric and one cost, whatever each run searched for. The hypervolumes'
    box spans all the fronts and a tenth more."""
    if len({run.info.id for run in runs}) != 1:
        raise UserError("Only runs on one data set can be compared.")
    metric = str(runs[0].settings.metric)
    scale = runs[0].settings.model_copy(update={"objectives": ("error", cost), "limits": {}})

    def rescored(model: Model) -> Model:
        objectives = {"error": 1 - model.metrics[metric], "flops": model.flops}
        return replace(model, objectives=objectives | {"params": model.params}, settings=scale)

    models = [[rescored(model) for model in run.models] for run in runs]
    fronts = [
        sorted(own, key=lambda model: model.objectives["error"])
        if run.given_networks
        else front_of(own, scale)
        for run, own in zip(runs, models, strict=True)
    ]
    frame = [model for front in fronts for model in front]
    entries = [
        Entry(
            run,
            label := f"Run {run.id}: {run.settings.title}",
            front,
            hypervolume_curve(own, scale, frame),
            _curves(run, label, front[0], run.settings.metric == metric),
        )
        for run, own, front in zip(runs, models, fronts, strict=True)
        if own
    ]
    return Comparison(entries, metric, _caveats(runs, metric))


def _curves(run: RunView, label: str, best: Model, same_metric: bool) -> list[Curve]:
    shown = [(title, model) for _, title, model in run.given_networks]
    curves = []
    for title, model in shown or [(label, run.own_pick or best)]:
        points = read_curve(model.id)
        if not same_metric:
            points = [point.model_copy(update={"score": None}) for point in points]
        curves.append(Curve(title, points))
    return curves


def _caveats(runs: Sequence[RunView], metric: str) -> list[str]:
    caveats = []
    if others := [str(run.id) for run in runs if run.settings.metric != metric]:
        caveats.append(
            f"All are scored by {METRICS[metric]} here, but these runs searched for another "
            f"score: {', '.join(others)}."
        )
    if len({run.validation_images for run in runs}) > 1:
        counts = ", ".join(f"run {run.id} on {run.validation_images:,}" for run in runs)
        caveats.append(
            f"The runs were scored on different numbers of validation images ({counts}), so small "
            "differences between them mean little."
        )
    return caveats
