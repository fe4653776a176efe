"""npz files in MedMNIST's form: `train_images`, `train_labels`, and the same for val and test."""

import shutil
import zipfile
import zlib
from pathlib import Path

import numpy as np

from paretoscope.engine.data import limits
from paretoscope.engine.data.builtin.medmnist import identify
from paretoscope.engine.data.formats.files import File, open_zip
from paretoscope.engine.data.formats.page import Pixels, page_of
from paretoscope.engine.data.info import SPLITS, Split, some
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.data.layouts.words import split_named, tokens
from paretoscope.engine.errors import UserError

_IMAGES = frozenset({"images", "image", "x", "data"})
_LABELS = frozenset({"labels", "label", "y", "target", "targets", "masks", "mask"})


def read_npz(file: File, scratch: Path) -> Collection:
    """The arrays are unpacked into `scratch` and mapped, so they need not fit in memory."""
    path = Path(file.place) if isinstance(file.place, str) else scratch / file.base
    if not isinstance(file.place, str):
        path.write_bytes(file.read())
    arrays = _unpacked(path, scratch)
    known = identify(path)
    collection = Collection(
        "classify", [], credit=known.credit if known else "", published=bool(known)
    )
    for split, (images, labels) in _paired(arrays, path).items():
        segmenting = labels.ndim >= 3
        _check(images, labels, f"{path.name} ({split or 'all'})", segmenting)
        limits.check(path.name, len(collection.items) + len(images), limits.FILES, "images")
        if images.ndim == 4 and images.shape[3] not in (1, 3):
            images = np.moveaxis(images, 1, -1)  # noqa: PLW2901
        names = [f"{split or 'image'}_{number}" for number in range(len(images))]
        items = [
            Item(n, page_of(image), split=split) for n, image in zip(names, images, strict=True)
        ]
        if segmenting:
            collection.task = "segment"
            for item, mask in zip(items, labels, strict=True):
                item.masks = ((0, page_of(mask)),)
        else:
            for item, label in zip(items, _as_text(labels, path), strict=True):
                item.label = known.classes[label] if known else label
        collection.items += items
    if not collection.items:
        raise UserError(f"{path.name} holds no images.")
    collection.classes = list(known.classes.values()) if known else None
    return collection


def _unpacked(path: Path, scratch: Path) -> dict[str, Pixels]:
    arrays = {}
    with open_zip(path) as archive:
        for number, member in enumerate(archive.infolist()):
            name, place = member.filename.removesuffix(".npy"), scratch / f"{number}.npy"
            if not (_IMAGES | _LABELS) & set(tokens(name)):
                continue
            try:
                with archive.open(member) as packed, place.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                arrays[name] = np.asarray(np.load(place, mmap_mode="r"))
            except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
                raise UserError(
                    f"Cannot read {name} in {path.name}: it is damaged, or no plain array of "
                    "numbers. Copy or save the file again."
                ) from error
    return arrays


def _paired(arrays: dict[str, Pixels], path: Path) -> dict[Split | None, tuple[Pixels, Pixels]]:
    def by_split(words: frozenset[str]) -> dict[Split | None, Pixels]:
        found = {}
        for name, array in arrays.items():
            rest = [token for token in tokens(name) if token not in words]
            split = split_named(" ".join(rest))
            if words & set(tokens(name)) and (split or not rest):
                found[split] = array
        return found

    images, labels = by_split(_IMAGES), by_split(_LABELS)
    if not images or images.keys() != labels.keys():
        raise UserError(
            f"{path.name} needs the arrays train_images and train_labels, and may have the same "
            f"for val and test. Of such arrays it has {some(list(arrays), 8) or 'none'}."
        )
    return {split: (images[split], labels[split]) for split in (*SPLITS, None) if split in images}


def _check(images: Pixels, labels: Pixels, name: str, segmenting: bool) -> None:
    if images.ndim not in (3, 4) or images.dtype.kind not in "buif" or 0 in images.shape[1:]:
        raise UserError(
            f"{name} has images of shape {images.shape}; they must be N×H×W(×C) numbers."
        )
    if images.ndim == 4 and not {1, 3} & {images.shape[1], images.shape[3]}:
        raise UserError(
            f"{name} holds 3D volumes or more than 3 channels (shape {images.shape}). "
            "Paretoscope takes 2D images, grey or RGB."
        )
    if labels.ndim == 0 or len(labels) != len(images):
        raise UserError(f"{name} has {len(images):,} images but labels of shape {labels.shape}.")
    if segmenting and (labels.dtype.kind not in "buif" or labels.shape[3:] not in ((), (1,), (3,))):
        raise UserError(f"{name} has masks of shape {labels.shape}; they must be N×H×W numbers.")


def _as_text(labels: Pixels, path: Path) -> list[str]:
    if labels.ndim == 2 and labels.shape[1] > 1:
        if labels.dtype.kind not in "buif" or not ((labels != 0).sum(axis=1) == 1).all():
            raise UserError(
                f"{path.name} is multi-label: an image can have several of {labels.shape[1]} "
                "labels. Paretoscope needs exactly one class an image."
            )
        labels = labels.argmax(axis=1)
    if labels.dtype.kind == "f":
        if not np.isfinite(labels).all() or not np.array_equal(labels, np.rint(labels)):
            raise UserError(f"{path.name} has labels that are no whole numbers, and so no classes.")
        labels = labels.astype(np.int64)
    return [str(label) for label in labels.ravel().astype(str)]
