"""Writing results for the user: all of them or none, and never over their own files."""

import csv
import io
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from paretoscope.engine.errors import UserError

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9.]+")


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def csv_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_text, row) for row in (header, *rows))
    text = buffer.getvalue()
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII is better without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def zip_of(files: Iterable[tuple[str, bytes]]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


class Outputs:
    """Files are written aside, and moved into the folder when all are complete."""

    def __init__(self, folder: Path, aside: Path, inputs: Sequence[Path], overwrite: bool) -> None:
        self.folder, self._aside, self._overwrite = folder, aside, overwrite
        self._inputs = {path.resolve() for path in inputs}
        self.moves: list[tuple[Path, Path]] = []
        self.names: list[str] = []

    def add(self, name: str) -> Path:
        """Where to write the file that will be `name` in the folder."""
        target = (self.folder / name).resolve()
        if not target.is_relative_to(self.folder.resolve()):
            raise UserError(
                f"{self.folder / name} leads out of {self.folder}. Choose a new folder."
            )
        if target.exists() and self._inputs & {target, *target.parents}:
            raise UserError(f"{target} is among the inputs. Choose another folder for the results.")
        if target.exists() and not self._overwrite:
            raise UserError(f"{target} exists. Choose another place, or pass --overwrite.")
        if target.is_dir():
            raise UserError(f"{target} is a folder. Choose another place.")
        aside = self._aside / f"{len(self.moves)}{target.suffix}"
        self.moves.append((aside, target))
        self.names.append(name)
        return aside


@contextmanager
def outputs_in(folder: Path, inputs: Sequence[Path], overwrite: bool) -> Iterator[Outputs]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".unfinished-") as aside:
            outputs = Outputs(folder, Path(aside), inputs, overwrite)
            yield outputs
            for written, target in outputs.moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                written.replace(target)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def write_file(file: Path, content: Callable[[], bytes], overwrite: bool) -> None:
    """The content is made only once the place is known to be free."""
    with outputs_in(file.parent, (), overwrite) as outputs:
        outputs.add(file.name).write_bytes(content())
