"""The way in: any source of labelled images becomes a stored data set."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from paretoscope.engine.data import catalog, sources
from paretoscope.engine.data.building import shelving
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent

if TYPE_CHECKING:
    from paretoscope.engine.data.layouts.collection import Collection

DEFAULTS = DataOptions()
_CHOICES = {"label_column", "mask_suffix"}
_OF_THE_WHOLE = {"rename", "leave_out", "move", "name"}
"""When sets are merged these options apply to the result, and the others to each part."""


def import_data(
    source: str, options: DataOptions = DEFAULTS, progress: Progress = silent, keep: bool = True
) -> DataSet:
    """`source` is a folder, zip or npz, or the name of a MedMNIST set, a sample or a stored set.

    A stored set with further options is read again from its files, as a new set. Without `keep`,
    a new set is a draft: not listed, and removed in time.
    """
    return import_together([source], options, progress, keep)


def import_together(
    names: Sequence[str],
    options: DataOptions = DEFAULTS,
    progress: Progress = silent,
    keep: bool = True,
) -> DataSet:
    """Several sources as one set. Each keeps its splits, and is named in the column `source`."""
    if len(names) == 1:
        data = _one(names[0], options, progress)
    else:
        each = DataOptions(**options.model_dump(exclude=_OF_THE_WHOLE))
        whole = DataOptions(**options.model_dump(include=_OF_THE_WHOLE | {"image_size"}))
        parts = [_one(name, each, progress) for name in names]
        data = _imported(sources.of_sets(parts), whole, None, progress)
    if keep:
        data.info = catalog.keep(data.info.id, options.name)
    catalog.drop_old_drafts(spare=(data.info.id, *data.info.sources))
    return data


def import_like(
    source: str, info: DataInfo, options: DataOptions = DEFAULTS, progress: Progress = silent
) -> DataSet:
    """Another labelled set, read as the set `info` was, to score that set's models on.

    It has a test split alone: the source's own if there is one, else all its images.
    """
    options = options.model_copy(update={"task": info.task})
    catalog.drop_old_drafts(spare=(source,))
    if other := sources.stored(source):
        return _imported(sources.of_sets([DataSet.open(other.id)]), options, info, progress)
    while True:
        try:
            with sources.opened(source, options, progress) as opened:
                return _imported(opened, options, info, progress)
        except Question as question:
            # What the user answered for the training images holds for these too.
            answer = getattr(info.options, question.option)
            if not isinstance(answer, str) or getattr(options, question.option):
                raise
            options = question.answered(options, answer)


def _one(source: str, options: DataOptions, progress: Progress) -> DataSet:
    if info := sources.stored(source):
        wanted = options.over(info.options)
        same = wanted.model_copy(update={"name": info.options.name, "task": info.options.task})
        if same == info.options and options.task in (None, info.task):
            return DataSet.open(info.id)
        return _read_again(info, wanted, progress)
    with sources.opened(source, options, progress) as opened:
        return _imported(opened, options, None, progress)


def _read_again(info: DataInfo, options: DataOptions, progress: Progress) -> DataSet:
    try:
        return import_together(info.sources, options, progress, keep=False)
    except UserError as error:
        gone = [s for s in info.sources if not (sources.existing(s) or sources.stored(s))]
        if gone and gone[0] not in catalog.SAMPLES:
            raise UserError(
                f"Changing {info.name} means reading {gone[0]} again, which is no longer there."
            ) from error
        raise


def _imported(
    source: sources.Source, options: DataOptions, like: DataInfo | None, progress: Progress
) -> DataSet:
    settings = [options.model_dump_json(), like.id if like else ""]
    key = shelving.fingerprint([*source.origin, *settings, *source.state])
    if data := shelving.recall(key):
        return data
    from threadpoolctl import threadpool_limits

    from paretoscope.engine.data.building.assembly import build

    # Our own threads use the cores. NumPy's would spin against them, over small matrices.
    with shelving.workplace() as folder, threadpool_limits(1, "blas"):
        collection = _collected(source, options, like, folder.parent)
        if options.task not in (None, collection.task):
            has = "masks and no classes" if collection.task == "segment" else "classes and no masks"
            raise UserError(f"{source.name} has {has}, so it cannot be used to {options.task}.")
        if like:
            tests = [item for item in collection.items if item.split == "test"]
            collection.items = tests or collection.items
        info = build(collection, folder, options, like, progress)
        del collection  # It may map files in the scratch folder, which Windows would not delete.
        named = {"name": options.name or source.name, "sources": source.origin}
        return shelving.shelve(folder, info.model_copy(update=named), key)


def _collected(
    source: sources.Source, options: DataOptions, like: DataInfo | None, scratch: Path
) -> "Collection":
    """The labels and masks that were chosen for `like` are tried first, as they may be here too."""
    if like and (chosen := like.options.model_dump(include=_CHOICES, exclude_none=True)):
        with suppress(UserError):
            return source.collect(options.over(DataOptions(**chosen)), scratch)
    return source.collect(options, scratch)
