"""Each staged image's class, or the class of each of its mask's values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.building.staging import Record
from paretoscope.engine.data.info import UNLABELLED, DataInfo, some
from paretoscope.engine.data.labels.classes import LEFT_OUT, in_order, match_classes, settle_classes
from paretoscope.engine.data.labels.legend import Legend, read_legend
from paretoscope.engine.data.labels.masks import text_of
from paretoscope.engine.data.layouts.collection import Collection
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError


@dataclass
class Labelling:
    classes: tuple[str, ...]
    reading: dict[str, Any]
    """The fields of `Reading` that concern labels."""
    labels: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Classification: a record's class."""
    lookups: list[NDArray[np.uint8]] = field(default_factory=list)
    """Segmentation: for a record, the class of each code of its survey."""
    areas: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    """Segmentation: records × classes, in pixels."""


def label_images(
    collection: Collection, options: DataOptions, like: DataInfo | None
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes and each label's number. Images of classes left out leave the collection."""
    present = {item.label for item in collection.items}
    labels = [x for x in collection.classes or in_order(present) if x in present]
    if like:
        classes, numbers = like.classes, match_classes(labels, like, options)
    else:
        classes, numbers = settle_classes(labels, options)
    collection.items = [item for item in collection.items if numbers[item.label] != LEFT_OUT]
    if not collection.items:
        raise UserError(f"All images are of classes that are left out: {some(labels)}.")
    return classes, numbers


def label_masks(
    collection: Collection, records: list[Record], options: DataOptions, like: DataInfo | None
) -> Labelling:
    surveys = [record.survey for record in records if record.survey]
    if named := collection.classes:
        codes = np.unique(np.concatenate([survey.codes for survey in surveys]))
        legend = Legend(codes, np.where(codes == UNLABELLED, -1, codes))
    else:
        legend = read_legend(surveys, [record.name for record in records], options)
    collection.findings += legend.findings
    label_of = {value: named[value] if named else text_of(value) for value in legend.values()}
    labels = list(label_of.values())
    if like:
        classes, numbers = like.classes, match_classes(labels, like, options, not named)
    else:
        classes, numbers = settle_classes(labels, options, not named)
    class_of = {value: numbers[x] for value, x in label_of.items() if numbers[x] != LEFT_OUT}
    table = np.array(
        [class_of.get(level, UNLABELLED) for level in legend.levels.tolist()], np.uint8
    )
    lookups = [table[np.searchsorted(legend.codes, survey.codes)] for survey in surveys]
    areas = [
        np.bincount(lookup, survey.counts, 256)[: len(classes)]
        for lookup, survey in zip(lookups, surveys, strict=True)
    ]
    first_value = {number: value for value, number in reversed(class_of.items())}
    values = [str(n) if named else text_of(first_value.get(n, n)) for n in range(len(classes))]
    left_out = [text_of(value) for value in label_of if value not in class_of and not named]
    reading = {
        "labels": numbers,
        "mask_values": ("0", "255") if named and len(classes) == 2 else tuple(values),
        "unlabelled_value": legend.unlabelled_value or next(iter(left_out), None),
        "palette": legend.palette,
    }
    return Labelling(classes, reading, lookups=lookups, areas=np.array(areas, np.int64))
