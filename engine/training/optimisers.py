"""A recipe's optimisers, and their state as plain tensors."""

from collections.abc import Mapping
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from paretoscope.engine.training.muon import Muon, StackedMuon
from paretoscope.engine.training.recipe import Recipe

ALPHA = "alpha"
"""The name of a supernet's architecture parameters."""


class Optimiser(Protocol):
    def step(self, loss: Tensor, factor: float | Tensor) -> None:
        """Update at `factor` times the full rate."""

    def tensors(self) -> dict[str, Tensor]: ...

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        """Take up what `tensors` gave, from among other tensors."""


class Standard:
    """One of `torch.optim`. Parameters that took no part in a step are left alone."""

    def __init__(
        self, label: str, parameters: list[nn.Parameter], name: str, rate: float, **options: Any
    ) -> None:
        self.label, self.parameters, self.rate = label, parameters, rate
        if name in ("Adam", "AdamW") and parameters[0].is_cpu:
            options["fused"] = True  # a CPU's default is a loop in Python
        self.inner: torch.optim.Optimizer = getattr(torch.optim, name)(parameters, rate, **options)

    def step(self, loss: Tensor, factor: float | Tensor) -> None:
        self.inner.zero_grad()
        torch.autograd.backward(loss, inputs=self.parameters)
        self.inner.param_groups[0]["lr"] = factor * self.rate
        self.inner.step()

    def tensors(self) -> dict[str, Tensor]:
        state = self.inner.state_dict()["state"]
        return {f"{self.label}/{i}/{name}": state[i][name] for i in state for name in state[i]}

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            if key.startswith(f"{self.label}/"):
                _, place, name = key.split("/")
                # The fused kernel needs each tensor laid out as its parameter is.
                like = tensor if name == "step" else self.parameters[int(place)]
                state.setdefault(int(place), {})[name] = torch.empty_like(like).copy_(tensor)
        self.inner.load_state_dict(self.inner.state_dict() | {"state": state})


def optimisers_of(network: nn.Module, recipe: Recipe) -> list[Optimiser]:
    """That of the weights, and then, for a supernet, that of the architecture."""
    if recipe.is_own:
        return [(StackedMuon if next(network.parameters()).is_cuda else Muon)(network, recipe)]
    weights = dict(network.named_parameters())
    alpha = weights.pop(ALPHA, None)
    options = {"momentum": recipe.momentum} if recipe.optimiser == "SGD" else {}
    if recipe.decay:
        options["weight_decay"] = recipe.decay
    optimisers: list[Optimiser] = [
        Standard("weights", list(weights.values()), recipe.optimiser, recipe.rate, **options)
    ]
    if alpha is not None:
        optimisers.append(Standard(ALPHA, [alpha], "Adam", recipe.head_rate, betas=(0.5, 0.999)))
    return optimisers
