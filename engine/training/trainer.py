"""The one trainer. It works in slices: train this design, from this checkpoint, this far."""

from dataclasses import dataclass, field
from math import inf
from time import monotonic

import torch
from torch import nn

from paretoscope.engine.spaces.design import Design
from paretoscope.engine.training import checkpoints, metrics, views
from paretoscope.engine.training.checkpoints import Reached
from paretoscope.engine.training.costs import latency
from paretoscope.engine.training.devices import mixed_precision, placed
from paretoscope.engine.training.inference import DivergedError
from paretoscope.engine.training.optimisers import Optimisers
from paretoscope.engine.training.recipe import Flips, Length, Recipe
from paretoscope.engine.training.tasks import Task, task_on

FEWEST_STEPS = 5
"""However short the time, so that the normalisation layers have seen the data."""


@dataclass(frozen=True)
class Slice:
    """Every step's randomness follows from the seed and the step's number. So on a CPU, a length
    in steps gives the same weights wherever the slices are cut."""

    data_id: str
    design: Design
    recipe: Recipe
    length: Length
    """Of the whole training, which may take many slices."""
    seed: int = 0
    start: bytes | None = None
    """The last slice's checkpoint, or weights to begin from."""
    seconds: float = inf
    """When to hand back a checkpoint."""
    device: str = "cpu"
    try_flips: bool = False
    time_it: bool = False


@dataclass(frozen=True)
class Scores:
    """On validation images."""

    metrics: dict[str, float]
    sensitivities: list[float]
    seconds: float
    """What scoring took."""
    latency: float | None = None
    flips: Flips | None = None
    """Those that do the data no harm, if they were tried."""


@dataclass(frozen=True)
class Outcome:
    """A checkpoint to carry on from, or weights with their scores, or a failure."""

    content: bytes = b""
    reached: Reached = field(default_factory=Reached)
    scores: Scores | None = None
    failure: str | None = None


def train(work: Slice) -> Outcome:
    task = task_on(work.data_id, work.device)
    torch.manual_seed(work.seed)
    network = placed(work.design.build(task.data.info), task.device)
    optimisers = Optimisers(network, work.recipe)
    reached = checkpoints.restore(work.start, network, optimisers) if work.start else Reached()
    try:
        if _advance(work, task, network, optimisers, reached):
            return Outcome(checkpoints.weights(network), reached, _score(work, task, network))
    except DivergedError as error:
        return Outcome(reached=reached, failure=f"Training diverged: {error}.")
    return Outcome(checkpoints.checkpoint(network, optimisers, reached), reached)


def _advance(
    work: Slice, task: Task, network: nn.Module, optimisers: Optimisers, reached: Reached
) -> bool:
    """Take this slice's steps, and say whether the training is complete."""
    before, began = reached.seconds, monotonic()
    while True:
        share = work.length.share(reached.steps, reached.seconds)
        pixels, truth = task.batch(work.design, work.recipe, work.seed, reached.steps)
        with mixed_precision(task.device):
            logits = network(pixels)
        loss = task.loss(logits.float(), truth, work.recipe)
        optimisers.step(loss, share)
        reached.steps += 1
        # Reading the loss makes a GPU wait, so it is read seldom.
        if reached.steps % 16 == 0 and not loss.isfinite():
            raise DivergedError(f"the loss is not finite after {reached.steps} steps")
        reached.seconds = before + monotonic() - began
        if work.length.share(reached.steps, reached.seconds * (reached.steps >= FEWEST_STEPS)) == 1:
            return True
        if reached.seconds - before >= work.seconds:
            return False


def _score(work: Slice, task: Task, network: nn.Module) -> Scores:
    info, began = task.data.info, monotonic()
    counts, further = task.validate(network, work.design)
    seconds = monotonic() - began
    flips = None
    if work.try_flips:
        tried = (views.UPRIGHT, views.MIRRORED, views.UPSIDE_DOWN, views.TRANSPOSED)
        losses = {view: task.losses_in(view, network, work.design).cpu().numpy() for view in tried}
        flips = views.harmless_flips(losses)
    return Scores(
        metrics=metrics.scores(counts, info.task) | further,
        sensitivities=metrics.sensitivities(counts),
        seconds=seconds,
        latency=latency(network, info) if work.time_it else None,
        flips=flips,
    )
