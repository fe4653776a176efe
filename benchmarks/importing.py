"""How fast and lean import is.

    python benchmarks/importing.py jpeg [FOLDER...]   against one pass of torchvision's ImageFolder
    python benchmarks/importing.py many               10,000 small images against 100,000
    python benchmarks/importing.py huge               a 100-megapixel micrograph, to its mask

The images are synthetic, except for any FOLDER, which has a folder a class.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import numpy as np
import psutil
from PIL import Image

from paretoscope.engine.data.builtin import synthetic_cells, synthetic_grains
from paretoscope.engine.data.importing import import_data

COMMAND = (sys.executable, "-P", "-m", "paretoscope")


def save_jpegs(folder: Path, count: int, size: tuple[int, int]) -> Path:
    """Mosaics of synthetic cells, enlarged and given a sensor's noise."""
    across = 1 + size[0] // 200
    cells, _ = synthetic_cells.generate(min(count * across**2, 100_000))
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 2, (size[1], size[0], 3)).astype(np.int16)
    for n, tiles in zip(range(count), cells.reshape(-1, across, across, 32, 32, 3), strict=True):
        mosaic = Image.fromarray(tiles.swapaxes(1, 2).reshape(32 * across, -1, 3))
        pixels = np.asarray(mosaic.resize(size, Image.Resampling.BICUBIC)) + noise
        path = folder / f"class {n % 4}" / f"{n}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=90)
    return folder


def jpeg(scratch: Path, folders: list[Path]) -> None:
    """Both sides have all cores, warm libraries and files in the cache. Medians of five."""
    from torch.utils.data import DataLoader
    from torchvision import datasets, transforms

    kinds = ((200, (2048, 1536)), (1500, (600, 450)))
    made = [save_jpegs(scratch / f"synthetic {w}x{h}", n, (w, h)) for n, (w, h) in kinds]
    print("images count size ours_s ImageFolder_s ratio")
    for folder in made + folders:
        ours, theirs = [], []
        for _ in range(5):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
                os.environ["PARETOSCOPE_HOME"] = home
                began = perf_counter()
                info = import_data(str(folder)).info
                ours.append(perf_counter() - began)
            began = perf_counter()
            steps = transforms.Compose([transforms.Resize(info.size), transforms.ToTensor()])
            images = datasets.ImageFolder(folder, steps)
            for _ in DataLoader(images, batch_size=32, num_workers=os.cpu_count() or 1):
                pass
            theirs.append(perf_counter() - began)
        a, b = statistics.median(ours), statistics.median(theirs)
        print(f"{folder.name} {len(images)} {info.size} {a:.2f} {b:.2f} {a / b:.2f}", flush=True)


def measured(label: str, *arguments: object) -> Any:
    """Run a command, and print its seconds and the peak memory of all its processes."""
    began, peak = perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*COMMAND, *map(str, arguments), "--json"], stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            sleep(0.03)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, str(arguments))
        print(f"{label}: {perf_counter() - began:.1f} s, {peak / 1e9:.2f} GB", flush=True)
        output.seek(0)
        return json.load(output)


def many(scratch: Path, _: list[Path]) -> None:
    for count in (10_000, 100_000):
        folder = save_jpegs(scratch / str(count), count, (32, 32))
        measured(f"import {count:,} images", "data", "add", folder)
        measured("  again, unchanged", "data", "add", folder)


def huge(scratch: Path, _: list[Path]) -> None:
    """In colour, which takes three times the memory of grey."""
    images, masks = synthetic_grains.generate()
    order = np.random.default_rng(0).integers(len(images), size=(63, 63))
    for part, tiles in (("images", images), ("masks", masks)):
        whole = np.block([[tiles[n] for n in row] for row in order])[:10_000, :10_000]
        (scratch / "alloy" / part).mkdir(parents=True)
        pixels = np.dstack([whole, whole, whole // 2]) if part == "images" else whole
        Image.fromarray(pixels).save(scratch / "alloy" / part / "whole.tif")
    measured("import", "data", "add", scratch / "alloy")
    run = measured("search", "search", "alloy", "--minutes", 1, "--limit", "params=5000")
    model, out = run["front"][0]["model"], scratch / "out"
    measured("segment", "predict", model, scratch / "alloy/images", "--out", out)
    with Image.open(out / "whole.png") as mask:
        print(f"mask of {mask.size}, {np.mean(np.asarray(mask) == whole):.1%} of its pixels right")


def main() -> None:
    parts = {part.__name__: part for part in (jpeg, many, huge)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folders", nargs="*", type=Path)
    given = parser.parse_args()
    Image.MAX_IMAGE_PIXELS = None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["PARETOSCOPE_HOME"] = str(Path(scratch, "home"))
        parts[given.part](Path(scratch), given.folders)


if __name__ == "__main__":
    main()
