"""The files in a folder or zip. A zip is read in place, so nothing of it is ever unpacked."""

import os
import sys
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from paretoscope.engine.data import limits
from paretoscope.engine.data.layouts.words import vocabulary
from paretoscope.engine.errors import UserError

IMAGE_TYPES = vocabulary("png jpg jpeg jpe jfif tif tiff bmp gif webp dcm dicom ima pgm ppm jp2")
TABLE_TYPES = frozenset({"csv", "tsv", "xlsx"})
_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "dicomdir"})


@dataclass(slots=True)
class File:
    name: str
    """The path below the source, with forward slashes."""
    place: str | bytes | tuple[zipfile.ZipFile, zipfile.ZipInfo]
    """A path, the content itself, or a member of a zip."""
    size: int
    stamp: str
    """Changes whenever the content may have."""
    folder: str = field(init=False)
    base: str = field(init=False)
    stem: str = field(init=False)
    type: str = field(init=False)
    """The extension in lower case, or nothing where the name ends in a number."""

    def __post_init__(self) -> None:
        folder, _, self.base = self.name.rpartition("/")
        stem, dot, ending = self.base.rpartition(".")
        self.stem, ending = (stem, ending) if dot and not ending.isdigit() else (self.base, "")
        self.folder, self.type = sys.intern(folder), sys.intern(ending.lower())

    @property
    def folders(self) -> list[str]:
        return self.name.split("/")[:-1]

    def read(self, count: int = -1) -> bytes:
        if count < 0:
            limits.check(self.name, self.size, limits.FILE_BYTES, "bytes")
        if isinstance(self.place, bytes):
            return self.place
        if isinstance(self.place, str):
            with open(self.place, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path a file is slow)
                return stream.read(count)
        with self.place[0].open(self.place[1]) as member:
            return member.read(self.size if count < 0 else count)

    def is_image(self) -> bool:
        if self.type:
            return self.type in IMAGE_TYPES
        try:  # Hospital exports leave DICOM files without an extension.
            return self.read(132)[128:] == b"DICM"
        except (OSError, zipfile.BadZipFile):
            return False


def as_typed(name: str) -> str:
    """A file system's name as text, alike under any locale and on macOS, which splits accents."""
    if name.isascii():
        return name
    text = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


@contextmanager
def listed(path: Path) -> Iterator[list[File]]:
    """The files of a folder or zip, or the one file, by name. They can be read until the exit."""
    try:
        if path.is_dir():
            files = _walk(path)
        elif path.suffix.lower() != ".zip":
            files = [_on_disk(as_typed(path.name), str(path), path.stat())]
        else:
            files = None
    except OSError as error:
        raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if files is not None:
        yield sorted(files, key=lambda file: file.name)
        return
    with open_zip(path) as archive:
        yield sorted(_members(archive), key=lambda file: file.name)


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        try:  # macOS writes UTF-8 names without the flag that says so.
            archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(path)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise UserError(
            f"Cannot open {path.name}: it is damaged or incomplete ({error}). Copy it again."
        ) from error
    try:
        members = archive.infolist()
        limits.check(path.name, len(members), limits.FILES, "files")
        unpacked = sum(member.file_size for member in members)
        limits.check(path.name, unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        if any(member.flag_bits & 1 for member in members):
            raise UserError(f"{path.name} has a password. Unpack it and give the folder.")
    except UserError:
        archive.close()
        raise
    return archive


def _is_clutter(part: str) -> bool:
    return part.startswith((".", "~$")) or part.lower() in _CLUTTER


def _on_disk(name: str, place: str, stat: os.stat_result) -> File:
    return File(name, place, stat.st_size, f"{stat.st_mtime_ns} {stat.st_ctime_ns}")


def _walk(root: Path) -> list[File]:
    files: list[File] = []
    waiting = [(str(root), "", frozenset({root.resolve()}))]
    while waiting:
        folder, prefix, above = waiting.pop()
        with os.scandir(folder) as entries:
            for entry in entries:
                if _is_clutter(entry.name):
                    continue
                name = prefix + as_typed(entry.name)
                if entry.is_dir():
                    real = Path(entry.path).resolve()
                    if real not in above:  # A link back up would never end.
                        waiting.append((entry.path, name + "/", above | {real}))
                elif entry.is_file():
                    files.append(_on_disk(name, entry.path, entry.stat()))
                elif entry.is_symlink():  # Listed, so that it is named as unreadable.
                    files.append(File(name, entry.path, 0, "broken link"))
                if len(files) > limits.FILES:
                    raise UserError(
                        f"{root} holds more files than the limit of {limits.FILES:,}. "
                        "Give the folder of the images alone."
                    )
    return files


def _members(archive: zipfile.ZipFile) -> list[File]:
    found = {}
    for member in archive.infolist():
        path = as_typed(member.filename).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        if parts and not path.endswith("/") and not any(map(_is_clutter, parts)):
            found[tuple(part.replace(":", "_") for part in parts)] = member
    tops = {parts[0] if len(parts) > 1 else None for parts in found}
    skip = int(len(tops) == 1 and None not in tops)
    return [
        File("/".join(parts[skip:]), (archive, member), member.file_size, str(member.CRC))
        for parts, member in found.items()
    ]
