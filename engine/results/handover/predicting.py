"""Running a model on new images, and writing tables, masks and overlays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain
from pathlib import Path

import numpy as np
from PIL import Image

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.parallel import in_parallel
from paretoscope.engine.data.incoming import Incoming, placed_back, read_inputs, write_mask
from paretoscope.engine.data.pictures import Picture, small_picture
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results.handover.measuring import Measures, Thing, measure
from paretoscope.engine.results.handover.novelty import Familiar
from paretoscope.engine.results.handover.outputs import Outputs, csv_of, outputs_in
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.results.scores.held_out import rule_of
from paretoscope.engine.training import inference
from paretoscope.engine.training.devices import one_thread_each

Row = dict[str, object]

UNUSUAL = "is unlike the training images, so the answer may be wrong"
PREVIEWS = 12
OVERLAY_SIDE = 2048
_FIRST = ("file", "mask", "class", *Measures._fields[:4], "notes")


@dataclass
class Predicted:
    table: Path
    images: int = 0
    rows: list[Row] = field(default_factory=list)
    """Of the table."""
    unusual: list[str] = field(default_factory=list)
    """The images that are unlike the training images."""
    skipped: list[str] = field(default_factory=list)
    """What was wrong with each file that was left out."""
    files: list[str] = field(default_factory=list)
    """All that was written, beside the table and with it."""
    previews: list[tuple[Picture, str]] = field(default_factory=list)
    """The first few, with captions."""


def predict(
    model: Model,
    paths: Sequence[Path],
    out: Path,
    overwrite: bool = False,
    progress: Progress = silent,
    pixel_size: float | None = None,
    skip_unreadable: bool = False,
) -> Predicted:
    """Write `predictions.csv` into `out`; or masks, overlays, `measurements.csv`, `objects.csv`."""
    if pixel_size is not None and not 0 < pixel_size < np.inf:
        raise UserError(f"The pixel size cannot be {pixel_size:g}. Give micrometres, such as 0.25.")
    classifies = model.info.task == "classify"
    done = Predicted(out / ("predictions.csv" if classifies else "measurements.csv"))
    with outputs_in(out, paths, overwrite) as outputs:
        table = outputs.add(done.table.name)
        faults = done.skipped if skip_unreadable else None
        inputs = read_inputs(paths, model.info, progress, pixel_size, faults)
        job = _Job(model, done)
        done.rows += job.classified(inputs) if classifies else job.segmented(inputs, outputs)
        if not done.rows:
            cause = f" {done.skipped[0]}." if done.skipped else ""
            raise UserError(f"There is no image that can be read.{cause}")
        table.write_bytes(csv_of(list(done.rows[0]), (list(row.values()) for row in done.rows)))
        done.files += outputs.names
    return done


class _Job:
    def __init__(self, model: Model, done: Predicted) -> None:
        self.model, self.info, self.done = model, model.info, done
        self.network, self.design = network_of(model)
        self.familiar = Familiar(DataSet.open(model.info.id))

    def _remarks(self, each: Incoming, unusual: bool) -> Row:
        self.done.images += 1
        self.done.unusual += [each.name] * unusual
        return {"notes": "; ".join((*each.notes, *[UNUSUAL] * unusual)), "unusual": unusual}

    def classified(self, inputs: Iterator[Incoming]) -> Iterator[Row]:
        rule, classes, previews = rule_of(self.model), self.info.classes, self.done.previews

        def answer(batch: Sequence[Incoming]) -> list[tuple[Incoming, int, list[float], bool]]:
            pixels = np.stack([each.pixels for each in batch])
            logits = inference.logits(self.network, pixels, np.arange(len(batch)))
            chances = rule.probabilities(logits)
            said = (rule.answers(chances).tolist(), chances.round(4).tolist())
            return list(zip(batch, *said, self.familiar.unusual(pixels), strict=True))

        # Whole batches go to the other cores, while this thread reads on.
        batches = batched(inputs, inference.batch_size(self.info.size))
        answers = in_parallel(answer, batches, lambda batch: inference.BATCH_PIXELS)
        columns = [f"p_{name}" for name in classes]
        with one_thread_each():
            for each, label, row, unusual in chain.from_iterable(answers):
                yield (
                    {"file": each.name, "label": classes[label], "confidence": row[label]}
                    | self._remarks(each, unusual)
                    | dict(zip(columns, row, strict=True))
                )
                if len(previews) < PREVIEWS:
                    caption = f"{each.name}: {classes[label]} ({row[label]:.0%})"
                    previews.append((small_picture(each.pixels, self.info.reading), caption))

    def segmented(self, inputs: Iterator[Incoming], outputs: Outputs) -> Iterator[Row]:
        listing, things = outputs.add("objects.csv"), list[tuple[object, ...]]()
        for each in inputs:
            classes = inference.segment(self.network, self.design, each.pixels)
            mask = f"{each.stem}.png"
            remarks = self._remarks(each, *self.familiar.unusual(each.pixels[None]))
            write_mask(each, classes, self.info, outputs.add(mask))
            tinted = small_picture(each.pixels, self.info.reading, classes, OVERLAY_SIDE)
            Image.fromarray(tinted).save(outputs.add(f"overlays/{each.stem}.jpg"), quality=90)
            if len(self.done.previews) < PREVIEWS:
                small = small_picture(each.pixels, self.info.reading, classes, 480)
                self.done.previews.append((small, each.name))
            own, (rows, columns), pixel_size = placed_back(each, classes, self.info)
            for label, name in enumerate(self.info.classes):
                measures, found = measure(own == label, pixel_size, (rows.start, columns.start))
                row = {"file": each.name, "mask": mask, "class": name} | measures._asdict()
                yield dict.fromkeys(_FIRST) | row | remarks
                things += ((each.name, name, *thing) for thing in found)
        listing.write_bytes(csv_of(("file", "class", *Thing._fields), things))
