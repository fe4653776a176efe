"""The one trainer. It works in slices: train this design, from this checkpoint, this far."""

from collections.abc import Generator, Iterator
from typing import Protocol, cast

import torch
from torch import Tensor, nn

from paretoscope.engine.clock import awake
from paretoscope.engine.data.info import Split
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training import checkpoints, curves, metrics, views
from paretoscope.engine.training.checkpoints import Reached
from paretoscope.engine.training.costs import latency
from paretoscope.engine.training.devices import mixed_precision, placed
from paretoscope.engine.training.inference import DivergedError
from paretoscope.engine.training.optimisers import ALPHA, optimisers_of
from paretoscope.engine.training.replaying import Replay, in_lane
from paretoscope.engine.training.slices import Outcome, Scores, Slice
from paretoscope.engine.training.tasks import task_on

FEWEST_STEPS = 5
"""However short the time, so that the normalisation layers have seen the data."""
SETTLING = 10
"""The steps in which those layers take a plain mean, to forget their first values at once."""


class Supernet(Protocol):
    """A network with parameters named `alpha`, which choose among its operations."""

    def choose(self, share: float) -> None: ...

    def probabilities(self) -> Tensor: ...

    def found(self) -> Genome: ...


def train(work: Slice) -> Outcome:
    return next(filter(None, stepping(work)))


def stepping(work: Slice, lane: int = 0) -> Iterator[Outcome | None]:
    """None whenever another slice can take a turn, and last the outcome."""
    steps, outcome = _steps(work), None
    while outcome is None:
        with in_lane(work.device, lane):
            outcome = next(steps)
        yield outcome


def _steps(work: Slice) -> Iterator[Outcome | None]:
    began = awake()
    training = _Training(work)
    reached = training.reached
    before = reached.seconds
    try:
        if (yield from training.advance()):
            outcome = training.conclude()
        else:
            content = checkpoints.checkpoint(training.network, training.optimisers, reached)
            overhead = awake() - began - (reached.seconds - before)
            outcome = Outcome(content, reached, overhead=overhead)
    except DivergedError as error:
        outcome = Outcome(reached=reached, failure=f"Training diverged: {error}.", diverged=True)
        if reached.best:
            reached.curve.append(curves.Point(steps=reached.steps, seconds=reached.seconds))
            outcome = training.conclude()
    del training  # its graph goes before the lane's next one is recorded
    yield outcome


class _Training:
    def __init__(self, work: Slice) -> None:
        self.work, self.recipe = work, work.recipe
        self.task = task_on(
            work.data_id, work.device, work.recipe.reconstruct, work.folds, work.recipe.fold
        )
        torch.manual_seed(work.seed)
        self.network = placed(work.design.build(self.task.data.info), self.task.device)
        self.supernet = cast(Supernet, self.network) if hasattr(self.network, ALPHA) else None
        self.penalty = getattr(self.network, "penalty", None)
        self.optimisers = optimisers_of(self.network, work.recipe)
        self.reached = Reached()
        if work.start:
            self.reached = checkpoints.restore(
                work.start, work.design, self.network, self.optimisers, work.relative
            )
        self.checked: metrics.Validation | None = None
        """The scores of the weights as they are, if known."""
        self.scoring = 0.0
        # The published methods' optimisers and networks decide things in Python at every step.
        replayed = work.device == "cuda" and work.recipe.is_own and work.graphs
        feed = self.task.feed(work.design, work.recipe, work.seed) if replayed else None
        self.replay = Replay(feed, self.task.device) if feed else None

    def advance(self) -> Generator[None, None, bool]:
        """Take this slice's steps, and say whether the training is complete."""
        reached, length, every = self.reached, self.work.length, self.recipe.check_every
        before, began = reached.seconds, awake()
        # Reading a loss makes a GPU wait, so they are summed where they are, and read seldom.
        losses = torch.tensor(reached.loss, device=self.task.device)
        while True:
            share = length.share(reached.steps, reached.seconds)
            self.checked = None
            if self.replay:
                losses += yield from self._burst(self.replay, share)
                began += self.replay.stalled
            else:
                losses += self._step(share)
                reached.steps += 1
            reached.seconds = before + awake() - began
            after, due = self._milestone(share, reached.steps, reached.seconds)
            if (due or reached.steps % 16 == 0) and not losses.isfinite():
                raise DivergedError(f"the loss is not finite after {reached.steps} steps")
            if due:
                self._record(float(losses), validate=after == 1 or bool(every))
                losses.zero_()
            if after == 1:
                return True
            reached.seconds = before + awake() - began
            if reached.seconds - before >= self.work.seconds:
                reached.loss = float(losses)
                return False
            if not self.replay:
                yield

    def _milestone(self, share: float, steps: int, seconds: float) -> tuple[float, bool]:
        """The share at that point, and whether the curve gets a point on the way from this one."""
        after = self.work.length.share(steps, seconds * (steps >= FEWEST_STEPS))
        due = int(after * curves.POINTS) > int(share * curves.POINTS)
        every = self.recipe.check_every
        return after, after == 1 or (steps % every == 0 if every else due)

    def _burst(self, replay: Replay, share: float) -> Generator[None, None, Tensor]:
        """Steps up to the curve's next point at most. The clock is foretold from their pace."""
        reached, shares = self.reached, [share]
        for taken in range(1, replay.room):
            seconds = reached.seconds + taken * replay.pace
            after, due = self._milestone(share, reached.steps + taken, seconds)
            if due:
                break
            shares.append(after)
        if not replay.launch:  # a graph keeps the momentum that it was recorded with
            self._average_over(SETTLING if reached.steps else 1)
        factors = [self.recipe.factor(each) for each in shares]
        batches = [self.recipe.batch_number(*each) for each in enumerate(shares, reached.steps)]
        losses = yield from replay.burst(self.update, batches, factors)
        reached.steps += len(shares)
        return losses

    def _step(self, share: float) -> Tensor:
        step = self.reached.steps
        torch.default_generator.manual_seed((self.work.seed + 0x9E3779B1 * (step + 1)) % 2**32)
        if step < SETTLING:
            self._average_over(step + 1)
        loss = self.update(*self._batch("train", share), self.recipe.factor(share))
        if self.supernet:
            self.optimisers[1].step(self._loss(*self._batch("val", share)), 1)
        return loss

    def update(self, pixels: Tensor, truth: Tensor, factor: float | Tensor) -> Tensor:
        loss = self._loss(pixels, truth)
        self.optimisers[0].step(loss, factor)
        return loss.detach()

    def _average_over(self, batches: int) -> None:
        """Make the next batch one of so many in the normalisation layers' statistics."""
        for layer in self.network.modules():
            if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
                layer.momentum = 1 / batches

    @torch.no_grad()
    def _renormalise(self) -> None:
        """At a rate that does not fade, the running statistics lag so far behind the weights
        that a score would be mostly chance. So they are taken anew, from training images."""
        work, recipe = self.work, self.recipe
        for count in range(min(max(3, 256 // recipe.batch), 12)):
            self._average_over(count + 1)
            self.network(self.task.batch(work.design, recipe, work.seed, count)[0])
        self._average_over(SETTLING)

    def _batch(self, split: Split, share: float) -> tuple[Tensor, Tensor]:
        work = self.work
        if self.supernet:
            self.supernet.choose(share)
        number = work.recipe.batch_number(self.reached.steps, share)
        return self.task.batch(work.design, work.recipe, work.seed, number, split)

    def _loss(self, pixels: Tensor, truth: Tensor) -> Tensor:
        with mixed_precision(self.task.device):
            output = self.network(pixels)
        loss = self.task.loss(output.float(), truth, self.recipe)
        return loss + self.penalty() if self.penalty else loss

    def _validate(self) -> metrics.Validation:
        began = awake()
        self.checked = self.task.validate(self.network, self.work.design, self.recipe)
        self.network.train()
        self.scoring = awake() - began
        return self.checked

    def _record(self, losses: float, validate: bool) -> None:
        reached, curve = self.reached, self.reached.curve
        if validate and self.recipe.schedule in ("constant", "steps"):
            self._renormalise()
        scores = self._validate().metrics if validate else {}
        point = curves.Point(
            steps=reached.steps,
            seconds=round(reached.seconds, 2),
            loss=round(losses / (reached.steps - (curve[-1].steps if curve else 0)), 5),
            score=scores.get(self.work.metric),
            validation_loss=scores.get("loss"),
        )
        if self.supernet:
            chances = self.supernet.probabilities().detach().cpu().double()
            point.probabilities = chances.round(decimals=5).tolist()
        curve.append(point)
        if self.recipe.keep_best and curves.best_place(curve) == len(curve) - 1:
            reached.best = checkpoints.weights(self.network)

    def conclude(self) -> Outcome:
        work, network, reached = self.work, self.network, self.reached
        if reached.best and curves.best_place(reached.curve) < len(reached.curve) - 1:
            checkpoints.restore(reached.best, work.design, network)
            self.checked = None
        checked = self.checked or self._validate()
        weights, reached.best = checkpoints.weights(network), b""
        flips = None
        if work.try_flips:
            tried = (views.UPRIGHT, views.MIRRORED, views.UPSIDE_DOWN, views.TRANSPOSED)
            losses = {v: self.task.losses_in(v, network, work.design).cpu().numpy() for v in tried}
            flips = views.harmless_flips(losses)
        timed = work.time_it and work.design.is_model
        scores = Scores(
            metrics=checked.metrics,
            counts=checked.counts,
            seconds=self.scoring,
            found=self.supernet.found() if self.supernet else None,
            latency=latency(network, self.task.data.info) if timed else None,
            flips=flips,
        )
        return Outcome(weights, reached, scores)
