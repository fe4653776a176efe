"""The data sets that are stored, and those that are built in. Quick to import: no NumPy.

A set that was only checked, previewed or evaluated on is a draft: it is not listed, and only the
latest few are kept, so that using it next costs no second import.
"""

import json
import re
import shutil
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from paretoscope.engine.data.info import FORMAT, DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home

SAMPLES = {
    "synthetic-cells": "Synthetic stained cells, five kinds to tell apart",
    "synthetic-grains": "Synthetic micrographs of an alloy, three phases to segment",
    "digits": "Handwritten digits of 8×8 pixels, from scikit-learn",
}
MEDMNIST = {
    "bloodmnist": "Blood cells under the microscope, 8 classes",
    "breastmnist": "Breast ultrasound, malignant or not",
    "dermamnist": "Skin lesions by dermatoscope, 7 classes",
    "octmnist": "Retinal OCT scans, 4 classes",
    "organamnist": "Organs in axial CT slices, 11 classes",
    "organcmnist": "Organs in coronal CT slices, 11 classes",
    "organsmnist": "Organs in sagittal CT slices, 11 classes",
    "pathmnist": "Colon tissue sections, 9 classes",
    "pneumoniamnist": "Children's chest X-rays, pneumonia or not",
    "retinamnist": "Fundus photographs, 5 grades of retinopathy",
    "tissuemnist": "Kidney cortex cells, 8 classes",
}
_ID = re.compile(r"[0-9a-f]{16}")
_DRAFTS_KEPT = 8
_UPLOAD_SECONDS = 24 * 3600
"""Until then, an upload that no set reads may be waiting for the answer to a question."""


def folder_of(id: str) -> Path:
    if not _ID.fullmatch(id):
        raise UserError(f"'{id}' is not the id of a data set.")
    return home("data") / id


def describe(id: str) -> DataInfo:
    try:
        fields = json.loads((folder_of(id) / "info.json").read_bytes())
        if fields["format"] > FORMAT:
            raise UserError(f"The data set {id} is from a newer Paretoscope. Upgrade to use it.")
        return DataInfo.model_validate(fields)
    except (OSError, ValueError, KeyError) as error:
        raise UserError(f"The data set {id} is no longer stored. Import it again.") from error


def imported() -> list[DataInfo]:
    """Newest first."""
    listed = [info for info in stored() if is_kept(info.id)]
    return sorted(listed, key=lambda info: _age(folder_of(info.id) / "kept"))


def stored() -> list[DataInfo]:
    """Drafts too."""
    found = []
    for path in home("data").glob("*/info.json"):
        with suppress(UserError):
            found.append(describe(path.parent.name))
    return found


def find(name: str) -> DataInfo | None:
    """The stored set of this id or name."""
    if _ID.fullmatch(name) and folder_of(name).exists():
        return describe(name)
    return next((info for info in imported() if info.name == name), None)


def is_kept(id: str) -> bool:
    return (folder_of(id) / "kept").exists()


def keep(id: str, name: str | None = None) -> DataInfo:
    """List a set, under `name` or its own, with a number added if another set has that name."""
    info = describe(id)
    if is_kept(id) and name in (None, info.name):
        return info
    taken = {other.name for other in imported() if other.id != id}
    wanted = name or info.name
    names = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 3)))
    info = info.model_copy(update={"name": next(n for n in names if n not in taken)})
    write_info(folder_of(id), info)
    (folder_of(id) / "kept").touch()
    return info


def write_info(folder: Path, info: DataInfo) -> None:
    new = folder / f"info-{uuid.uuid4().hex}"
    new.write_text(json.dumps(info.model_dump(mode="json")), encoding="utf-8")
    new.replace(folder / "info.json")


def remove(id: str) -> None:
    """Delete the stored copy. The user's own files are not touched."""
    folder = folder_of(id)
    sources = [source for info in stored() if info.id == id for source in info.sources]
    gone = home("data", "work") / uuid.uuid4().hex
    try:
        folder.rename(gone)  # At once, so that no half-deleted set is ever seen.
    except FileNotFoundError as error:
        raise UserError(f"There is no data set {id}.") from error
    except OSError as error:
        raise UserError(
            f"Cannot remove the data set {id} ({error.strerror}). Close whatever is using it."
        ) from error
    shutil.rmtree(gone, ignore_errors=True)
    for seen in home("data", "seen").glob(f"*-{id}"):
        seen.unlink(missing_ok=True)
    forget_uploads(sources)


def upload_of(source: str) -> tuple[str, str]:
    """The folder in `uploads` and the file that a source names, if it is an upload. Else empty."""
    match = re.search(r"[/\\]uploads[/\\]([0-9a-f]{32})[/\\]([^/\\]+)$", source)
    return (match[1], match[2]) if match else ("", "")


def forget_uploads(sources: Sequence[str] = ()) -> None:
    """Delete the uploads that no stored set reads: these at once, and others after a day."""
    # By the folder's name, which a home that was copied elsewhere still has.
    read = {home("uploads") / upload_of(s)[0] for info in stored() for s in info.sources}
    named = {home("uploads") / upload_of(source)[0] for source in sources}
    for folder in set(home("uploads").iterdir()) - read:
        if folder in named or time.time() + _age(folder) > _UPLOAD_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def drop_old_drafts(spare: tuple[str, ...] = ()) -> None:
    """All but the latest few, and those that a listed set was merged from."""
    spare += tuple(source for info in imported() for source in info.sources)
    folders = [
        path
        for path in home("data").iterdir()
        if _ID.fullmatch(path.name) and path.name not in spare
    ]
    drafts = sorted((folder for folder in folders if not is_kept(folder.name)), key=_age)
    for folder in drafts[_DRAFTS_KEPT:]:
        with suppress(UserError):
            describe(folder.name)  # One from a newer release is not ours to delete.
            remove(folder.name)


def _age(path: Path) -> float:
    try:
        return -path.stat().st_mtime
    except OSError:
        return 0
