"""What a DATA argument refers to, and how to tell cheaply whether it has changed.

The readers are imported only when there is something to read, so that a set that is already
stored opens in a moment.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.files import File, as_typed, listed
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import DataOptions, flag
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.progress import Progress

if TYPE_CHECKING:
    from paretoscope.engine.data.layouts.collection import Collection


@dataclass
class Source:
    name: str
    origin: tuple[str, ...]
    state: list[str]
    """Changes whenever the content may have."""
    collect: Callable[[DataOptions, Path], "Collection"]
    """Takes a scratch folder too."""


def stored(source: str) -> DataInfo | None:
    """The stored set that is meant. A path or a built-in name goes first."""
    built_in = source in catalog.SAMPLES or source in catalog.MEDMNIST
    return None if built_in or existing(source) else catalog.find(source)


def existing(source: str) -> Path | None:
    """The file or folder meant, also where the path was pasted with quotes around it."""
    folder, file = catalog.upload_of(source)
    moved = folder and str(home("uploads") / folder / file)  # the home may have been copied here
    for text in (moved, source, source.strip().strip("\"'")):
        try:
            if text and (path := Path(text).expanduser()).exists():
                return path.resolve()
        except (OSError, ValueError, RuntimeError):
            continue
    return None


def typed_path(text: str) -> Path:
    """The same for a place that need not exist yet."""
    return existing(text) or Path(os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111 (never raises)


def of_sets(sets: Sequence[DataSet]) -> Source:
    def collect(options: DataOptions, scratch: Path) -> "Collection":
        from paretoscope.engine.data.layouts.merging import merged

        return merged(sets)

    names = [data.info.name for data in sets]
    return Source("+".join(names), tuple(data.info.id for data in sets), names, collect)


@contextmanager
def opened(source: str, options: DataOptions, progress: Progress) -> Iterator[Source]:
    path = existing(source)
    if not path and source in catalog.SAMPLES:
        yield Source(source, (source,), [], lambda *_: _sample(source))
        return
    if not path and "mnist" in source.lower():
        from paretoscope.engine.data.builtin.medmnist import fetch

        path = fetch(source, progress)
    if not path:
        raise UserError(
            f"There is no file, folder or data set called '{source}'. Give a folder, zip or npz, "
            f"a MedMNIST name such as bloodmnist, or a sample: {', '.join(catalog.SAMPLES)}."
        )
    with ExitStack() as stack:
        progress("Listing files", 0, 1)
        files = stack.enter_context(listed(path))
        masks, table = (_beside(path, files, options, o, stack) for o in ("masks", "table"))
        state = [f"{file.name} {file.size} {file.stamp}" for file in (*files, *masks, *table)]

        def collect(options: DataOptions, scratch: Path) -> "Collection":
            arrays = [file for file in files if file.type == "npz"]
            if len(arrays) == 1 and not any(file.is_image() for file in files):
                from paretoscope.engine.data.layouts.arrays import read_npz

                return read_npz(arrays[0], scratch)
            from paretoscope.engine.data.layouts.finding import read_layout

            return read_layout(path, files, masks, table, options)

        yield Source(
            as_typed(path.name if path.is_dir() else path.stem), (str(path),), state, collect
        )


def _sample(name: str) -> "Collection":
    from paretoscope.engine.data.builtin.samples import sample

    return sample(name)


def _beside(
    root: Path, files: list[File], options: DataOptions, option: str, stack: ExitStack
) -> list[File]:
    """The files that an option points to, inside the source or elsewhere."""
    typed = getattr(options, option)
    if not typed:
        return []
    inside = as_typed(typed).replace("\\", "/").strip("/")
    elsewhere = existing(typed)
    if elsewhere and elsewhere.is_relative_to(root):
        inside = as_typed(elsewhere.relative_to(root).as_posix())
    if found := [file for file in files if f"/{inside}/" in f"/{file.name}/"]:
        return found
    if elsewhere := elsewhere or existing(str(root / typed)) or existing(str(root.parent / typed)):
        return stack.enter_context(listed(elsewhere))
    raise UserError(f"Cannot find {typed} ({flag(option)}), neither in {root} nor as a path.")
