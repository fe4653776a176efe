"""Joining the rows of label tables to images. The column of names is found by what it matches."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from paretoscope.engine.data.formats.files import IMAGE_TYPES, File
from paretoscope.engine.data.formats.tables import Sheet, read_sheets
from paretoscope.engine.data.info import Finding, counted, some, warning
from paretoscope.engine.data.layouts.lookup import Lookup
from paretoscope.engine.data.layouts.words import SPLIT_WORDS, tokens, vocabulary
from paretoscope.engine.errors import UserError

_NAME_WORDS = vocabulary("file filename fname image img name path filepath id photo picture")
_ROWS_TRIED = 2000


@dataclass
class Joined:
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    """By image name, then by column."""
    disputed: dict[str, set[str]] = field(default_factory=dict)
    """By column, the images for which rows disagree."""
    patient_column: str | None = None
    """Where a row is a patient, the column that names them."""
    findings: list[Finding] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """Why a table gave nothing."""


def join_tables(tables: list[File], images: list[File]) -> Joined:
    joined = Joined()
    lookup = Lookup(images if tables else [])
    for table in tables:
        try:
            sheets = read_sheets(table)
        except UserError as error:
            joined.unused.append(str(error))
            joined.findings.append(warning(f"A table was not used: {error}"))
            continue
        if not [sheet for sheet in sheets if _join(sheet, table, lookup, joined)]:
            joined.unused.append(
                f"No column of {table.name} holds the images' names, such as {images[0].base}, "
                "beside a column of labels."
            )
    return joined


def _join(sheet: Sheet, table: File, lookup: Lookup, joined: Joined) -> bool:
    width = max(map(len, sheet.rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in sheet.rows]
    title = [*table.folders, *tokens(sheet.name)]
    splits = {SPLIT_WORDS[word] for word in tokens(sheet.name) if word in SPLIT_WORDS}
    hints = [*title, *(word for word, split in SPLIT_WORDS.items() if split in splits)]

    def by_name(row: list[str], column: int) -> list[File]:
        return lookup.named(row[column], [*row, *hints]) if row[column] else []

    def by_patient(row: list[str], column: int) -> list[File]:
        return lookup.of_patient(row[column])

    key = _key_column(rows, by_name) if width > 1 else None
    find = by_patient if key is None else by_name
    key = _key_column(rows, by_patient) if key is None and width > 1 else key
    if key is None:
        return False
    matches = [find(row, key) for row in rows]
    header, start = _header(rows, matches, key)
    if find is by_patient:
        joined.patient_column = header[key]
    missing = []
    for n in range(start, len(rows)):
        row = rows[n]
        if find is by_name and len(matches[n]) > 1:
            raise UserError(
                f"Line {sheet.lines[n]} of {sheet.name} names {row[key]}, which could be "
                f"{some([image.name for image in matches[n]])}. Write the path in the table."
            )
        if matches[n] and start and any(row[len(sheet.rows[start - 1]) :]) and table.type != "xlsx":
            raise UserError(
                f"Line {sheet.lines[n]} of {sheet.name} has more cells than the header. "
                "Name every column, and put quotes around text that holds the separator."
            )
        if not matches[n] and row[key] and row[key] != header[key]:
            missing.append(row[key])
        cells = {
            name: cell
            for c, (name, cell) in enumerate(zip(header, row, strict=True))
            if cell and (c != key or find is by_patient)
        }
        if len(splits) == 1:
            cells.setdefault("split", *splits)
        for image in matches[n]:
            _add(joined, image.name, cells)
    if missing:
        text = f"No image was found for {counted(len(missing), 'row')} of a table"
        joined.findings.append(warning(f"{text}: {some(missing)}, in {sheet.name}."))
    return True


def _add(joined: Joined, image: str, cells: dict[str, str]) -> None:
    known = joined.cells.setdefault(image, {})
    for column, cell in cells.items():
        if known.setdefault(column, cell).casefold() != cell.casefold():
            joined.disputed.setdefault(column, set()).add(image)


def _key_column(rows: list[list[str]], find: Callable[[list[str], int], list[File]]) -> int | None:
    """The column whose cells reach the most images, and are not few values repeated."""
    tried = rows[:: 1 + len(rows) // _ROWS_TRIED]
    scores = {}
    for column in range(len(rows[0])):
        hits = [(row[column], found) for row in tried if (found := find(row, column))]
        distinct = len({found[0].name for _, found in hits})
        if distinct >= 2 and distinct > len(hits) / 4:
            exact = len(
                {c for c, found in hits if c in (found[0].stem, found[0].base, found[0].name)}
            )
            spelled = any(not cell.isdigit() for cell, _ in hits)
            titled = any(_NAME_WORDS.intersection(tokens(row[column])) for row in rows[:5])
            # A column of row numbers matches numbered files just as well, but has no such title.
            scores[column] = (distinct * (1 + spelled + titled), exact)
    return max(scores, key=scores.__getitem__, default=None)


def _header(rows: list[list[str]], matches: list[list[File]], key: int) -> tuple[list[str], int]:
    """The columns' names, and the first row of data. Rows above it are titles and the header."""
    data = [row for row, found in zip(rows, matches, strict=True) if found][:_ROWS_TRIED]
    shapes = {re.sub(r"[0-9]+", "0", row[key]) for row in data}
    values = [set(column) - {""} for column in zip(*data, strict=True)]

    def is_data(row: list[str]) -> bool:
        return (
            re.sub(r"[0-9]+", "0", row[key]) in shapes
            or (row[key].rpartition(".")[2].lower() in IMAGE_TYPES and "." in row[key])
            or any(cell in seen for cell, seen in zip(row, values, strict=True))
        )

    start = next(
        n for n, row in enumerate(rows) if matches[n] or (is_data(row) and sum(map(bool, row)) > 1)
    )
    above = [n for n in range(start) if sum(map(bool, rows[n])) > 1 or not rows[n][key]]
    fullest = max(reversed(above), key=lambda n: sum(map(bool, rows[n])), default=None)
    names: list[str] = []
    for number, cell in enumerate([""] * len(rows[0]) if fullest is None else rows[fullest], 1):
        name = " ".join(cell.split()) or f"column {number}"
        names.append(f"{name} {number}" if name in names else name)
    return names, 0 if fullest is None and not start else start if fullest is None else fullest + 1
