"""Findings on the images and their classes that could spoil a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from paretoscope.engine.data.building.looking import Looks
from paretoscope.engine.data.building.staging import Record
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.scaling import resampled_size, unlike_scale
from paretoscope.engine.data.info import (
    SPLITS,
    DataInfo,
    Finding,
    Reading,
    Split,
    counted,
    note,
    some,
    warning,
)
from paretoscope.engine.data.labels.labelling import Labelling
from paretoscope.engine.data.splitting.splits import Numbers
from paretoscope.engine.errors import UserError

_SPLIT_NAMES = {"train": "training", "val": "validation", "test": "test"}


def on_images(
    records: list[Record], looks: Looks, reading: Reading, channels: int
) -> Iterator[Finding]:
    def names(which: list[bool]) -> list[str]:
        return [record.name for record, chosen in zip(records, which, strict=True) if chosen]

    if constant := names(looks.constant.tolist()):
        yield warning(f"{_these(constant)} constant, one colour all over: {some(constant)}.")
    if stacks := list(dict.fromkeys(r.item.name for r in records if r.name != r.item.name)):
        yield note(f"Each page of these files became an image of its own: {some(stacks)}.")
    if patients := {record.patient for record in records} - {None}:
        count = counted(len(patients), "patient")
        yield note(
            f"The DICOM files are of {count}, who count as groups. No patient field is kept."
        )
    if channels == 3 and (grey := names(looks.grey.tolist())):
        yield note(f"{_these(grey)} grey among images in colour: {some(grey)}.")
    if channels == 1 and (coloured := names((~looks.grey).tolist())):
        yield note(f"{_these(coloured)} made grey, as all training images are: {some(coloured)}.")
    if other := names([record.depth != reading.depth for record in records]):
        yield warning(
            f"{_these(other)} saved with another bit depth than most ({reading.depth}), and "
            f"brought to the same range: {some(other)}."
        )
    if turned := names([record.mask_turned for record in records]):
        yield note(
            f"These masks fit their photographs as stored, and were turned upright with them: "
            f"{some(turned)}. If they look wrong, use --mask-orientation upright."
        )
    unlike = [unlike_scale(record.pixel_size, reading) for record in records]
    fitted = [
        bool(r.mask) and resampled_size(r.file_size, r.pixel_size, reading) != r.file_size
        for r in records
    ]
    scale = f"the usual {reading.pixel_size or 0:.3g} µm a pixel"
    if resampled := names(fitted):
        yield note(f"{_these(resampled)} resampled to {scale}: {some(resampled)}.")
    if left := names([odd and not done for odd, done in zip(unlike, fitted, strict=True)]):
        yield warning(f"{_these(left)} at another magnification than {scale}: {some(left)}.")


def on_copies(records: list[Record], pictures: Numbers, labelling: Labelling) -> Iterator[Finding]:
    """`pictures` has one number for all copies of an image."""
    sets: dict[int, list[int]] = {}
    for i in np.flatnonzero(np.bincount(pictures)[pictures] > 1).tolist():
        sets.setdefault(int(pictures[i]), []).append(i)

    def listing(found: list[list[int]]) -> str:
        return some([" = ".join(records[i].name for i in members[:3]) for members in found], 3)

    if found := list(sets.values()):
        count = counted(len(found), "image")
        yield note(f"Found copies of {count}, which our splits keep together: {listing(found)}.")
    if not labelling.lookups and (torn := [s for s in found if len(set(labelling.labels[s])) > 1]):
        yield warning(f"Found {counted(len(torn), 'image')} with two labels: {listing(torn)}.")


def on_classes(info: DataInfo) -> Iterator[Finding]:
    for split in SPLITS:
        counts = info.split_counts[split]
        absent = [name for name, count in zip(info.classes, counts, strict=True) if not count]
        if not info.splits[split]:
            yield warning(
                "There are too few images for a test split, so no final score is possible."
            )
        elif absent:
            effect = "cannot be learnt" if split == "train" else "is not scored there"
            yield warning(
                f"The {_SPLIT_NAMES[split]} split has nothing of the class {some(absent)}, which "
                f"{effect}. Add images, or merge the class with another."
            )
    shares = Counter(dict(zip(info.classes, np.divide(info.counts, sum(info.counts)), strict=True)))
    (largest, most), *_, (smallest, least) = shares.most_common()
    if info.task == "classify" and most > 3 * least:
        yield note(
            f"The classes are imbalanced, as {largest} has {most:.0%} of the images and {smallest} "
            f"{least:.1%}. Plain accuracy would flatter a network that ignores the rare ones."
        )
    if info.task == "segment" and shares[info.classes[0]] > 0.9 and len(info.classes) > 2:
        yield note(
            f"{most:.0%} of the area is unmarked and counts as the class {largest}. If only some "
            f'strokes or regions were labelled, use --leave-out "{largest}".'
        )


def on_overlap(
    new: DataSet, like: DataInfo, learnt: Sequence[Split] = ("train",)
) -> Iterator[Finding]:
    """Whether the images to score a model on are among those that it was trained on."""
    try:
        old = DataSet.open(like.id)
    except UserError:
        return
    known = {hash(old.image(i).tobytes()) for split in learnt for i in old.indices(split).tolist()}
    if seen := [new.name(i) for i in range(len(new)) if hash(new.image(i).tobytes()) in known]:
        text = "among the model's training images, so the scores are too good"
        yield warning(f"{_these(seen)} {text}: {some(seen)}.")


def _these(names: list[str]) -> str:
    return counted(len(names), "image") + (" is" if len(names) == 1 else " are")
