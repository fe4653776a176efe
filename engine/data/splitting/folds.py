"""Dividing the training and validation images anew, for cross-validation."""

import warnings

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Split
from paretoscope.engine.errors import UserError

ALL_FOLDS, EVERY_IMAGE = -1, -2
"""In place of a fold to hold out: train on all the folds, or on those and the test images."""


def drawn(data: DataSet, count: int, seed: int) -> NDArray[np.int8]:
    """Each image's fold, or -1 for a test image. Groups stay whole, so there may be fewer folds."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    pool = np.union1d(data.indices("train"), data.indices("val"))
    groups = data.groups[pool]
    count = min(count, len(np.unique(groups)))
    if count < 2:
        raise UserError(
            f"The training and validation images of {data.info.name} are all of one patient or "
            "specimen, so none can be held out. Add images of others."
        )
    labels = data.labels[pool] if data.info.task == "classify" else None
    stratifies = labels is not None and np.bincount(labels).max() >= count
    kind = StratifiedGroupKFold if stratifies else GroupKFold
    folds = np.full(len(data), -1, np.int8)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for _, held in kind(count, shuffle=True, random_state=seed).split(pool, labels, groups):
            folds[pool[held]] = folds.max() + 1
    return folds


class Folded(DataSet):
    """A data set in which one fold is the validation split."""

    def __init__(self, data: DataSet, folds: bytes, held: int) -> None:
        super().__init__(data.folder, data.info)
        self.folds, self.held = np.frombuffer(folds, np.int8), held

    def indices(self, split: Split) -> NDArray[np.int64]:
        if split == "train":
            others = (self.folds >= 0) & (self.folds != self.held)
            return np.flatnonzero(others | (self.held == EVERY_IMAGE))
        if split == "val" and self.held >= 0:
            return np.flatnonzero(self.folds == self.held)
        return super().indices(split)
