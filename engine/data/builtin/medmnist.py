"""MedMNIST's files: fetched by name, and known by their checksum wherever they lie."""

import ast
import hashlib
import importlib.util
import re
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.progress import Progress


@dataclass(frozen=True)
class Known:
    classes: dict[str, str]
    """By label number, as text."""
    credit: str


@cache
def entries() -> dict[str, dict[str, Any]]:
    """The package's catalogue, read without importing it: that loads torch and makes a folder."""
    spec = importlib.util.find_spec("medmnist")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("medmnist")
    module = ast.parse(Path(spec.origin).with_name("info.py").read_bytes())
    assigned = {
        ast.unparse(n.targets[0]): n.value for n in module.body if isinstance(n, ast.Assign)
    }
    return dict(ast.literal_eval(assigned["INFO"]))


def identify(path: Path) -> Known | None:
    checksum = _md5(path)
    for entry in entries().values():
        if any(key.startswith("MD5") and value == checksum for key, value in entry.items()):
            credit = (
                f"{entry['python_class']}, from MedMNIST v2 (Yang et al. 2023); {entry['license']}"
            )
            return Known(entry["label"], credit)
    return None


def fetch(name: str, progress: Progress) -> Path | None:
    """The file of a set such as `bloodmnist` or `bloodmnist_64`, or None if there is no such."""
    match = re.fullmatch(r"([a-z0-9]+)(_\d+)?", name.lower())
    entry, size = entries().get(match[1], {}) if match else {}, (match and match[2]) or ""
    if f"url{size}" not in entry:
        return None
    if name.lower().removesuffix(size).endswith("3d"):
        raise UserError(f"{name} holds 3D volumes. Paretoscope takes 2D images.")
    if "multi-label" in entry["task"]:
        raise UserError(f"{name} is multi-label. Paretoscope needs exactly one class an image.")
    place = home("downloads") / f"{name.lower()}.npz"
    if found := _among(place.name, entry[f"MD5{size}"]):
        return found
    _download(entry[f"url{size}"], entry[f"MD5{size}"], place, progress)
    return place


def at_hand(name: str, *folders: Path) -> Path | None:
    """The file of a set of 28 pixels, if it is in these folders or has been downloaded before."""
    return _among(f"{name}.npz", entries()[name]["MD5"], *folders)


def _among(name: str, checksum: str, *folders: Path) -> Path | None:
    paths = (folder / name for folder in (*folders, home("downloads"), Path.home() / ".medmnist"))
    return next((path for path in paths if path.is_file() and _md5(path) == checksum), None)


def _download(url: str, checksum: str, place: Path, progress: Progress) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    partial = place.with_suffix(f".{uuid.uuid4().hex}.part")
    try:
        with urlopen(url, timeout=20) as response, partial.open("wb") as out:
            total = int(response.headers.get("Content-Length") or 0)
            while chunk := response.read(2**18):
                out.write(chunk)
                progress(f"Downloading {place.stem}", out.tell(), max(total, out.tell()))
        if _md5(partial) != checksum:
            raise OSError("what arrived is incomplete, or another file")
        partial.replace(place)
    except (OSError, HTTPException) as error:
        raise UserError(
            f"Could not download {place.name} ({error}). Fetch it on any machine from {url} "
            f"and put it in {place.parent}, or give the file's path as the data."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def _md5(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
