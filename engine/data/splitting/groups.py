"""Which images come from one patient or specimen: as the user says, or as the data suggests."""

import re
from collections import Counter
from collections.abc import Iterator

from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.info import SPLITS, Grouping, counted, note, some, warning
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.data.layouts.columns import FOLDER, Columns, column_named
from paretoscope.engine.data.layouts.words import names_groups
from paretoscope.engine.data.options import NONE, DataOptions
from paretoscope.engine.errors import UserError

GROUP = "{group}"
_ENOUGH = 5
"""A grouping that is only suggested is not followed if it has fewer groups than this."""


def take_groups(
    collection: Collection, columns: Columns, patient_column: str | None, options: DataOptions
) -> None:
    """Give each item its group. The column that was used is not kept, as it names patients."""
    items = collection.items
    proposals = list(_proposals(items, columns, patient_column))
    collection.proposed_groupings = [grouping for grouping, _ in proposals]
    if options.group_column == NONE:
        return
    if options.group_column:
        name = column_named(options.group_column, columns, "group_column")
        grouping, cells = _described(items, columns[name], column=name)
    elif options.group_pattern:
        grouping, cells = _described(
            items, _matched(items, options.group_pattern), pattern=options.group_pattern
        )
    elif workable := [found for found in proposals if _is_workable(items, found[1])]:
        grouping, cells = workable[0]
    else:
        for grouping, _ in proposals[:1]:
            text = f"Some images may be of one patient or specimen: {some(grouping.example)}."
            collection.findings.append(warning(f"{text} If so, use {_as_option(grouping)}."))
        return
    if not any(cells):
        raise UserError(
            f"{_as_option(grouping)} fits no image. In a name such as {items[0].name}, write "
            f"{GROUP} for the patient, * for any text and ? for one character."
        )
    for item, cell in zip(items, cells, strict=True):
        item.group = cell.casefold() or None
    collection.grouping = grouping
    columns.pop(grouping.column or "", None)
    text = f"Images of one patient or specimen stay in one split: {grouping.groups:,} groups"
    example = f", such as {some(grouping.example)}" if grouping.example else ""
    collection.findings.append(note(f"{text} ({_as_option(grouping)}){example}."))
    if alone := [item.name for item in items if not item.group]:
        text = f"{counted(len(alone), 'image')} had no group and were split one by one"
        collection.findings.append(warning(f"{text}: {some(alone)}."))


def _as_option(grouping: Grouping) -> str:
    if grouping.column:
        return f'--group-column "{grouping.column}"'
    return f'--group-pattern "{grouping.pattern}"'


def _matched(items: list[Item], pattern: str) -> list[str]:
    """What each image's name has in the place of `{group}`, or of a regular expression's group."""
    if GROUP in pattern:
        wild = {GROUP: "(.+?)", "*": ".*", "?": "."}
        pieces = re.split(r"(\{group\}|\*|\?)", pattern)
        text = (
            "^" + "".join(wild.get(piece, re.escape(piece)) for piece in pieces) + r"(?:\.\w+)??$"
        )
    else:
        text = pattern
    try:
        expression = re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise UserError(
            f"Cannot understand the pattern {pattern} ({error}). Write it as 'scan_{GROUP}_*'."
        ) from error

    def group(item: Item) -> str:
        whole = "/" in pattern or not isinstance(item.image, File)
        match = expression.search(
            item.name if whole else item.name.rpartition("/")[2].rsplit(".", 1)[0]
        )
        match = match or expression.search(item.name.rpartition("/")[2])
        return " ".join(filter(None, match.groups() or [match[0]])) if match else ""

    return [group(item) for item in items]


def _proposals(
    items: list[Item], columns: Columns, patient_column: str | None
) -> Iterator[tuple[Grouping, list[str]]]:
    """The likeliest first. Among columns that is the coarsest, as a patient holds its lesions."""
    named = [
        name
        for name, cells in columns.items()
        if name == patient_column or names_groups(name, len(set(cells)))
    ]
    named.sort(key=lambda name: len(set(columns[name])))
    for name in [*named, *(name for name in columns if name.startswith(FOLDER))]:
        grouping, cells = _described(items, columns[name], column=name)
        if grouping.example and (name in named or grouping.groups >= 3):
            yield grouping, cells
    for pattern in _likely_patterns(items):
        grouping, cells = _described(items, _matched(items, pattern), pattern=pattern)
        labelled = {(cell, item.label) for cell, item in zip(cells, items, strict=True)}
        are_classes = len(labelled) == grouping.groups == len({item.label for item in items})
        numbered = all(any(map(str.isdigit, cell)) for cell in set(cells) - {""})
        if 3 <= grouping.groups <= 0.9 * len(items) and numbered and not are_classes:
            yield grouping, cells
            return


def _likely_patterns(items: list[Item]) -> Iterator[str]:
    """Those that nearly all names fit: a shared start, or a letter after a number (01L, 01R)."""
    sample = items[:: 1 + len(items) // 100]
    stems = [item.name.rpartition("/")[2].rsplit(".", 1)[0] for item in sample]

    def nearly_all(expression: str) -> bool:
        return sum(bool(re.fullmatch(expression, stem)) for stem in stems) >= 0.9 * len(stems)

    for parts in (1, 2, 3):
        for mark in "_- .":
            sep = re.escape(mark)
            if nearly_all(rf"([^{sep}]+{sep}){{{parts - 1}}}[^{sep}]*\d[^{sep}]*{sep}.+"):
                yield f"{GROUP}{mark}" * parts + "*"
    if nearly_all(r".*\d[A-Za-z]"):
        yield f"{GROUP}?"


def _described(
    items: list[Item], cells: list[str], column: str | None = None, pattern: str | None = None
) -> tuple[Grouping, list[str]]:
    sizes = Counter(cell.casefold() for cell in cells if cell)
    shared = next((cell for cell, size in sizes.items() if size > 1), None)
    example = [
        item.name for item, cell in zip(items, cells, strict=True) if cell.casefold() == shared
    ]
    groups = len(sizes) + cells.count("")
    return Grouping(
        column=column, pattern=pattern, groups=groups, example=tuple(example[:2])
    ), cells


def _is_workable(items: list[Item], cells: list[str]) -> bool:
    """Whether there are groups enough to put most classes in every split that is to be made."""
    if {item.split for item in items} == set(SPLITS):
        return True
    groups = {(item.label, cell or item.name) for item, cell in zip(items, cells, strict=True)}
    per_class = sorted(Counter(label for label, _ in groups).values())
    return len({group for _, group in groups}) >= _ENOUGH and per_class[len(per_class) // 2] >= 3
