"""Running an opponent's script on every core against the clock."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paretoscope.benchmarks.yardstick.fronts import Found, ever_on_front
from paretoscope.benchmarks.yardstick.reporting import TRIALS
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import SPLITS

CORES = len(os.sched_getaffinity(0))

Line = dict[str, Any]


def write_arrays(data: DataSet, file: Path) -> Path:
    """The product's pixels and splits, as the npz that `plain.Images` reads."""
    arrays: dict[str, Any] = {
        "mean": np.array(data.info.mean, np.float32),
        "std": np.array(data.info.std, np.float32),
        "classes": len(data.info.classes),
    }
    for split in SPLITS:
        chosen = data.indices(split)
        arrays[f"{split}_x"] = np.stack([data.image(i) for i in chosen])
        segments = data.info.task == "segment"
        arrays[f"{split}_y"] = [data.mask(i) for i in chosen] if segments else data.labels[chosen]
    np.savez(file, **arrays)
    return file


def race(
    commands: Sequence[Sequence[object]],
    folder: Path,
    minutes: float,
    test: Callable[[Line], dict[str, float]],
    environment: Mapping[str, str] = {},
) -> list[Found]:
    """Run Python with each of `commands` at once, and kill what is left when the time is up.

    They `report` in the folder. Test images are scored afterwards, off the clock.
    """
    began = time.time()
    processes = [
        subprocess.Popen([sys.executable, "-P", *map(str, each)], env={**os.environ, **environment})
        for each in commands
    ]
    try:
        while time.time() < began + 60 * minutes and any(p.poll() is None for p in processes):
            time.sleep(0.2)
        if any(process.poll() for process in processes):
            raise RuntimeError("an opponent failed")
    finally:
        for process in processes:
            process.kill()
            process.wait()
    lines = [json.loads(line) for line in (folder / TRIALS).read_text().splitlines()]
    found = [Found(line["time"] - began, line["error"], line["flops"]) for line in lines]
    return [
        each._replace(test=test(line)) if needed else each
        for each, line, needed in zip(found, lines, ever_on_front(found), strict=True)
    ]
