"""The recipe's optimisers, and their state as plain tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from paretoscope.engine.training.recipe import Recipe

MOMENTUM = 0.9
WARM_UP = 0.03


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push the singular values towards 1, by three Newton–Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(3):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


class Muon(Optimizer):
    """Muon for convolution kernels.

    PyTorch's own takes only matrices and computes in bfloat16, which most CPUs have to emulate.
    """

    def __init__(self, kernels: Sequence[Tensor], rate: float, decay: float) -> None:
        super().__init__(kernels, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for kernel in group["params"]:
            if kernel.grad is None:
                continue
            # Channels last, as the kernel lies in memory, so that flattening copies nothing.
            weights, gradient = kernel.permute(0, 2, 3, 1), kernel.grad.permute(0, 2, 3, 1)
            gradient = gradient.flatten(1)
            state = self.state[kernel]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            momentum = state["momentum"].lerp_(gradient, 1 - MOMENTUM)
            update = orthogonalised(gradient.lerp(momentum, MOMENTUM))
            rate = group["lr"] * max(1, update.shape[0] / update.shape[1]) ** 0.5
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.sub_(update.reshape(weights.shape), alpha=rate)


class Optimisers:
    """Muon on the hidden convolutions and AdamW on the rest, on one schedule."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        # Only an output layer has a bias, as no normalisation follows it.
        hidden = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        kernels = [layer.weight for layer in hidden]
        rest = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
        self.parts = [
            Muon(kernels, recipe.rate, recipe.decay),
            AdamW(rest, recipe.head_rate, betas=(0.9, 0.99), weight_decay=0, fused=True),
        ]

    def step(self, share: float) -> None:
        """Update at the rate for this `share` of the training: a short rise, then a fall to 0."""
        factor = min(0.1 + share / WARM_UP, 1 - share)
        for part in self.parts:
            part.param_groups[0]["lr"] = part.defaults["lr"] * factor
            part.step()
            part.zero_grad()

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{i}/{parameter}/{name}": tensor
            for i, part in enumerate(self.parts)
            for parameter, state in part.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        states = [part.state_dict() for part in self.parts]
        for key, tensor in tensors.items():
            i, parameter, name = key.split("/")
            states[int(i)]["state"].setdefault(int(parameter), {})[name] = tensor
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)
