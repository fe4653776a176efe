"""Where Paretoscope keeps what it stores."""

import os
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from paretoscope.engine.errors import UserError

FORMAT = 4
"""Of the whole home, in its file `format`. It rises with any change that an earlier release would
misread, and so with every migration of the database."""


def home(*parts: str) -> Path:
    """The home folder, or a folder inside it. Each is made on first use, private to its owner."""
    chosen = os.environ.get("PARETOSCOPE_HOME")
    root = Path(chosen).expanduser() if chosen else user_data_path("paretoscope", appauthor=False)
    folder = root = root.resolve()
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _adopt(root)
        for part in parts:
            (folder := folder / part).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot make the folder {folder}: {error.strerror}. "
            "Set PARETOSCOPE_HOME to a folder that you can write to."
        ) from error
    return folder


def newer(place: object) -> UserError:
    return UserError(f"{place} was written by a newer Paretoscope. Upgrade to open it.")


@cache
def _adopt(root: Path) -> None:
    mark, found, mode = root / "format", 0, root.stat().st_mode
    with suppress(FileNotFoundError, ValueError):  # empty while another process writes it
        found = int(mark.read_bytes())
    if found > FORMAT:
        raise newer(root)
    if mode & stat.S_ISVTX:
        raise UserError(f"{root} is for all users. Set PARETOSCOPE_HOME to a folder inside it.")
    if mode & 0o077:  # made by the user, or copied here
        root.chmod(0o700)
    if found < FORMAT:
        with suppress(OSError):  # a full disk must not keep the user from deleting runs
            mark.write_bytes(b"%d\n" % FORMAT)


def size_of(folder: Path) -> int:
    """The bytes of all files below it."""
    total = 0
    for parent, _, names in folder.walk():
        for name in names:
            with suppress(OSError):  # a search has just removed it
                total += (parent / name).lstat().st_size
    return total
