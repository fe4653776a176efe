"""Public data sets, laid out with the test images that reported figures use."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

STEEL_TEST = ("0006", "0124", "0495", "0599", "1219", "1528")
STEEL_HEIGHT = 484
FASHION = Path("/usr/share/datasets/fashion-mnist")
"""Where Debian's dataset-fashion-mnist puts it."""


def _places(folder: Path, test: bool, name: str) -> tuple[Path, Path]:
    images, masks = (folder / ("test" if test else "train") / part for part in ("images", "masks"))
    images.mkdir(parents=True, exist_ok=True)
    masks.mkdir(exist_ok=True)
    return images / name, (masks / name).with_suffix(".png")


def _retinas(source: Path) -> Iterator[tuple[Path, Path, bool]]:
    for place, image in enumerate(sorted(source.glob("*.jpg"))):
        yield image, source / f"{image.stem}_1stHO.png", place >= 20


def chase(source: Path, folder: Path) -> str:
    """The first observer's masks; the last 8 images are the test set."""
    for image, mask, test in _retinas(source):
        for file, place in zip((image, mask), _places(folder, test, image.name), strict=True):
            shutil.copyfile(file, place)
    return str(folder)


def chase_like_steel(source: Path, folder: Path) -> str:
    """The same, made grey and as high as the micrographs."""
    for image, mask, test in _retinas(source):
        places = _places(folder, test, f"{image.stem}.png")
        grey, drawn = (Image.open(file).convert("L") for file in (image, mask))
        size = (round(grey.width * STEEL_HEIGHT / grey.height), STEEL_HEIGHT)
        grey.resize(size, Image.Resampling.BOX).save(places[0])
        covered = np.asarray(drawn.resize(size, Image.Resampling.BOX)) > 127
        Image.fromarray(covered.astype(np.uint8) * 255).save(places[1])
    return str(folder)


def steel(source: Path, folder: Path) -> str:
    """The cementite network against the rest."""
    for image in sorted((source / "images").iterdir()):
        places = _places(folder, any(number in image.stem for number in STEEL_TEST), image.name)
        shutil.copyfile(image, places[0])
        network = np.asarray(Image.open(next((source / "masks").glob(f"{image.stem}.*")))) == 1
        Image.fromarray(network.astype(np.uint8) * 255).save(places[1])
    return str(folder)


def steel_phases(source: Path, folder: Path) -> str:
    """All four phases."""
    for image in sorted((source / "images").iterdir()):
        places = _places(folder, any(number in image.stem for number in STEEL_TEST), image.name)
        shutil.copyfile(image, places[0])
        Image.open(next((source / "masks").glob(f"{image.stem}.*"))).save(places[1])
    return str(folder)


def fashion(file: Path) -> str:
    """As an npz, with the last 5,000 training images to validate."""
    arrays = {}
    for split, prefix in (("train", "train"), ("test", "t10k")):
        for kind, rank, shape in (("images", 3, (-1, 28, 28)), ("labels", 1, (-1, 1))):
            content = gzip.decompress(
                (FASHION / f"{prefix}-{kind}-idx{rank}-ubyte.gz").read_bytes()
            )
            values = np.frombuffer(content, np.uint8, offset=4 + 4 * rank)
            arrays[f"{split}_{kind}"] = values.reshape(shape)
    for kind in ("images", "labels"):
        arrays[f"train_{kind}"], arrays[f"val_{kind}"] = np.split(arrays[f"train_{kind}"], [-5000])
    np.savez(file, allow_pickle=False, **arrays)
    return str(file)
