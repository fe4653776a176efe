"""CUDA graphs. A small network's step is hundreds of kernels that take longer to launch than to
run; recorded once, they are launched as one."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch
from torch import Tensor

EAGER_STEPS = 3
"""Before recording, so that the libraries have chosen their kernels and made their workspaces."""

Update = Callable[[Tensor, Tensor, float | Tensor], Tensor]
"""Takes one step on a batch and its truth, at a multiple of the full rate, and gives the loss."""


@cache
def _stream(lane: int) -> torch.cuda.Stream:
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def in_lane(device: str, lane: int) -> AbstractContextManager[object]:
    """A card runs the work of different lanes at the same time."""
    return torch.cuda.stream(_stream(lane)) if device == "cuda" else nullcontext()


class Replay:
    """For one update on batches of one shape, within one lane."""

    def __init__(self) -> None:
        self.calls = 0
        self.graph = torch.cuda.CUDAGraph()

    def step(self, update: Update, pixels: Tensor, truth: Tensor, factor: float) -> Tensor:
        """The loss that it returns is overwritten by the next step."""
        self.calls += 1
        if self.calls <= EAGER_STEPS:
            return update(pixels, truth, factor)
        if self.calls == EAGER_STEPS + 1:
            self.pixels, self.truth, self.factor = (
                pixels.clone(),
                truth.clone(),
                pixels.new_full((), factor),
            )
            # On the lane's own stream: graphs that are recorded on one share cuBLAS's workspace.
            with torch.cuda.graph(self.graph, stream=torch.cuda.current_stream()):
                self.loss = update(self.pixels, self.truth, self.factor)
        self.pixels.copy_(pixels)
        self.truth.copy_(truth)
        self.factor.fill_(factor)
        self.graph.replay()
        return self.loss
