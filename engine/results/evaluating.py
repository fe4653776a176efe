"""Scoring a model on test images. Nothing else reads them, and each look is recorded."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from paretoscope.db import queries
from paretoscope.db.tables import Look
from paretoscope.engine import storage
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import SOURCE
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.training import inference, metrics

RESAMPLES = 400

Scorer = Callable[[NDArray[np.int64]], dict[str, float]]
"""Scores the test images at the given places, which may repeat."""


@dataclass(frozen=True)
class Evaluation:
    model: int
    data: str
    images: int
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """95%. Empty where the images are all of one group, and say nothing of the spread."""
    sources: dict[str, dict[str, float]]
    """The metrics of each set that the data was merged from, if it was."""
    classes: tuple[str, ...]
    confusion: list[list[int]]
    """A row for each true class."""
    looks: int
    """How often any model has been scored on these test images, this time included."""

    def source_table(self) -> tuple[list[str], list[list[str]]]:
        """A header, and a row in words for each source."""
        rows = [
            [source, *(f"{scores[name]:.1%}" for name in self.metrics)]
            for source, scores in self.sources.items()
        ]
        return ["source", *(METRICS[name] for name in self.metrics)], rows

    def span(self, metric: str) -> str:
        """The interval in words."""
        if metric not in self.intervals:
            return "unknown"
        return "{:.1%} to {:.1%}".format(*self.intervals[metric])


def evaluate(model: Model, data: DataSet | None = None, progress: Progress = silent) -> Evaluation:
    """On the test images of `data`, which was read like the model's own, or of its own."""
    data = data or DataSet.open(model.info.id)
    test = data.indices("test")
    if not len(test):
        raise UserError(
            f"The data set {data.info.name} has no test images. Score the model on other "
            f"labelled images: paretoscope evaluate {model.id} FOLDER."
        )
    run = _classified if data.info.task == "classify" else _segmented
    counts, scorer = run(model, data, test, progress)
    groups = data.groups[test]
    intervals = _resampled(scorer, groups)
    if data.info.task == "classify" and len(np.unique(groups)) == len(test):
        # Resampling ten right answers of ten would claim certainty.
        exact = binomtest(int(counts.trace()), len(test)).proportion_ci()
        intervals["accuracy"] = (float(exact.low), float(exact.high))
    with storage.database(writes=True) as session:
        session.add(Look(created=time.time(), model_id=model.id, data_id=data.info.id))
        looks = queries.looks(session, data.info.id)
    return Evaluation(
        model=model.id,
        data=data.info.name,
        images=len(test),
        metrics=scorer(np.arange(len(test))),
        intervals=intervals,
        sources=_by_source(scorer, data, test),
        classes=model.info.classes,
        confusion=counts.tolist(),
        looks=looks,
    )


def _classified(
    model: Model, data: DataSet, test: NDArray[np.int64], progress: Progress
) -> tuple[metrics.Counts, Scorer]:
    network, _ = network_of(model)
    parts = []
    for start in range(0, len(test), 2048):
        progress("Scoring test images", start, len(test))
        parts.append(inference.classify(network, data.images, test[start : start + 2048]))
    truth, probabilities = data.labels[test], np.concatenate(parts)
    predicted, classes = probabilities.argmax(1), len(model.info.classes)

    def scorer(places: NDArray[np.int64]) -> dict[str, float]:
        counts = metrics.confusion(truth[places], predicted[places], classes)
        area = metrics.auc(truth[places], probabilities[places])
        return metrics.scores(counts, "classify") | {"auc": area}

    return metrics.confusion(truth, predicted, classes), scorer


def _segmented(
    model: Model, data: DataSet, test: NDArray[np.int64], progress: Progress
) -> tuple[metrics.Counts, Scorer]:
    network, design = network_of(model)
    each = []
    for done, i in enumerate(test):
        progress("Scoring test images", done, len(test))
        predicted = inference.segment(network, design, data.image(i))
        each.append(metrics.confusion(data.mask(i), predicted, len(model.info.classes)))
    counts = np.stack(each)
    return counts.sum(0), lambda places: metrics.scores(counts[places].sum(0), "segment")


def _by_source(
    scorer: Scorer, data: DataSet, test: NDArray[np.int64]
) -> dict[str, dict[str, float]]:
    cells = np.array(data.column(SOURCE))[test] if SOURCE in data.info.columns else np.array([])
    names = sorted(set(cells.tolist()))
    return {name: scorer(np.flatnonzero(cells == name)) for name in names if len(names) > 1}


def _resampled(scorer: Scorer, groups: NDArray[Any]) -> dict[str, tuple[float, float]]:
    """Bootstrap intervals. Whole groups are drawn: one patient's images are not independent."""
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        return {}
    rng, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        samples.append(scorer(np.repeat(np.arange(len(groups)), drawn[group_of])))
    ends = np.percentile([list(sample.values()) for sample in samples], (2.5, 97.5), axis=0)
    return {
        name: (low, high) for name, (low, high) in zip(samples[0], ends.T.tolist(), strict=True)
    }
