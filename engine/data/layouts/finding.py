"""Finding the images and their labels among the files of a folder or zip."""

from collections import Counter, defaultdict
from pathlib import Path

from paretoscope.engine.data.formats.files import TABLE_TYPES, File
from paretoscope.engine.data.info import Finding, Split, counted, note, some, warning
from paretoscope.engine.data.labels.classes import LAYOUTS
from paretoscope.engine.data.layouts import columns as known
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.data.layouts.columns import Columns
from paretoscope.engine.data.layouts.folders import Folders, telling
from paretoscope.engine.data.layouts.joining import Joined, join_tables
from paretoscope.engine.data.layouts.mask_finding import find_masks, look_like_masks
from paretoscope.engine.data.layouts.outlines import read_outlines
from paretoscope.engine.data.layouts.pairing import choose, pair
from paretoscope.engine.data.layouts.words import vocabulary
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question, skipped
from paretoscope.engine.data.splitting.groups import take_groups
from paretoscope.engine.errors import UserError

_FOREIGN_TYPES = vocabulary("heic heif avif psd czi nd2 lif dm3 dm4 svs ndpi nii nrrd mha xls ods")
_MOST_LISTS = 20


def read_layout(
    path: Path,
    files: list[File],
    given_masks: list[File],
    given_tables: list[File],
    options: DataOptions,
) -> Collection:
    """`given_masks` and `given_tables` are what the options `masks` and `table` point to."""
    pictures = [file for file in files if file.is_image()]
    masks = [file for file in given_masks if file.is_image()]
    if options.masks and not masks:
        raise UserError(f"{options.masks} (--masks) holds no images.")
    folders = Folders(pictures)
    images, masks = _parted(pictures, masks, folders, options)
    outlines = read_outlines([f for f in files if f.type == "json" and not masks], images)
    images += [image for image, _ in outlines.drawings if image.type == "json"]
    if not images:
        types = [
            f"{n:,} .{kind}" for kind, n in Counter(f.type for f in files).most_common(4) if kind
        ]
        raise UserError(
            f"{path} holds no images{f' (only {some(types)})' if types else ''}. Paretoscope reads "
            "PNG, JPEG, TIFF, BMP, GIF, WebP and DICOM files, in a folder or one zip."
        )

    columns = known.folder_columns([folders.of(image).names for image in images])
    joined = join_tables(given_tables or list(filter(_is_table, files)), images)
    if not (given_tables or joined.cells or columns or masks or outlines.drawings):
        # Text files are mostly notes, so they are tried only where nothing else gives labels.
        texts = [file for file in files if file.type == "txt"]
        if len(texts) <= _MOST_LISTS and (listed := join_tables(texts, images)).cells:
            joined = listed
    if given_tables and not joined.cells:
        raise UserError(" ".join(joined.unused))
    items = [Item(image.name, image, split=folders.of(image).split) for image in images]
    titles = dict.fromkeys(title for cells in joined.cells.values() for title in cells)
    columns |= {t: [joined.cells.get(item.name, {}).get(t, "") for item in items] for t in titles}
    known.take_splits(items, columns, options)
    collection = Collection("classify", items, findings=joined.findings)
    collection.findings += known.take_pixel_sizes(items, columns, options)
    if foreign := [file.name for file in files if file.type in _FOREIGN_TYPES]:
        text = f"Left out {counted(len(foreign), 'file')} of a kind that cannot be read"
        advice = "Save images as PNG or TIFF, and tables as CSV or xlsx."
        joined.unused += [f"{text}: {some(foreign)}. {advice}"]
        collection.findings.append(warning(joined.unused[-1]))

    if (masks or outlines.drawings or outlines.damaged) and _is_to_segment(columns, options):
        collection.task = "segment"
        if masks:
            _take_masks(collection, images, masks, folders, options)
        else:
            drawings = {image.name: drawing for image, drawing in outlines.drawings}
            collection.classes = outlines.classes
            collection.findings += outlines.findings + skipped(
                outlines.damaged, bool(drawings), options
            )
            for item in items:
                item.drawing = drawings.get(item.name)
        _keep(collection, columns, [bool(item.masks or item.drawing) for item in items], "no mask")
    elif options.task == "segment" or options.mask_suffix:
        raise UserError(
            f"No masks were found in {path}. Give their folder with --masks, or how their "
            "names end with --mask-suffix."
        )
    else:
        _take_labels(collection, images, columns, joined, path, options)
    take_groups(collection, columns, joined.patient_column, options)
    for name, cells in columns.items():
        for item, cell in zip(collection.items, cells, strict=True):
            item.cells[name] = cell
    return collection


def _is_table(file: File) -> bool:
    """A contest's form for answers is filled with made-up labels."""
    return file.type in TABLE_TYPES and "submission" not in file.stem.casefold()


def _parted(
    pictures: list[File], given: list[File], folders: Folders, options: DataOptions
) -> tuple[list[File], list[File]]:
    """The images and the masks. Masks other than the given ones are neither."""
    given_places = {file.place for file in given}
    rest = [file for file in pictures if file.place not in given_places]
    if not rest:
        rest, given = pictures, []
    masks = find_masks(rest, folders, options) if rest else []
    taken = {file.name for file in masks}
    images = [file for file in rest if file.name not in taken]
    if not images or (masks and not pair(images, masks, folders) and not look_like_masks(masks)):
        return rest, given  # Only their names were like masks'.
    return images, given or masks


def _is_to_segment(columns: Columns, options: DataOptions) -> bool:
    if options.task:
        return options.task == "segment"
    if options.masks or options.mask_suffix or options.mask_values:
        return True
    if options.label_column:
        return False
    if classes := known.suggests_classes(columns, options):
        choices = {
            "classify": f"one class an image, with {known.examples(columns[classes[0]])}",
            "segment": "mark regions, as the masks do",
        }
        raise Question(
            "These images have both classes and masks. What is the task?", "task", choices
        )
    return True


def _take_masks(
    collection: Collection,
    images: list[File],
    masks: list[File],
    folders: Folders,
    options: DataOptions,
) -> None:
    pairs = pair(images, masks, folders)
    if not pairs:
        raise UserError(
            f"No mask is named like an image: the masks are {some([f.name for f in masks], 2)}, "
            f"the images {some([f.name for f in images], 2)}. Give each mask its image's name."
        )
    chosen, collection.classes = choose(pairs, folders, options)
    by_image = defaultdict(list)
    for number, found in chosen:
        by_image[found.image.name].append((number, found.mask))
    for item in collection.items:
        item.masks = tuple(by_image[item.name])
    paired = {found.mask.name for found in pairs}
    if orphans := [mask.name for mask in masks if mask.name not in paired]:
        text = f"Left out {counted(len(orphans), 'mask')} with no image: {some(orphans)}."
        collection.findings.append(warning(text))


def _take_labels(
    collection: Collection,
    images: list[File],
    columns: Columns,
    joined: Joined,
    path: Path,
    options: DataOptions,
) -> None:
    try:
        stems = [image.stem for image in images]
        name = known.label_column(columns, stems, joined.patient_column, options)
    except UserError as error:
        if joined.unused and not joined.cells:  # The likelier cause.
            raise UserError(" ".join(joined.unused)) from error
        raise
    if name is None and joined.cells:
        raise UserError(
            "No column of the table holds two or more classes. Besides the file names it has: "
            f"{some(list(columns), 20) or 'nothing to use'}. Add the labels, or name their column "
            "with --label-column."
        )
    lone = {image.folder.rpartition("/")[2] for image in images}
    if name is None and not joined.unused and len(lone) == 1 and telling(*lone):
        name = known.FOLDER  # Too little to train on, but a model can be scored on it.
        columns[name] = [*lone] * len(images)
    if name is None:
        count = counted(len(images), "image")
        raise UserError(
            " ".join(joined.unused)
            or f"The {count} in {path} have no labels, or only one class. {LAYOUTS}"
        )
    labels = columns.pop(name)
    for title in name.split("+"):
        columns.pop(title, None)
    if name.startswith(known.FOLDER):
        labels = _without_strays(labels, [item.split for item in collection.items])
    else:
        labels = _one_spelling(labels, collection.findings)
        collection.findings.append(note(f"The classes come from the column {name}."))
    for item, label in zip(collection.items, labels, strict=True):
        item.label = label
    disputed = joined.disputed.get(name, set())
    _keep(
        collection, columns, [item.name not in disputed for item in collection.items], "two labels"
    )
    lack = "no class folder" if name.startswith(known.FOLDER) else "no label in the table"
    _keep(collection, columns, [bool(item.label) for item in collection.items], lack)


def _without_strays(labels: list[str], splits: list[Split | None]) -> list[str]:
    """A folder of unlabelled images, beside the splits or alone in one, is no class."""
    within = defaultdict(set)
    for label, split in zip(labels, splits, strict=True):
        within[split].add(label)
    if len(within["train"]) < 2:
        return labels
    strays = within[None] | (within["test"] if len(within["test"]) == 1 else set())
    strays -= within["train"]
    return ["" if label in strays else label for label in labels]


def _one_spelling(labels: list[str], findings: list[Finding]) -> list[str]:
    usual: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        if (first := usual.setdefault(" ".join(label.casefold().split()), label)) != label:
            findings.append(note(f"The label '{label}' was read as '{first}'."))
    return [usual[" ".join(label.casefold().split())] for label in labels]


def _keep(collection: Collection, columns: Columns, wanted: list[bool], fault: str) -> None:
    if all(wanted):
        return
    names = [item.name for item, kept in zip(collection.items, wanted, strict=True) if not kept]
    text = f"{counted(len(names), 'image')} with {fault}: {some(names)}."
    if not any(wanted):
        raise UserError(f"There are only {text}")
    collection.findings.append(warning(f"Left out {text}"))
    collection.items = [item for item, kept in zip(collection.items, wanted, strict=True) if kept]
    for name, cells in columns.items():
        columns[name] = [cell for cell, kept in zip(cells, wanted, strict=True) if kept]
