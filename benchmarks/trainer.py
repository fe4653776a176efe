"""The trainer against a plain PyTorch loop: time to one validation accuracy, on one core.

    python benchmarks/trainer.py DATA [DATA ...]

The plain loop gets the best of three rates. The trainer then gets more and more epochs, until its
mean accuracy over the same seeds is no lower.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from statistics import mean
from time import perf_counter

import torch
from torch import Tensor, nn

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.spaces.compact import Compact
from paretoscope.engine.training.recipe import Length, recipe_for
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.trainer import train
from paretoscope.engine.training.views import viewed

DESIGN = Compact(shrink=1, patch=2, widths=(16, 32, 48), depths=(1, 1, 1))
SEEDS = range(5)
PLAIN_EPOCHS = 15
BATCH = 128

Result = tuple[float, float]
"""Validation accuracy and seconds."""


@cache
def plain(data: DataSet, rate: float, seed: int) -> Result:
    """Data in memory, flips and turns, AdamW and one-cycle."""
    torch.manual_seed(seed)
    began = perf_counter()
    centred = torch.tensor(data.images) - torch.tensor(data.info.mean)
    scaled = centred / torch.tensor(data.info.std)
    labels = torch.tensor(data.labels)
    training, validation = (torch.tensor(data.indices(split)) for split in ("train", "val"))
    # The pixels are scaled already, and the head starts as PyTorch's do, not at zero.
    _, *body, _ = DESIGN.build(data.info).children()
    network = nn.Sequential(*body, nn.Linear(DESIGN.widths[-1], len(data.info.classes)))
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    steps = PLAIN_EPOCHS * (len(training) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)

    def logits(images: Tensor) -> Tensor:
        return network(images.permute(0, 3, 1, 2).contiguous())  # type: ignore[no-any-return]

    for _ in range(PLAIN_EPOCHS):
        shuffled = training[torch.randperm(len(training))]
        for chosen in shuffled[: len(shuffled) // BATCH * BATCH].view(-1, BATCH):
            images = viewed(scaled[chosen], int(torch.randint(8, ())))
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(logits(images), labels[chosen]))
            optimiser.step()
            schedule.step()
    network.eval()
    with torch.inference_mode():
        right = logits(scaled[validation]).argmax(1) == labels[validation]
    return float(right.float().mean()), perf_counter() - began


def ours(data: DataSet, epochs: float, seed: int) -> Result:
    began = perf_counter()
    recipe = recipe_for(data.info, "all", "accuracy")
    length = Length(steps=round(epochs * data.info.splits["train"] / recipe.batch))
    scores = train(Slice(data.info.id, DESIGN, recipe, length, seed)).scores
    assert scores
    return scores.metrics["accuracy"], perf_counter() - began


def over_seeds(title: str, training: Callable[[int], Result]) -> Result:
    accuracies, times = zip(*map(training, SEEDS), strict=True)
    spread = f"{min(accuracies):.2%} to {max(accuracies):.2%}"
    print(f"  {title}: {mean(accuracies):.2%} ({spread}) in {mean(times):.1f} s", flush=True)
    return mean(accuracies), mean(times)


def compare(source: str) -> None:
    data = import_data(source)
    print(data.info.name)
    # What either side loads on first use is not timed.
    ours(data, 0.1, 0)
    torch.optim.AdamW([torch.zeros(1)]).step()
    rate = max((3e-3, 1e-2, 3e-2), key=lambda rate: plain(data, rate, SEEDS[0])[0])
    goal, slow = over_seeds(f"plain, {PLAIN_EPOCHS} epochs at {rate}", partial(plain, data, rate))
    for epochs in (5, 6, 7, 8, 9, 10, 12, 15):
        accuracy, fast = over_seeds(f"trainer, {epochs} epochs", partial(ours, data, epochs))
        if accuracy >= goal:
            print(f"  the trainer needs {fast / slow:.2f} of the plain loop's time")
            return
    print("  the trainer did not reach the plain loop's accuracy")


if __name__ == "__main__":
    torch.set_num_threads(1)
    for argument in sys.argv[1:]:
        compare(argument)
