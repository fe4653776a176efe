"""The way in: any source of labelled images becomes a stored data set.

The readers are imported only when there is something to read, so that a set that is already
stored opens in a moment.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from paretoscope.engine.data import catalog, shelving
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.files import File, as_typed, listed
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent

if TYPE_CHECKING:
    from paretoscope.engine.data.collection import Collection

DEFAULTS = DataOptions()


@dataclass
class _Source:
    name: str
    origin: tuple[str, ...]
    state: list[str]
    """Changes whenever the content may have."""
    collect: Callable[[Path], "Collection"]
    """Takes a scratch folder."""


def import_data(
    source: str, options: DataOptions = DEFAULTS, progress: Progress = silent, keep: bool = True
) -> DataSet:
    """`source` is a folder, zip or npz, or the name of a MedMNIST set, a sample or a stored set.

    Without `keep`, a new set is a draft: not listed, and removed in time.
    """
    if stored := _stored(source):
        data = DataSet.open(stored.id)
    else:
        with _opened(source, options, progress) as opened:
            data = _imported(opened, options, None, progress)
    if keep:
        data.info = catalog.keep(data.info.id, options.name)
    return data


def import_like(
    source: str, info: DataInfo, options: DataOptions = DEFAULTS, progress: Progress = silent
) -> DataSet:
    """Another labelled set, read as the set `info` was, to score that set's models on.

    It has a test split alone: the source's own if there is one, else all its images.
    """
    options = options.model_copy(update={"task": info.task})
    with _opened(source, options, progress) as opened:
        return _imported(opened, options, info, progress)


def _stored(source: str) -> DataInfo | None:
    built_in = source in catalog.SAMPLES or source in catalog.MEDMNIST
    return None if built_in or _path(source) else catalog.find(source)


def _path(source: str) -> Path | None:
    """The file or folder meant, also where the path was pasted with quotes around it."""
    for text in (source, source.strip().strip("\"'")):
        try:
            if text and (path := Path(text).expanduser()).exists():
                return path.resolve()
        except (OSError, ValueError, RuntimeError):
            continue
    return None


@contextmanager
def _opened(source: str, options: DataOptions, progress: Progress) -> Iterator[_Source]:
    path = _path(source)
    if not path and source in catalog.SAMPLES:
        yield _Source(source, (source,), [], lambda _: _sample(source))
        return
    if not path and "mnist" in source.lower():
        from paretoscope.engine.data.medmnist import fetch

        path = fetch(source, progress)
    if not path:
        raise UserError(
            f"There is no file, folder or data set called '{source}'. Give a folder, zip or npz, "
            f"a MedMNIST name such as bloodmnist, or a sample: {', '.join(catalog.SAMPLES)}."
        )
    with ExitStack() as stack:
        files = stack.enter_context(listed(path))
        state = [f"{file.name} {file.size} {file.stamp}" for file in files]
        name = as_typed(path.name if path.is_dir() else path.stem)
        yield _Source(
            name, (str(path),), state, lambda scratch: _files(path, files, options, scratch)
        )


def _sample(name: str) -> "Collection":
    from paretoscope.engine.data.samples import sample

    return sample(name)


def _files(path: Path, files: list[File], options: DataOptions, scratch: Path) -> "Collection":
    if path.suffix.lower() == ".npz" and path.is_file():
        from paretoscope.engine.data.arrays import read_npz

        return read_npz(path, scratch)
    from paretoscope.engine.data.layout import read_layout

    return read_layout(path, files, options)


def _imported(
    source: _Source, options: DataOptions, like: DataInfo | None, progress: Progress
) -> DataSet:
    settings = [options.model_dump_json(), like.id if like else ""]
    key = shelving.fingerprint([*source.origin, *settings, *source.state])
    if data := shelving.recall(key):
        return data
    from paretoscope.engine.data.building import build

    with shelving.workplace() as folder:
        collection = source.collect(folder.parent)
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
