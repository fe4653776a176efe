"""Putting a finished import in its place, all at once, and finding it there again."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home

READER = 9
"""Raise it when the same files would be read differently, so that no earlier import is reused."""


def fingerprint(parts: Iterable[str]) -> str:
    digest = hashlib.sha256(str(READER).encode())
    for part in parts:
        digest.update(part.encode("utf-8", "surrogatepass") + b"\0")
    return digest.hexdigest()[:32]


def recall(key: str) -> DataSet | None:
    """The set that was imported from the same files with the same options, if still whole."""
    for seen in home("data", "seen").glob(f"{key}-*"):
        with suppress(OSError, ValueError, UserError):
            info = DataInfo.model_validate_json(seen.read_bytes())
            return _described(DataSet.open(info.id), info)
    return None


@contextmanager
def workplace() -> Iterator[Path]:
    """A scratch folder that is gone afterwards. Those of killed imports are cleared first."""
    from filelock import FileLock, Timeout

    work = home("data", "work")
    for old in work.iterdir():
        lock = work / f"{old.stem}.lock"
        with suppress(Timeout, OSError):
            with FileLock(lock, timeout=0):
                shutil.rmtree(work / old.stem, ignore_errors=True)
            lock.unlink()
    folder = work / uuid.uuid4().hex
    try:
        with FileLock(folder.with_suffix(".lock")):
            (folder / "set").mkdir(parents=True)
            yield folder / "set"
    except OSError as error:
        raise UserError(
            f"Cannot store the data set in {work.parent}: {error.strerror or error}. "
            "Free some space, or set PARETOSCOPE_HOME to a folder on another disk."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()


def shelve(folder: Path, info: DataInfo, key: str) -> DataSet:
    catalog.write_info(folder, info)
    place = catalog.folder_of(info.id)
    if place.exists():
        try:
            DataSet.open(info.id)
        except UserError:
            place.rename(folder.with_name("damaged"))
    try:
        folder.rename(place)
    except OSError:
        if not place.exists():  # Else the same content is there, perhaps since a moment ago.
            raise
    (home("data", "seen") / f"{key}-{info.id}").write_text(info.model_dump_json(), encoding="utf-8")
    return _described(DataSet.open(info.id), info)


def _described(data: DataSet, info: DataInfo) -> DataSet:
    """Equal content can come from other files or options. It is described as last imported."""
    if catalog.is_kept(info.id):
        info = info.model_copy(update={"name": data.info.name})
    if info != data.info:
        catalog.write_info(data.folder, info)
        data.info = info
    os.utime(data.folder)
    return data
