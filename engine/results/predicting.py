"""Running a model on new images, and writing tables and masks."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from paretoscope.engine.data.incoming import Incoming, read_inputs, write_mask
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.results.outputs import Outputs, outputs_in, write_table
from paretoscope.engine.training import inference

Row = tuple[object, ...]

PREDICTIONS = ("file", "label", "confidence", "notes")
MEASUREMENTS = ("file", "mask", "class", "area_fraction", "pixels", "area_um2", "objects", "notes")


class Predicted(NamedTuple):
    images: int
    table: Path
    skipped: list[str]
    """What was wrong with each file that was left out."""


def predict(
    model: Model,
    paths: Sequence[Path],
    out: Path,
    overwrite: bool = False,
    progress: Progress = silent,
    pixel_size: float | None = None,
    skip_unreadable: bool = False,
) -> Predicted:
    """Write `predictions.csv`, or a mask for each image and `measurements.csv`, into `out`."""
    if pixel_size is not None and not 0 < pixel_size < np.inf:
        raise UserError(f"The pixel size cannot be {pixel_size:g}. Give micrometres, such as 0.25.")
    skipped: list[str] = []
    classifies = model.info.task == "classify"
    name = "predictions.csv" if classifies else "measurements.csv"
    with outputs_in(out, paths, overwrite) as outputs:
        table = outputs.add(name)
        faults = skipped if skip_unreadable else None
        inputs = read_inputs(paths, model.info, progress, pixel_size, faults)
        rows = list(
            _classified(model, inputs) if classifies else _segmented(model, inputs, outputs)
        )
        write_table(table, PREDICTIONS if classifies else MEASUREMENTS, rows)
    return Predicted(len({row[0] for row in rows}), out / name, skipped)


def _classified(model: Model, inputs: Iterator[Incoming]) -> Iterator[Row]:
    network, _ = network_of(model)
    while batch := list(islice(inputs, inference.batch_size(model.info.size))):
        pixels = np.stack([each.pixels for each in batch])
        chances = inference.classify(network, pixels, np.arange(len(batch)))
        for each, row in zip(batch, chances, strict=True):
            label, confidence = model.info.classes[row.argmax()], round(float(row.max()), 4)
            yield each.name, label, confidence, "; ".join(each.notes)


def _segmented(model: Model, inputs: Iterator[Incoming], outputs: Outputs) -> Iterator[Row]:
    network, design = network_of(model)
    for each in inputs:
        classes = inference.segment(network, design, each.pixels)
        mask = f"{each.stem}.png"
        write_mask(each, classes, model.info, outputs.add(mask))
        for label, name in enumerate(model.info.classes):
            measured = measure(classes == label, each.pixel_size)
            yield each.name, mask, name, *measured, "; ".join(each.notes)


def measure(marked: NDArray[np.bool_], pixel_size: float | None) -> Row:
    """Objects that touch, even at a corner, count as one; those at the edge count too."""
    pixels = int(np.count_nonzero(marked))
    area = "" if pixel_size is None else float(f"{pixels * pixel_size**2:.6g}")
    _, objects = ndimage.label(marked, np.ones((3, 3)))
    return round(pixels / marked.size, 6), pixels, area, objects
