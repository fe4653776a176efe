"""Time and memory of a step of the cell search: one path an edge, against all paths (DARTS).

    python benchmarks/paths.py DATA [--sides 16,32,64] [--steps 6]

A step trains the weights on one batch and alpha on another, at the paper's batch of 8. Each
figure comes from a process of its own, on one core. Memory is what the steps add to that process.
"""

import argparse
import os
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import torch

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.search.liveness import ENVIRONMENT
from paretoscope.engine.search.methods.registry import METHODS
from paretoscope.engine.spaces.design import Choices
from paretoscope.engine.spaces.published.supernet import SupernetSpace
from paretoscope.engine.training.recipe import Length
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.trainer import train


def measure(info: DataInfo, side: int, all_paths: bool, steps: int) -> tuple[float, float]:
    """Seconds a step, and megabytes."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    training = METHODS["single-path"].search.training
    assert training
    recipe, peaks = training.recipe.model_copy(update={"validation": 8}), []
    for size, count in ((4, 1), (side, steps)):  # the first loads all that any step needs
        design = SupernetSpace(info, Choices(size)).design((all_paths and size == side, 1))
        curve = train(Slice(info.id, design, recipe, Length(steps=count))).reached.curve
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    seconds = (curve[-1].seconds - curve[0].seconds) / (curve[-1].steps - curve[0].steps)
    return seconds, peaks[1] - peaks[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sides", default="16,32,64")
    parser.add_argument("--steps", type=int, default=6)
    given = parser.parse_args()
    print("side one-path-s all-paths-s ratio one-path-MB all-paths-MB ratio")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= ENVIRONMENT | {"PARETOSCOPE_HOME": scratch}
        info = import_data(given.data).info
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            for side in map(int, given.sides.split(",")):
                one, every = (
                    pool.submit(measure, info, side, all_paths, given.steps).result()
                    for all_paths in (False, True)
                )
                pairs = zip(one, every, strict=True)
                print(side, *(f"{a:.2f} {b:.2f} {a / b:.2f}" for a, b in pairs), flush=True)


if __name__ == "__main__":
    main()
