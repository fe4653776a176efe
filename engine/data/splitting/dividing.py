"""Which split each image goes to: the user's own splits, then ours for what is still open."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from paretoscope.engine.data.building.staging import Record
from paretoscope.engine.data.info import SPLITS, Finding, counted, note, some, warning
from paretoscope.engine.data.labels.labelling import Labelling
from paretoscope.engine.data.options import NONE, DataOptions
from paretoscope.engine.data.splitting.splits import (
    OPEN,
    TEST,
    TRAIN,
    VAL,
    Numbers,
    linked,
    split_by_area,
    split_by_class,
)
from paretoscope.engine.errors import UserError

DROPPED = -2


@dataclass
class Division:
    splits: Numbers
    """A record's place in `SPLITS`, or `DROPPED`."""
    units: Numbers
    findings: list[Finding]


def divide(
    records: list[Record],
    labelling: Labelling,
    copies: Numbers,
    keep_leaks: bool,
    options: DataOptions,
) -> Division:
    """`copies` are pairs of records that show the same picture."""
    names = [record.name for record in records]
    splits = np.array([SPLITS.index(r.item.split) if r.item.split else OPEN for r in records])
    if (splits > TRAIN).all() and len(set(splits)) == 1:  # All in a folder that is called test.
        splits[:] = OPEN
    division = Division(splits, units_of(records, copies, options), [])
    if labelling.lookups and len(blank := np.flatnonzero(labelling.areas.sum(axis=1) == 0)):
        splits[blank] = DROPPED
        text = f"Left out {counted(len(blank), 'image')} with nothing labelled"
        division.findings.append(warning(f"{text}: {some([names[i] for i in blank])}."))
    _drop_leaked_copies(division, linked([], copies, len(records)), names, keep_leaks)
    _report_shared_groups(division, units_of(records, copies[:0], options), names)
    _follow_given(division)
    make = [split for split in (VAL, TEST) if split not in splits]
    pool = np.flatnonzero(np.isin(splits, (OPEN, TRAIN)))
    splits[pool] = TRAIN
    if make and len(pool):
        if len(np.unique(division.units[pool])) == 1 and not (splits == VAL).any():
            _give_up_groups(division, copies, options)
        units, seed = division.units[pool], options.split_seed
        if labelling.lookups:
            splits[pool] = split_by_area(labelling.areas[pool], units, make, seed)
        else:
            splits[pool] = split_by_class(labelling.labels[pool], units, make, seed)
    _move(division, names, options)
    for split, purpose in ((TRAIN, "train on"), (VAL, "compare networks on (the val split)")):
        if not (splits == split).any():
            raise UserError(
                f"There are no images left to {purpose}. A class needs at least two different "
                "images, of different patients or specimens, outside the test split. If groups "
                "do not matter here, use --group-column none."
            )
    return division


def units_of(records: list[Record], copies: Numbers, options: DataOptions) -> Numbers:
    """A number a record, shared by those that must stay in one split."""
    if options.group_column == NONE:
        return linked([], copies, len(records))
    patients = [record.patient for record in records]
    keys = [
        [record.item.group for record in records],
        # An anonymiser may give every file the same id, and the user's own groups know better.
        [] if len(set(patients)) == 1 and records[0].item.group else patients,
        [record.item.name if record.name != record.item.name else None for record in records],
    ]
    return linked([column for column in keys if any(column)], copies, len(records))


def _drop_leaked_copies(
    division: Division, pictures: Numbers, names: list[str], keep: bool
) -> None:
    """Of copies in several given splits, only those in the most held-out one stay."""
    splits = division.splits
    latest = np.full(pictures.max() + 1, OPEN)
    np.maximum.at(latest, pictures, splits)
    for split, role in ((TRAIN, "training"), (VAL, "validation")):
        leaked = np.flatnonzero((splits == split) & (latest[pictures] > split))
        if len(leaked) and keep:
            division.findings.append(
                warning(
                    f"The splits were kept as given, but {role} has {len(leaked):,} copies of "
                    f"held-out images, so scores are too good: {some([names[i] for i in leaked])}."
                    " To take them out, use --leaked-copies drop."
                )
            )
        elif len(leaked):
            splits[leaked] = DROPPED
            division.findings.append(
                warning(
                    f"Took {counted(len(leaked), 'image')} out of {role} for being a copy of a "
                    f"held-out image: {some([names[i] for i in leaked])}."
                )
            )


def _report_shared_groups(division: Division, units: Numbers, names: list[str]) -> None:
    splits = division.splits
    shared = np.flatnonzero((splits > TRAIN) & np.isin(units, units[splits == TRAIN]))
    if len(shared):
        division.findings.append(
            warning(
                f"Your splits were kept, but {counted(len(shared), 'held-out image')} may share "
                "a patient or specimen with training images, so scores may be too good: "
                f"{some([names[i] for i in shared])}."
            )
        )


def _follow_given(division: Division) -> None:
    """An image with no split goes where the rest of its group was put."""
    given = np.full(division.units.max() + 1, OPEN)
    np.maximum.at(given, division.units, division.splits)
    np.copyto(division.splits, given[division.units], where=division.splits == OPEN)


def _move(division: Division, names: list[str], options: DataOptions) -> None:
    moved = np.zeros(len(names), bool)
    places = {name: i for i, name in enumerate(names)} if options.move else {}
    for pattern, split in options.move.items():
        glob = pattern.replace("\\", "/").replace("[", "[[]")
        chosen = [places[pattern]] if pattern in places else []
        chosen = chosen or [
            i for i, name in enumerate(names) if fnmatchcase(f"/{name}", f"*/{glob}")
        ]
        if not chosen:
            raise UserError(f"No image is called {pattern}, so it cannot be moved to {split}.")
        whole = np.isin(division.units, division.units[chosen]) & (division.splits != DROPPED)
        division.splits[whole] = SPLITS.index(split)
        moved |= whole
    if moved.any():
        count = counted(int(moved.sum()), "image")
        division.findings.append(note(f"Moved {count} as asked, counting their groups."))


def _give_up_groups(division: Division, copies: Numbers, options: DataOptions) -> None:
    if options.group_pattern or options.group_column not in (None, NONE):
        raise UserError(
            "All images are in one group, which leaves none to check the networks on. "
            "Add images of other patients or specimens, or use --group-column none."
        )
    division.units = linked([], copies, len(division.units))
    division.findings.append(
        warning(
            "All images come from one file, patient or specimen, which had to be divided among "
            "the splits. Scores will be better than on new specimens."
        )
    )
