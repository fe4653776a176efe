"""Files that came through the browser. They are kept for as long as a stored set reads them."""

import shutil
import uuid
import zipfile
from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO

from paretoscope.engine.data import catalog
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home


def receive(files: Sequence[tuple[str, BinaryIO]]) -> str:
    """Save a zip, an npz or a folder's files, given by name. Gives the source to import."""
    catalog.forget_uploads()
    folder = home("uploads", uuid.uuid4().hex)
    top = files[0][0].replace("\\", "/").partition("/")[0]
    name = "".join(c if c.isalnum() or c in " -_." else "_" for c in top).strip(". ")[-80:]
    try:
        if len(files) == 1 and name.lower().endswith((".zip", ".npz")):
            path = folder / name
            with path.open("wb") as out:
                files[0][1].seek(0)
                shutil.copyfileobj(files[0][1], out)
        else:  # Packed, so that no name from the browser is ever used as a path.
            path = folder / f"{name or 'upload'}.zip"
            with zipfile.ZipFile(path, "w") as archive:
                seen = Counter[str]()
                for member, content in files:
                    content.seek(0)
                    seen[member] += 1  # files that were picked one by one can share a name
                    place = f"{seen[member]}/" * (seen[member] > 1) + (member or "unnamed")
                    archive.writestr(place, content.read())
    except (OSError, UnicodeError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise UserError(f"Cannot save the upload ({error}). Give its path instead.") from error
    return str(path)
