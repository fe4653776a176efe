"""Finding the images and their labels among the files of a folder or zip."""

from pathlib import Path

from paretoscope.engine.data.collection import Collection, Item
from paretoscope.engine.data.files import File
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.words import MASK_WORDS, split_named
from paretoscope.engine.errors import UserError


def read_layout(
    path: Path, files: list[File], masks: object, table: object, options: DataOptions, scratch: Path
) -> Collection:
    images = [file for file in files if file.is_image() and file.folders]
    if not images:
        raise UserError(f"{path} holds no folders of images.")

    def item(file: File) -> Item:
        split = next(filter(None, map(split_named, file.folders)), None)
        return Item(file.name, file, label=file.folders[-1], split=split)

    masks = {(item(f).split, f.stem): f for f in images if f.folders[-1] in MASK_WORDS}
    if not masks:
        return Collection("classify", [item(file) for file in images])
    items = []
    for file in images:
        entry = item(file)
        if file.folders[-1] not in MASK_WORDS and (mask := masks.get((entry.split, file.stem))):
            entry.masks = ((0, mask),)
            items.append(entry)
    return Collection("segment", items)
