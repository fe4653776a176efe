"""Where Paretoscope keeps what it stores."""

import os
from pathlib import Path

from platformdirs import user_data_path

from paretoscope.engine.errors import UserError


def home(*parts: str) -> Path:
    """The home folder, or a folder inside it. It is made on first use, private to its owner."""
    chosen = os.environ.get("PARETOSCOPE_HOME")
    root = Path(chosen).expanduser() if chosen else user_data_path("paretoscope", appauthor=False)
    folder = root.resolve().joinpath(*parts)
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot make the folder {folder}: {error.strerror}. "
            "Set PARETOSCOPE_HOME to a folder that you can write to."
        ) from error
    return folder
