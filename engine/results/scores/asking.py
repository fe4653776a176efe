"""Running a model on labelled images."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.training import inference, metrics
from paretoscope.engine.training.classifying import Classifying
from paretoscope.engine.training.recipe import Recipe
from paretoscope.engine.training.segmenting import Segmenting, Window

Said = tuple[NDArray[np.int64], NDArray[Any]]
"""Images, and for each its logits or its confusion matrix."""

AT_ONCE = 2048


def on_images(
    model: Model,
    data: DataSet,
    images: NDArray[np.int64],
    progress: Progress = silent,
    fold: int | None = None,
) -> Said:
    if data.info.task == "segment":
        windows = [(i, slice(None), slice(None)) for i in images.tolist()]
        return _segmented(model, data, windows, progress, fold)
    network, _ = network_of(model, fold)
    parts = []
    for start in range(0, len(images), AT_ONCE):
        progress("Scoring images", start, len(images))
        parts.append(inference.logits(network, data.images, images[start : start + AT_ONCE]))
    return images, np.concatenate(parts)


def on_held_out(model: Model, data: DataSet) -> Said:
    """The very images that gave its score. In a cross-validation, each fold's network answers."""
    if model.cross_validated:
        folds = model.folds()
        held = enumerate(np.flatnonzero(folds == fold) for fold in range(int(folds.max()) + 1))
        said = [on_images(model, data, images, fold=fold) for fold, images in held]
        images, values = map(np.concatenate, zip(*said, strict=True))
        return np.sort(images), values[np.argsort(images)]
    recipe, cpu = Recipe.model_validate(model.recipe), torch.device("cpu")
    if data.info.task == "segment":
        return _segmented(model, data, Segmenting(data, cpu).val[: recipe.validation], silent, None)
    return on_images(model, data, Classifying(data, cpu).part("val", recipe))


def _segmented(
    model: Model, data: DataSet, windows: Sequence[Window], progress: Progress, fold: int | None
) -> Said:
    network, design = network_of(model, fold)
    images, places = np.unique([window[0] for window in windows], return_inverse=True)
    classes = len(model.info.classes)
    counts = np.zeros((len(images), classes, classes), np.int64)
    for done, (i, rows, columns) in enumerate(windows):
        progress("Scoring images", done, len(windows))
        predicted = inference.segment(network, design, data.image(i)[rows, columns])
        counts[places[done]] += metrics.confusion(data.mask(i)[rows, columns], predicted, classes)
    return images, counts
