"""Stored data sets as a source: to merge several, or to score another set's model on one."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.page import Page, Pixels
from paretoscope.engine.data.info import SOURCE, UNLABELLED, Finding, some, warning
from paretoscope.engine.data.labels.classes import in_order
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.errors import UserError


def merged(sets: Sequence[DataSet]) -> Collection:
    """Their images in their own splits, with classes matched by name."""
    infos = [data.info for data in sets]
    if len({info.task for info in infos}) > 1:
        tasks = ", ".join(f"{info.name} is to {info.task}" for info in infos)
        raise UserError(f"Only data sets with one task can be merged, but {tasks}.")
    if len({info.id for info in infos}) < len(infos):
        raise UserError("The same data set was given twice.")
    classes = list(dict.fromkeys(name for info in infos for name in info.classes))
    crops = {info.reading.crop for info in infos}
    collection = Collection(infos[0].task, [], classes, cropped=True)
    collection.crop = crops.pop() if len(crops) == 1 else None
    collection.credit = ". ".join(dict.fromkeys(info.credit for info in infos if info.credit))
    collection.findings = _differences(sets, classes)
    names = [info.name for info in infos]
    for data in sets:
        name = data.info.name
        source = name if names.count(name) == 1 else f"{name}-{data.info.id[:4]}"
        collection.items += _items(data, classes, source if len(sets) > 1 else "")
    return collection


def _differences(sets: Sequence[DataSet], classes: list[str]) -> list[Finding]:
    findings = []
    if partly := in_order(c for c in classes for data in sets if c not in data.info.classes):
        findings.append(
            warning(
                f"Not every set has the class {some(partly)}, so a network may learn the source "
                "instead. If names differ for one class, merge them with --rename OLD=NEW."
            )
        )
    if len({data.info.reading.crop for data in sets}) > 1:
        findings.append(warning("The sets have different crops, so new images will get none."))
    return findings


def _items(data: DataSet, classes: list[str], source: str) -> list[Item]:
    info, items = data.info, []
    numbers = np.full(256, UNLABELLED, np.uint8)
    if info.task == "segment":
        numbers[: len(info.classes)] = [classes.index(name) for name in info.classes]
    for i in range(len(data)):
        pixels = data.image(i)
        item = Item(
            f"{source}/{data.name(i)}" if source else data.name(i),
            Page(pixels, pixels.shape[:2], info.reading.depth),
            split=data.split(i),
            group=f"{info.id} {data.groups[i]}",
            pixel_size=data.pixel_size(i),
            cells={column: data.column(column)[i] for column in info.columns},
        )
        if source:
            item.cells[SOURCE] = "/".join(filter(None, (source, item.cells.get(SOURCE))))
        if info.task == "segment":
            item.drawing = partial(_renumbered, data.mask(i), numbers)
        else:
            item.label = info.classes[data.labels[i]]
        items.append(item)
    return items


def _renumbered(mask: Pixels, numbers: Pixels, image: Page) -> Pixels:
    return numbers[mask]
