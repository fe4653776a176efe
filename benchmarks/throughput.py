"""Models an hour on one device: a worker's lanes against a plain loop that trains one at a time.

    python benchmarks/throughput.py DATA [--device cuda] [--steps 600]

Both train the first rungs of the ladder of classifiers, for the same steps on batches of one size,
with the images on the device. It is meant for a GPU. A CPU has one lane and no graphs.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path
from statistics import fmean
from time import perf_counter

import torch

from paretoscope.benchmarks.yardstick import plain
from paretoscope.benchmarks.yardstick.racing import write_arrays
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.search.workers.pool import worker_count
from paretoscope.engine.search.workers.worker import Inbox, outcomes
from paretoscope.engine.spaces.compact import Compact, CompactSpace
from paretoscope.engine.training.devices import find_device
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice

DESIGNS = 12
RATE = 1e-2

Result = tuple[float, float]
"""The mean validation accuracy, and the seconds."""


def one_at_a_time(data: DataSet, designs: list[Compact], steps: int, device: str) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        images = plain.Images(write_arrays(data, Path(scratch, "arrays.npz")), "train", "val")
    for tensors in (images.x, images.y):
        tensors |= {split: tensor.to(device) for split, tensor in tensors.items()}
    channels, batch = data.info.channels, recipe_for(data.info, "all", "accuracy").batch
    scaled = data.info.model_copy(update={"mean": (0,) * channels, "std": (1,) * channels})
    began, scores = perf_counter(), []
    for design in designs:
        network = design.build(scaled).to(device)
        plain.fit(network, images, RATE, steps, batch)
        scores.append(plain.score(network, images, "val"))
    return fmean(scores), perf_counter() - began


def in_lanes(data: DataSet, designs: list[Compact], steps: int, device: str) -> Result:
    recipe, length = recipe_for(data.info, "all", "accuracy"), Length(steps=steps)
    waiting = enumerate(Slice(data.info.id, d, recipe, length, device=device) for d in designs)
    inbox, began, scores = Inbox(), perf_counter(), []
    for item in islice(waiting, worker_count(device, replayed=True) if device != "cpu" else 1):
        inbox.put(item)
    for _, outcome in islice(outcomes(inbox), len(designs)):
        assert outcome.scores, outcome.failure
        scores.append(outcome.scores.metrics["accuracy"])
        for item in islice(waiting, 1):
            inbox.put(item)
    return fmean(scores), perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--steps", type=int, default=600)
    given = parser.parse_args()
    torch.set_num_threads(1)
    data, device = import_data(given.data), find_device(given.device)
    space = CompactSpace(data.info)
    designs = [space.design(genome) for genome in islice(space.rungs(), 1, DESIGNS + 1)]
    times = []
    for way in (one_at_a_time, in_lanes):
        way(data, designs[:1], 20, device.kind)  # what loads on first use is not timed
        accuracy, seconds = way(data, designs, given.steps, device.kind)
        print(f"{way.__name__}: {3600 * DESIGNS / seconds:,.0f} an hour, accuracy {accuracy:.1%}")
        times.append(seconds)
    print(f"On {device.name}, lanes give {times[0] / times[1]:.1f} times the models.")


if __name__ == "__main__":
    main()
