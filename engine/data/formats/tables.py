"""CSV, TSV and xlsx files as rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass

from paretoscope.engine.data import limits
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.errors import UserError

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)[.,]0{1,2}")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff\x1a"))


@dataclass
class Sheet:
    name: str
    rows: list[list[str]]
    """Trimmed cells. A title or header is among the rows; empty rows are not."""
    lines: list[int]


def read_sheets(file: File) -> list[Sheet]:
    limits.check(file.name, file.size, limits.TABLE_BYTES, "bytes")
    try:
        data = file.read()
        if file.type == "xlsx":
            return _workbook(file.name, data)
        return [_delimited(file.name, data.decode("utf-8-sig"))]
    except UserError:
        raise
    except UnicodeDecodeError as error:
        raise UserError(
            f"{file.name} is not in the UTF-8 encoding. Save it as 'CSV UTF-8' or as xlsx."
        ) from error
    except Exception as error:  # A damaged workbook fails in many ways.
        raise UserError(f"{file.name} cannot be read ({error}). Save it again.") from error


def _delimited(name: str, text: str) -> Sheet:
    if "\0" in text:
        raise UnicodeDecodeError("utf-8", b"", 0, 0, "NUL")

    def regularity(delimiter: str) -> tuple[int, int]:
        start = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter)
        widths = Counter(len(row) for row in start if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    delimiter = max("\t;,|", key=regularity)
    if name.lower().endswith(".txt") and regularity(" ")[0] > 2 * regularity(delimiter)[0]:
        delimiter = " "
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for row in reader:
        if any(cell.count("\n") > 1 and cell.count(delimiter) > 1 for cell in row):
            raise UserError(f"Line {line} of {name} opens a quotation mark that is not closed.")
        rows.append((line, row))
        line = reader.line_num + 1
    return _sheet(name, rows)


def _workbook(name: str, data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    limits.check(name, unpacked, limits.TABLE_BYTES, "bytes when unpacked")
    sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    found = []
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong extent.
        rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
        title = name if len(sheets) == 1 else f"{name} ({sheet.title})"
        found.append(_sheet(title, list(enumerate(rows, 1))))
    return found


def _sheet(name: str, rows: list[tuple[int, list[str]]]) -> Sheet:
    sheet = Sheet(name, [], [])
    for line, row in rows:
        cells = [_cleaned(cell) for cell in row]
        if any(cells):
            sheet.rows.append(cells)
            sheet.lines.append(line)
    return sheet


def _cleaned(cell: str) -> str:
    if not cell.isascii() or "\x1a" in cell:
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).replace("\xa0", " ")
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):  # How exports protect leading zeros.
        return cell[2:-1]
    whole = _WHOLE_NUMBER.fullmatch(cell)
    return whole[1] if whole else cell
