"""Scores from confusion matrices, whose rows are the truth and columns the prediction."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.info import UNLABELLED, Task

Counts = NDArray[np.int64]


class Validation(NamedTuple):
    metrics: dict[str, float]
    counts: Counts


def confusion(truth: NDArray[Any], predicted: NDArray[Any], classes: int) -> Counts:
    """Of a mask (uint8), unlabelled pixels are left out."""
    masked = truth.dtype == np.uint8
    truth, predicted = truth.ravel(), predicted.ravel()
    counts = np.zeros(classes * classes, np.int64)
    for start in range(0, len(truth), 2**22):  # in pieces: the pairs take eight bytes each
        true, guess = truth[start : start + 2**22], predicted[start : start + 2**22]
        pairs = true.astype(np.int64) * classes + guess
        counts += np.bincount(pairs[true != UNLABELLED] if masked else pairs, minlength=len(counts))
    return counts.reshape(classes, classes)


def _mean_ratio(above: NDArray[Any], below: NDArray[Any]) -> float:
    """The mean over the classes where the ratio exists; 1 if there was nothing to get wrong."""
    defined = below > 0
    return float((above[defined] / below[defined]).mean()) if defined.any() else 1.0


def scores(counts: NDArray[Any], task: Task) -> dict[str, float]:
    return tally_scores(counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), task)


def tally_scores(
    hits: NDArray[Any], true: NDArray[Any], marked: NDArray[Any], task: Task
) -> dict[str, float]:
    """From each class's count of right predictions, of true members and of predictions.

    F1 and IoU are the foreground's in a two-class segmentation, else the mean over classes.
    """
    own = slice(1, None) if task == "segment" and len(hits) == 2 else slice(None)
    return {
        "accuracy": float(hits.sum() / max(1, true.sum())),
        "balanced_accuracy": _mean_ratio(hits, true),
        "f1": _mean_ratio(2 * hits[own], (true + marked)[own]),
        "iou": _mean_ratio(hits[own], (true + marked - hits)[own]),
    }


def sensitivities(counts: Counts) -> list[float]:
    """Each class's share that was found; 1 for a class that is absent."""
    return [_mean_ratio(row[[i]], row.sum(keepdims=True)) for i, row in enumerate(counts)]


def auc(labels: NDArray[Any], probabilities: NDArray[Any]) -> float:
    """The area under the ROC curve of each class against the rest, averaged over those present."""
    areas = []
    for label in np.unique(labels):
        inside = probabilities[labels == label, label]
        outside = np.sort(probabilities[labels != label, label])
        if len(outside):
            beaten = outside.searchsorted(inside, "left") + outside.searchsorted(inside, "right")
            areas.append(beaten.mean() / 2 / len(outside))
    return float(np.mean(areas)) if areas else 0.5
