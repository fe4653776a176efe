"""What is known of each image, as columns: a table's, its folders' and its name's.

The label, the split and the pixel size are each one of these columns.
"""

import math
import re
from collections import Counter

from paretoscope.engine.data.info import Finding, note, some
from paretoscope.engine.data.layouts.collection import Item
from paretoscope.engine.data.layouts.words import (
    GROUP_WORDS,
    IMAGE_WORDS,
    MICROMETRES,
    names_groups,
    split_named,
    tokens,
    vocabulary,
)
from paretoscope.engine.data.options import NONE, DataOptions, flag
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

Columns = dict[str, list[str]]
"""A cell an item, empty where nothing is known."""

FOLDER, FILE_NAME = "folder", "file name"
_LABEL_TITLES = vocabulary("label labels class classes classname classlabel")
_LABEL_WORDS = _LABEL_TITLES | vocabulary("diagnosis dx category grade target finding pathology")
_SOURCE_WORDS = vocabulary("scanner site hospital centre center device source instrument batch")
_CONTAINERS = GROUP_WORDS - {"group"} | IMAGE_WORDS | {"part", "batch"}
_MOST_CLASSES = 1000


def folder_columns(paths: list[tuple[str, ...]]) -> Columns:
    """A column for each level of folders at which the images differ."""
    # Archives often hold the class folders twice, the second time inside one more folder.
    least = min((len(path) for path in paths if path), default=0)
    shallow = {path for path in paths if len(path) == least}
    paths = [path[-least:] if path[-least:] in shallow else path for path in paths]
    levels = [
        [path[depth] if depth < len(path) else "" for path in paths]
        for depth in range(max(map(len, paths)))
    ]
    levels = [cells for cells in levels if len(set(cells) - {""}) > 1]
    columns = {
        FOLDER if len(levels) == 1 else f"{FOLDER} {n}": cells for n, cells in enumerate(levels, 1)
    }
    # Folders such as `study1_positive` are no classes, but their other words may be.
    for name in [name for name, cells in columns.items() if _are_numbered(cells)]:
        words = [
            " ".join(word for word in tokens(cell) if word.isalpha() and word not in _CONTAINERS)
            for cell in columns[name]
        ]
        if all(len(word) > 1 for word in words) and _could_be_label(words):
            columns[f"{name} words"] = words
    return columns


def name_columns(stems: list[str]) -> Columns:
    """The parts of file names that could be a class: their words, or a number at either end."""
    parts = [re.findall(r"[^\W\d_]+|[0-9]+", stem) or [""] for stem in stems]
    telling = [[word for word in words if word.isalpha()] for words in parts]
    while all(len(words) > 1 for words in telling) and len({words[0] for words in telling}) == 1:
        telling = [words[1:] for words in telling]
    found = {
        FILE_NAME: ["_".join(words) for words in telling],
        f"{FILE_NAME} start": [words[0] for words in parts],
        f"{FILE_NAME} end": [words[-1] for words in parts],
    }
    columns: Columns = {}
    for name, cells in found.items():
        plausible = _could_be_label(cells) and len(set(cells)) <= min(
            50, len(cells) / 2, math.sqrt(2 * len(cells))
        )
        if plausible and not any(_same_division(cells, other) for other in columns.values()):
            columns[name] = cells
    return columns


def one_hot_column(columns: Columns) -> Columns:
    """Columns of 0 and 1 in which each row has a single 1, as one column of their titles."""
    flags = {name: cells for name, cells in columns.items() if set(cells) <= {"0", "1", ""}}
    rows = [
        [name for name, cell in zip(flags, row, strict=True) if cell == "1"]
        for row in zip(*flags.values(), strict=True)
    ]
    filled = sum(map(any, zip(*flags.values(), strict=True)))
    if len(flags) < 2 or not filled or not sum(map(len, rows)) == sum(map(bool, rows)) == filled:
        return {}
    return {"+".join(flags): [row[0] if row else "" for row in rows]}


def column_named(typed: str, columns: Columns, option: str) -> str:
    wanted = typed.strip().casefold()
    for name in sorted(columns, key=lambda name: name != typed):
        if name.casefold() in (wanted, f"column {wanted}"):
            return name
    have = f"The columns are: {some(list(columns), 30)}." if columns else "No table was found."
    raise UserError(f"There is no column '{typed}' ({flag(option)}). {have}")


def take_splits(items: list[Item], columns: Columns, options: DataOptions) -> None:
    if options.split_column == NONE:
        return
    if options.split_column:
        names = [column_named(options.split_column, columns, "split_column")]
    else:
        names = [
            name
            for name, cells in columns.items()
            if not name.startswith(FOLDER) and name != options.label_column
            if name.casefold() == "split"
            or sum(bool(split_named(cell)) for cell in set(cells)) > len(set(cells) - {""}) / 2
        ]
    if len(names) > 1:
        choices = {name: examples(columns[name]) for name in names}
        raise Question("Several columns give splits. Which is meant?", "split_column", choices)
    for name in names:
        splits = {cell: split_named(cell) for cell in set(columns[name]) - {""}}
        if odd := sorted(cell for cell, split in splits.items() if not split):
            raise UserError(
                f"The column {name} holds {some(odd)}, but a split is train, val or test. "
                "Correct it, or have the splits made for you with --split-column none."
            )
        for item, cell in zip(items, columns.pop(name), strict=True):
            item.split = splits.get(cell) or item.split


def take_pixel_sizes(items: list[Item], columns: Columns, options: DataOptions) -> list[Finding]:
    if options.pixel_size_column:
        name = column_named(options.pixel_size_column, columns, "pixel_size_column")
    elif not (name := next(filter(_names_pixel_size, columns), "")):
        return []
    unit = next((word for word in tokens(name) if word in MICROMETRES), "µm")
    for item, cell in zip(items, columns[name], strict=True):
        number = re.fullmatch(r"(\d*[.,]?\d+(?:[eE][-+]?\d{1,2})?) *(\w*)", cell)
        if number and (number[2].lower() or unit) in MICROMETRES:
            size = float(number[1].replace(",", ".")) * MICROMETRES[number[2].lower() or unit]
            item.pixel_size = size or None
        elif any(map(str.isdigit, cell)):
            raise UserError(f"The pixel size of {item.name} is '{cell}'. Write it as 0.25, say.")
    del columns[name]
    return [note(f"Pixel sizes come from the column {name}, in {unit}.")]


def _names_pixel_size(title: str) -> bool:
    words = set(tokens(title))
    measure = words & ({"size", "spacing"} | MICROMETRES.keys())
    return bool(
        words & {"mpp", "pixelsize"} or (words & {"pixel", "px"} and measure and _per_pixel(title))
    )


def _per_pixel(title: str) -> bool:
    """Not `pixels per µm`, nor `size (px)`."""
    return not re.search(
        r"(px|pixels?)[\W_]*(/|per)|size[\W_]*(in)?[\W_]*(px|pixel)", title.lower()
    )


def label_candidates(columns: Columns, options: DataOptions) -> list[str]:
    found = [
        name
        for name, cells in columns.items()
        if _could_be_label(cells) or _is_titled(name) or name == FOLDER
        if name.casefold() != (options.group_column or "").casefold()
        if not names_groups(name, len(set(cells))) and not _are_containers(name, cells)
    ]
    if any(name.startswith(FOLDER) for name in found):
        found = [name for name in found if not _SOURCE_WORDS.intersection(tokens(name))]
    return found


def suggests_classes(columns: Columns, options: DataOptions) -> list[str]:
    """The columns that make images with masks look meant for classification too."""
    return [
        name
        for name in label_candidates(columns, options)
        if _could_be_label(columns[name])
        if _LABEL_WORDS.intersection(tokens(name))
        or (name.startswith(FOLDER) and len(set(columns[name])) <= 20)
    ]


def label_column(
    columns: Columns, stems: list[str], patient_column: str | None, options: DataOptions
) -> str | None:
    """The column of classes, if any. One that is made from others is added to `columns`."""
    one_hot = one_hot_column(columns)
    if options.label_column:
        made = one_hot | name_columns(stems)
        name = column_named(options.label_column, made | columns, "label_column")
        columns.setdefault(name, made.get(name, []))
        return name
    found = label_candidates(columns, options)
    if patients := columns.get(patient_column or ""):
        found = [name for name in found if not _same_division(columns[name], patients)] or found
    for name in one_hot:
        found = [name, *(other for other in found if other not in name.split("+"))]
        columns |= one_hot
    titled = [name for name in found if _is_titled(name)]
    if len(titled) == 1:
        return titled[0]
    if found and all(_same_division(columns[found[0]], columns[name]) for name in found[1:]):
        # They differ only in spelling, and words make better class names than codes do.
        return max(found, key=lambda name: not "".join(set(columns[name])).isdigit())
    if found:
        choices = {name: examples(columns[name]) for name in found}
        raise Question("Several columns could be the class. Which is?", "label_column", choices)
    if in_names := name_columns(stems):
        choices = {name: examples(cells) for name, cells in in_names.items()}
        text = "No folder or table gives the classes. Are they in the file names?"
        raise Question(text, "label_column", choices)
    return None


def examples(cells: list[str]) -> str:
    values = [value for value, _ in Counter(cells).most_common() if value]
    return f"{len(values):,} values ({some(values)})"


def _is_titled(name: str) -> bool:
    return "".join(tokens(name)) in _LABEL_TITLES


def _could_be_label(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    distinct = set(filled)
    measured = sum(bool(re.fullmatch(r"-?\d+[.,]\d+", cell)) for cell in distinct) > 5
    return 2 <= len(distinct) <= min(_MOST_CLASSES, max(2, len(filled) / 2)) and not measured


def _are_containers(name: str, cells: list[str]) -> bool:
    """Folders that are plainly no classes: `patient 7`, `images_part_2`, the odd subfolder."""
    if not name.startswith(FOLDER):
        return False
    odd = name not in (FOLDER, f"{FOLDER} 1") and cells.count("") > len(cells) / 2
    return odd or _are_numbered(cells)


def _are_numbered(folders: list[str]) -> bool:
    return all(
        _CONTAINERS.intersection(tokens(folder)) and any(map(str.isdigit, folder))
        for folder in set(folders) - {""}
    )


def _same_division(one: list[str], other: list[str]) -> bool:
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))
