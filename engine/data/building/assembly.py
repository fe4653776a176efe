"""From a collection to a data set's files: decode, check, split and write."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.building import checks
from paretoscope.engine.data.building.framing import frame
from paretoscope.engine.data.building.indexing import write_index
from paretoscope.engine.data.building.looking import Looks, look
from paretoscope.engine.data.building.staging import Record, Stage, stage
from paretoscope.engine.data.building.writing import Written, write_pixels
from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import FORMAT, SPLITS, DataInfo, Depth, Reading
from paretoscope.engine.data.labels.labelling import Labelling, label_images, label_masks
from paretoscope.engine.data.layouts.collection import Collection
from paretoscope.engine.data.options import NONE, DataOptions
from paretoscope.engine.data.splitting.copies import find_copies
from paretoscope.engine.data.splitting.cutting import cut_into_bands
from paretoscope.engine.data.splitting.dividing import Division, divide, units_of
from paretoscope.engine.data.splitting.splits import TEST, TRAIN, Numbers, linked
from paretoscope.engine.progress import Progress


def build(
    collection: Collection,
    folder: Path,
    options: DataOptions,
    like: DataInfo | None,
    progress: Progress,
) -> DataInfo:
    """Write a data set's arrays into `folder` and describe it. With `like`, all of it is test.

    Scratch files go beside `folder`.
    """
    staged, labelling, crop = _read(collection, folder, options, like, progress)
    findings = collection.findings
    if collection.task == "segment" and len(staged.records) == 1 and not like:
        findings += cut_into_bands(staged, labelling)
    records = staged.records
    looks = look(staged, progress)
    copies = np.zeros((0, 2), np.int64)
    if not collection.generated:
        progress("Looking for copies", 0, 1)
        copies = find_copies(staged, looks)
        findings += checks.on_copies(records, linked([], copies, len(records)), labelling)
    if like:
        division = Division(np.full(len(records), TEST), units_of(records, copies, options), [])
        reading, channels = like.reading, like.channels
    else:
        keep_leaks = (
            options.leaked_copies == "keep" if options.leaked_copies else collection.published
        )
        division = divide(records, labelling, copies, keep_leaks, options)
        training = np.flatnonzero(division.splits == TRAIN)
        reading = _reading(records, training, looks, labelling, crop or collection.crop)
        channels = 1 if looks.grey[training].all() else 3
    splits = division.splits
    written = write_pixels(staged, labelling, splits, reading, channels, folder, progress)
    findings += [*division.findings, *checks.on_images(records, looks, reading, channels)]

    kept = np.flatnonzero(splits >= 0)
    columns, index_digest = write_index(records, labelling, division, written.sizes, crop, folder)
    counts = {name: _counts(labelling, written, splits == n) for n, name in enumerate(SPLITS)}
    described = [FORMAT, labelling.classes, reading.model_dump(mode="json"), like and like.id]
    digest = hashlib.sha256(written.digest + index_digest + json.dumps(described).encode())
    by_area = sorted({records[i].file_size for i in kept}, key=lambda s: (s[0] * s[1], s))
    sizes = written.sizes[splits == (TEST if like else TRAIN)]
    info = DataInfo(
        id=digest.hexdigest()[:16],
        name="",
        task=collection.task,
        classes=labelling.classes,
        counts=_counts(labelling, written, splits >= 0),
        splits={name: int((splits == n).sum()) for n, name in enumerate(SPLITS)},
        channels=channels,
        size=sizes[np.argsort(sizes.prod(axis=1), kind="stable")[len(sizes) // 2]].tolist(),
        mean=like.mean if like else written.mean,
        std=like.std if like else written.std,
        reading=reading,
        split_counts=counts,
        file_sizes=(by_area[0], by_area[-1]),
        columns=columns,
        grouping=collection.grouping,
        patients=len({record.patient for record in records} - {None}),
        proposed_groupings=tuple(collection.proposed_groupings),
        options=options,
        credit=collection.credit,
    )
    findings += checks.on_overlap(DataSet(folder, info), like) if like else checks.on_classes(info)
    findings.sort(key=lambda finding: finding.level != "warning")
    return info.model_copy(update={"findings": tuple(findings)})


def _read(
    collection: Collection,
    folder: Path,
    options: DataOptions,
    like: DataInfo | None,
    progress: Progress,
) -> tuple[Stage, Labelling, Crop | None]:
    if collection.task == "classify":  # First, so that a fault in the classes costs no decoding.
        classes, numbers = label_images(collection, options, like)
    if like:
        crop, size = like.reading.crop, like.size if like.task == "classify" else None
        if options.crop:
            crop = None if options.crop == NONE else Crop.parse(options.crop)
    else:
        crop, size = frame(collection, options)
    crop = None if collection.cropped else crop
    staged = stage(collection, folder.parent, crop, size, options, progress)
    if collection.task == "segment":
        return staged, label_masks(collection, staged.records, options, like), crop
    labels = np.array([numbers[record.item.label] for record in staged.records], np.int64)
    return staged, Labelling(classes, {"labels": numbers}, labels), crop


def _reading(
    records: list[Record], training: Numbers, looks: Looks, labelling: Labelling, crop: Crop | None
) -> Reading:
    depths = np.array([records[i].depth for i in training])
    tally: Counter[Depth] = Counter(depths.tolist())
    ranges: dict[Depth, tuple[float, float]] = {"8-bit": (0, 255)}
    for depth in tally.keys() - {"8-bit"}:
        these = training[depths == depth]
        ranges[depth] = float(looks.low[these].min()), float(looks.high[these].max())
    scales = sorted(size for i in training if (size := records[i].pixel_size))
    return Reading(
        depth=tally.most_common(1)[0][0],
        ranges=dict(sorted(ranges.items())),
        crop=crop,
        pixel_size=scales[len(scales) // 2] if scales else None,
        **labelling.reading,
    )


def _counts(labelling: Labelling, written: Written, which: NDArray[np.bool_]) -> tuple[int, ...]:
    if labelling.lookups:
        return tuple(written.areas[which].sum(axis=0).tolist())
    return tuple(np.bincount(labelling.labels[which], minlength=len(labelling.classes)).tolist())
