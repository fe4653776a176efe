"""Small synthetic data sets whose right answers are known."""

import numpy as np
from PIL import Image

from paretoscope.engine.data.info import DataInfo


def disc(rng, height, width):
    """A bright disc on noise, and its mask."""
    rows, columns = np.ogrid[:height, :width]
    y, x = rng.uniform(0.3, 0.7, 2) * (height, width)
    mask = (rows - y) ** 2 + (columns - x) ** 2 < rng.uniform(7, 11) ** 2
    return (rng.normal(70, 20, mask.shape) + 110 * mask).clip(0, 255).astype(np.uint8), mask


def draw_discs(folder, count=20, seed=0):
    """`images` beside `masks` of 0 and 255, in mixed sizes."""
    rng = np.random.default_rng(seed)
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for i in range(count):
        image, mask = disc(rng, *rng.integers(30, 50, 2))
        Image.fromarray(image).save(folder / "images" / f"disc{i}.png")
        Image.fromarray(mask.astype(np.uint8) * 255).save(folder / "masks" / f"disc{i}.png")
    return folder


def draw_shades(folder, classes=("dark", "light"), count=30, seed=0):
    """A folder a class, of noise that is brighter in each."""
    rng = np.random.default_rng(seed)
    for level, name in enumerate(classes):
        (folder / name).mkdir(parents=True)
        for i in range(count):
            pixels = rng.normal(70 + 60 * level, 25, (16, 16, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(folder / name / f"{level}x{i}.png")
    return folder


def info_of(task="classify", size=(28, 28), channels=3, counts=(500, 500, 500)):
    """A description with no pixels behind it."""
    return DataInfo(
        id="0" * 16,
        name="imagined",
        task=task,
        classes=tuple("abcdefgh"[: len(counts)]),
        counts=counts,
        splits={"train": 1000, "val": 200, "test": 200},
        split_counts=dict.fromkeys(("train", "val", "test"), counts),
        channels=channels,
        size=size,
        mean=(100.0,) * channels,
        std=(50.0,) * channels,
    )
