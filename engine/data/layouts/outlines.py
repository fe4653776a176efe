"""LabelMe and COCO annotations, drawn to masks."""

import base64
import io
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from paretoscope.engine.data import limits
from paretoscope.engine.data.formats.decoding import Unreadable
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.formats.page import Page, Pixels, upright
from paretoscope.engine.data.info import UNLABELLED, Finding, counted, some, warning
from paretoscope.engine.data.labels.classes import BACKGROUND, in_order
from paretoscope.engine.data.layouts.collection import Drawing
from paretoscope.engine.data.layouts.lookup import Lookup

Paint = Callable[[Image.Image, int], None]
"""Draws one shape on a canvas, in a class's number."""

_SPECIAL = {"__ignore__": UNLABELLED, "_background_": 0, BACKGROUND: 0}
_LINE_WIDTH = 10
"""Of LabelMe's lines and points, as its own export draws them."""


@dataclass
class _Annotated:
    image: File
    source: str
    size: tuple[int, int] | None
    shapes: list[tuple[str, Paint]] = field(default_factory=list)


@dataclass
class Outlines:
    drawings: list[tuple[File, Drawing]]
    classes: list[str]
    findings: list[Finding]
    damaged: list[str]


def read_outlines(documents: list[File], images: list[File]) -> Outlines:
    """JSON files of any other kind are passed over."""
    lookup, found = Lookup(images if documents else []), dict[str, _Annotated]()
    missing: list[str] = []
    damaged = []
    for file in documents:
        limits.check(file.name, file.size, limits.TABLE_BYTES, "bytes")
        data = b""
        try:
            data = file.read()
            document = json.loads(data)
            if isinstance(document, dict) and "shapes" in document:
                entries = _labelme(document, file, lookup, missing)
            elif isinstance(document, dict) and {"images", "annotations"} <= document.keys():
                entries = _coco(document, file, lookup, missing)
            else:
                continue
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            if b'"shapes"' in data or b'"annotations"' in data or lookup.named(file.stem):
                damaged.append(f"{file.name} is damaged ({type(error).__name__}: {error})")
            continue
        for entry in entries:
            if found.setdefault(entry.image.name, entry) is not entry:
                found[entry.image.name].shapes += entry.shapes
    labels = {label for entry in found.values() for label, _ in entry.shapes}
    classes = [BACKGROUND, *in_order(labels - _SPECIAL.keys())]
    limits.check("The annotation", len(classes), limits.MASK_CLASSES, "classes")
    numbers = {name: number for number, name in enumerate(classes)} | _SPECIAL
    drawings = [
        (found[name].image, partial(_drawn, found[name], numbers)) for name in sorted(found)
    ]
    text = f"No image was found for {counted(len(missing), 'annotation')}: {some(missing)}."
    return Outlines(list(drawings), classes, [warning(text)] if missing else [], damaged)


def _drawn(entry: _Annotated, numbers: dict[str, int], image: Page) -> Pixels:
    size = entry.size or image.size
    as_stored = size != image.size and image.orientation > 4 and size == image.size[::-1]
    if size != image.size and not as_stored:
        raise Unreadable(
            f"{entry.image.name} is {image.size[1]}×{image.size[0]} pixels, but {entry.source} "
            f"was drawn on {size[1]}×{size[0]}"
        )
    canvas = Image.new("L", size[::-1])
    try:
        for label, paint in entry.shapes:
            paint(canvas, numbers[label])
    except (OSError, ValueError, LookupError, TypeError, ArithmeticError) as error:
        raise Unreadable(
            f"{entry.source} has a faulty shape for {entry.image.name}: {error}"
        ) from error
    return upright(np.asarray(canvas), image.orientation if as_stored else 1)


def _size(height: Any, width: Any) -> tuple[int, int] | None:
    return (int(height), int(width)) if height and width else None


def _labelme(document: Any, file: File, lookup: Lookup, missing: list[str]) -> list[_Annotated]:
    # The name inside goes stale when files are renamed, so the file's own name comes first.
    found = lookup.named(f"{file.folder}/{file.stem}", file.folders)
    found = found or lookup.named(document.get("imagePath") or "", file.folders)
    if len(found) != 1 and document.get("imageData"):
        data = base64.b64decode(document["imageData"])
        found = [File(file.name, data, len(data), "")]
    if len(found) != 1:
        missing.append(file.name)
        return []
    size = _size(document.get("imageHeight"), document.get("imageWidth"))
    shapes = [(str(s["label"]).strip(), partial(_labelme_shape, s)) for s in document["shapes"]]
    return [_Annotated(found[0], file.name, size, list(shapes))]


def _labelme_shape(shape: Any, canvas: Image.Image, value: int) -> None:
    draw, kind = ImageDraw.Draw(canvas), shape.get("shape_type") or "polygon"
    points = [(float(x), float(y)) for x, y in shape["points"]]
    x, y = points[0]
    if kind == "mask":
        patch = Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"])
        canvas.paste(value, (int(x), int(y)), Image.fromarray(np.asarray(patch.convert("L")) > 0))
    elif kind in ("circle", "point"):
        radius = math.dist(*points) if kind == "circle" else _LINE_WIDTH / 2
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), value)
    elif kind in ("line", "linestrip"):
        draw.line(points, value, _LINE_WIDTH)
    elif kind == "rectangle" and len(points) == 2:
        far_x, far_y = points[1]
        draw.polygon([(x, y), (far_x, y), (far_x, far_y), (x, far_y)], value)
    elif kind in ("polygon", "rectangle", "oriented_rectangle"):
        draw.polygon(points, value)
    else:
        raise ValueError(f"'{kind}' is no shape that has an area")


def _coco(document: Any, file: File, lookup: Lookup, missing: list[str]) -> list[_Annotated]:
    names = {category["id"]: str(category["name"]).strip() for category in document["categories"]}
    annotations = document["annotations"]
    if boxes := sum(not annotation.get("segmentation") for annotation in annotations):
        if boxes == len(annotations):
            return []
        raise ValueError(f"{boxes} of its objects have a box but no outline")
    entries = {}
    for image in document["images"]:
        found = lookup.named(image["file_name"], [*file.folders, *file.stem.split("_")])
        if len(found) == 1:
            size = _size(image.get("height"), image.get("width"))
            entries[image["id"]] = _Annotated(found[0], file.name, size)
        else:
            missing.append(image["file_name"])
    # COCO has no order of its own, and a small object would vanish under a large one.
    for annotation in sorted(annotations, key=lambda annotation: -(annotation.get("area") or 0)):
        if entry := entries.get(annotation["image_id"]):
            paint = partial(_coco_shape, annotation["segmentation"])
            entry.shapes.append((names[annotation["category_id"]], paint))
    return list(entries.values())


def _coco_shape(outline: Any, canvas: Image.Image, value: int) -> None:
    if isinstance(outline, list):
        for polygon in outline:
            ImageDraw.Draw(canvas).polygon([float(number) for number in polygon], value)
        return
    runs = _unpacked(outline["counts"]) if isinstance(outline["counts"], str) else outline["counts"]
    if sum(runs) != canvas.width * canvas.height or min(runs) < 0:
        raise ValueError("its run lengths do not fill the image")
    inside = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(canvas.size).T
    canvas.paste(value, mask=Image.fromarray(inside))


def _unpacked(text: str) -> list[int]:
    """COCO's packed run lengths: signed, five bits a character, from the fourth on as changes."""
    runs: list[int] = []
    number = shift = 0
    for character in text:
        bits = ord(character) - 48
        number |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            number -= 1 << shift if bits & 16 else 0
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs
