"""CUDA graphs. A small network's step is hundreds of kernels that take longer to launch than to
run; recorded once, they are launched as one."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from paretoscope.engine.clock import awake

BURST, BURST_SECONDS = 64, 0.05
"""The most steps that are launched together, and the longest that they should take."""
STALL = 0.1
"""Seconds. The host is away for longer only while a library loads."""

Update = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Takes one step on a batch and its truth, at a multiple of the full rate, and gives the loss."""


class Feed(NamedTuple):
    """A training's batches, made in two parts so that a graph can hold the second."""

    lots: Callable[[int], NDArray[np.float64]]
    """All that is drawn for a step, as a row that is always equally long."""
    batch: Callable[[Tensor], tuple[Tensor, Tensor]]
    """From that row on the device, by the same kernels whatever it holds."""


@cache
def _stream(lane: int) -> torch.cuda.Stream:
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def in_lane(device: str, lane: int) -> AbstractContextManager[object]:
    """A card runs the work of different lanes at the same time."""
    return torch.cuda.stream(_stream(lane)) if device == "cuda" else nullcontext()


_keepers: dict[torch.cuda.Stream, torch.cuda.CUDAGraph] = {}
"""A graph for each lane that keeps its pool of memory alive between trainings."""


def _captured(
    step: Callable[[], object], beside: torch.cuda.CUDAGraph | None
) -> torch.cuda.CUDAGraph:
    # Not `torch.cuda.graph`, which waits for every lane and empties the allocator's cache.
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin(beside.pool() if beside else None)
    try:
        step()
    finally:
        graph.capture_end()
    return graph


def recorded(step: Callable[[], object]) -> Callable[[], None]:
    """On the lane's own stream. Graphs that are recorded on one share cuBLAS's workspace, which
    goes when any of them does: so the lane's last training must be gone."""
    stream = torch.cuda.current_stream()
    free, total = torch.cuda.mem_get_info()
    if free < total / 2:  # the allocator cannot give memory back while it records
        _keepers.pop(stream, None)
        torch.cuda.empty_cache()
    if stream not in _keepers:
        _keepers[stream] = _captured(lambda: torch.zeros(1, device="cuda"), None)
    return _captured(step, _keepers[stream]).replay


class Replay:
    """One training's steps, within one lane. The first is not replayed, so that the libraries
    have chosen their kernels and made their workspaces before they are recorded."""

    def __init__(self, feed: Feed, device: torch.device) -> None:
        self.feed = feed
        self.rows = torch.empty(BURST, 1 + len(feed.lots(0)), dtype=torch.float64, device=device)
        self.place = torch.zeros(1, dtype=torch.int64, device=device)
        self.losses = torch.zeros((), device=device)
        self.launch: Callable[[], None] | None = None
        self.pace = 0.0
        """The card's seconds for a step."""
        self.stalled = 0.0
        """The seconds that the last burst lost, beyond the usual wait for its turn."""

    @property
    def room(self) -> int:
        """The most steps for the next burst."""
        return min(BURST, 1 + int(BURST_SECONDS / self.pace)) if self.pace else 1

    def burst(
        self, update: Update, batches: Sequence[int], factors: Sequence[float]
    ) -> Generator[None, None, Tensor]:
        """Take a step on each batch, yield until the card is done, and give the losses' sum."""

        def step() -> None:
            row = self.rows.index_select(0, self.place)[0]
            self.losses += update(*self.feed.batch(row[1:]), row[0].float())
            self.place += 1

        began = awake()
        rows = np.column_stack([factors, list(map(self.feed.lots, batches))])
        self.rows[: len(rows)].copy_(torch.from_numpy(rows), non_blocking=True)
        self.place.zero_()
        self.losses.zero_()
        if self.pace and not self.launch:
            self.launch = recorded(step)
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))  # type: ignore[no-untyped-call]
        start.record()
        for _ in factors:
            (self.launch or step)()
        end.record()
        yield
        while not end.query():  # type: ignore[no-untyped-call]
            yield
        seconds = start.elapsed_time(end) / 1000
        self.pace = seconds / len(factors)
        self.stalled = max(0, awake() - began - STALL - (seconds if self.launch else 0))
        return self.losses
