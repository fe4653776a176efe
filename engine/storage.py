"""The home's database, and the files that belong to a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_native_id

from sqlalchemy.exc import OperationalError
from sqlmodel import Session

from paretoscope.db.store import NewerStoreError, transaction
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home, newer


class Unwritable(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Cannot write to {home()}: {cause}. If the disk is full, free some space and go on; "
            "nothing that was stored is lost."
        )


@contextmanager
def database(*, writes: bool = False) -> Iterator[Session]:
    try:
        with transaction(home() / "paretoscope.sqlite", writes=writes) as session:
            yield session
    except NewerStoreError as error:
        raise newer(error) from error
    except OperationalError as error:
        if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise Unwritable(str(error.orig)) from error
        raise


def run_folder(run_id: int) -> Path:
    return home("runs") / str(run_id)


def weights_file(run_id: int, number: int) -> Path:
    """Where a finished trial's weights are."""
    return run_folder(run_id) / f"{number}.safetensors"


def checkpoint_file(run_id: int, number: int) -> Path:
    """Where an unfinished trial's weights, optimiser state and progress are."""
    return run_folder(run_id) / f"{number}.checkpoint.safetensors"


def answers_file(run_id: int, number: int) -> Path:
    """Where a model's answers on its held-out images are, once they have been asked for."""
    return run_folder(run_id) / f"{number}.answers.npz"


def folds_file(run_id: int) -> Path:
    """A signed byte for each image of a cross-validation: see `folds.drawn`."""
    return run_folder(run_id) / "folds.bin"


def write_whole(file: Path, content: bytes) -> None:
    """Write so that a kill or a power cut leaves the old content or the new, never a part."""
    part = file.with_suffix(f".{get_native_id()}.part")  # two pages may write one file at once
    try:
        with part.open("wb") as opened:
            opened.write(content)
            opened.flush()
            os.fsync(opened.fileno())
        part.replace(file)
    except OSError as error:
        part.unlink(missing_ok=True)
        raise Unwritable(error.strerror or str(error)) from error
