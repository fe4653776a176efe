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


def mean_ratio(above: NDArray[Any], below: NDArray[Any]) -> float:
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
        "balanced_accuracy": mean_ratio(hits, true),
        "f1": mean_ratio(2 * hits[own], (true + marked)[own]),
        "iou": mean_ratio(hits[own], (true + marked - hits)[own]),
    }


def class_ratios(tallies: NDArray[Any]) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
    """From …×3×K of what `tally_scores` takes, each rate's numerators and denominators, …×K."""
    hits, true, marked = np.moveaxis(tallies, -2, 0)
    total = np.broadcast_to(true.sum(-1, keepdims=True), true.shape)
    cleared = total - true - marked + hits
    return {
        "sensitivity": (hits, true),
        "specificity": (cleared, total - true),
        "precision": (hits, marked),
        "f1": (2 * hits, true + marked),
        "iou": (hits, true + marked - hits),
        "accuracy": (hits + cleared, total),
    }


def class_rates(counts: Counts, name: str) -> list[float]:
    """Each class's; 1 where there was nothing to get wrong."""
    above, below = class_ratios(np.stack((counts.diagonal(), counts.sum(1), counts.sum(0))))[name]
    return [mean_ratio(above[[i]], below[[i]]) for i in range(len(counts))]


def class_auc(chances: NDArray[Any], is_case: NDArray[np.bool_]) -> float:
    """The area under the ROC curve. There must be cases and others."""
    inside, outside = chances[is_case], np.sort(chances[~is_case])
    beaten = outside.searchsorted(inside, "left") + outside.searchsorted(inside, "right")
    return float(beaten.mean() / 2 / len(outside))


def auc(labels: NDArray[Any], probabilities: NDArray[Any]) -> float:
    """Of each class against the rest, averaged over those present."""
    present = np.unique(labels)
    if len(present) < 2:
        return 0.5
    return float(np.mean([class_auc(probabilities[:, n], labels == n) for n in present]))
