"""Run the model beside this file on images, and print a table. Needs onnxruntime, numpy, pillow.

A research tool, not a medical device. README.md says what the model is, and how good.
"""

import argparse
import csv
import json
import os
import sys
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; by default it reports usage

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

HERE = Path(__file__).parent
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
ORIENTATION = 0x0112


def cropped(image: Image.Image, crop: dict[str, Any]) -> Image.Image:
    """An edge is pixels or, below 1, a share. Pixels scale with a copy of the training frame."""
    (width, height), frame = image.size, crop["frame"]
    scale = width / frame[1] if frame and abs(height * frame[1] / width - frame[0]) <= 1 else 1
    left, top, right, bottom = (
        round(crop[edge] * (side if crop[edge] < 1 else scale))
        for edge, side in zip(("left", "top", "right", "bottom"), image.size * 2, strict=True)
    )
    return image.crop((left, top, width - right, height - bottom))


def pixels_of(file: Path, usage: dict[str, Any]) -> Any:
    """1×C×H×W, read as the training images were."""
    image: Image.Image = Image.open(file)
    size, resizes = tuple(usage["size"][::-1]), usage["task"] == "classify"
    if resizes and not usage["crop"]:
        image.draft(None, size[:: -1 if image.getexif().get(ORIENTATION, 1) > 4 else 1])
    image = ImageOps.exif_transpose(image)
    deep = image.mode[0] in "IF"
    if deep != (usage["depth"] != "8-bit"):
        raise ValueError(f"its pixels are not {usage['depth']}, as the training images' were")
    image = image.convert("F" if deep else "RGB")
    image = cropped(image, usage["crop"]) if usage["crop"] else image
    image = image.resize(size, Image.Resampling.BILINEAR) if resizes else image
    values = np.atleast_3d(np.asarray(image, np.float32))
    if values.shape[2] > usage["channels"]:
        values = np.rint(values @ np.array([[0.299], [0.587], [0.114]], np.float32))
    return values.repeat(usage["channels"] // values.shape[2], 2).transpose(2, 0, 1)[None]


def answer(chances: Any, threshold: dict[str, Any] | None) -> int:
    if threshold:
        chances, label = chances.copy(), threshold["label"]
        chances[label] = 2 if chances[label] >= threshold["value"] else -1
    return int(chances.argmax())


def write(*cells: object) -> None:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    risky = [isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) for cell in cells]
    row = (f"'{cell}" if runs else cell for cell, runs in zip(cells, risky, strict=True))
    csv.writer(sys.stdout, lineterminator="\n").writerow(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="images, or folders of them")
    parser.add_argument("--masks", type=Path, help="a new folder, if the model segments")
    given = parser.parse_args()
    usage, classes = (json.loads((HERE / f"{n}.json").read_bytes()) for n in ("usage", "classes"))
    session = onnxruntime.InferenceSession(HERE / "model.onnx", providers=["CPUExecutionProvider"])
    files = []
    for path in given.paths:
        inside = (f for f in path.rglob("[!.]*") if f.suffix.lower() in SUFFIXES)
        files += sorted(inside) if path.is_dir() else [path]
    if given.masks and given.masks.exists():
        sys.exit(f"{given.masks} exists. Name a new folder.")
    classifies = usage["task"] == "classify"
    write("file", *(("label", "confidence") if classifies else ("mask", *classes)))
    for number, file in enumerate(files, 1):
        try:
            chances = session.run(None, {"pixels": pixels_of(file, usage)})[0][0]
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot use {file}: {error}")
        if classifies:
            label = answer(chances, usage["threshold"])
            write(str(file), classes[label], round(float(chances[label]), 4))
            continue
        mask, name = chances.argmax(0).astype(np.uint8), ""
        if given.masks:
            given.masks.mkdir(parents=True, exist_ok=True)
            picture, name = Image.fromarray(mask), f"{number}_{file.stem}.png"
            picture.putpalette(bytes.fromhex("".join(usage["colours"]).replace("#", "")))
            picture.save(given.masks / name)
        write(
            str(file), name, *(np.bincount(mask.ravel(), None, len(classes)) / mask.size).round(6)
        )


if __name__ == "__main__":
    main()
