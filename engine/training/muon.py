"""The optimiser of Paretoscope's own recipe."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from paretoscope.engine.training.recipe import Recipe

MOMENTUM = 0.9
TUNED = "tuned"
"""The name of a network's first part, if that is pretrained. AdamW trains it, at Muon's rate."""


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


class Muon:
    """Muon on the hidden convolutions and AdamW on the rest, on one schedule.

    They are not `torch.optim` classes. The first of those to be made imports the compiler, which
    delays every search by over a second. And its Muon takes only matrices, and computes in
    bfloat16, which most CPUs have to emulate.
    """

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.recipe = recipe
        self.tuned = len(list(getattr(network, TUNED, nn.Module()).parameters()))
        # Only an output layer has a bias, as no normalisation follows it.
        hidden = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        hidden = [] if self.tuned else hidden
        self.kernels = [layer.weight for layer in hidden]
        self.rest = [p for p in network.parameters() if all(p is not k for k in self.kernels)]
        self.state = {
            "momentum": [torch.zeros_like(_rows(kernel)) for kernel in self.kernels],
            "mean": [torch.zeros_like(parameter) for parameter in self.rest],
            "square": [torch.zeros_like(parameter) for parameter in self.rest],
            "steps": [parameter.new_zeros(()) for parameter in self.rest],
        }

    def tensors(self) -> dict[str, Tensor]:
        """The state itself, not a copy."""
        state = self.state.items()
        return {f"{name}/{i}": tensor for name, some in state for i, tensor in enumerate(some)}

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        for name, tensor in self.tensors().items():
            tensor.copy_(tensors[name])

    @torch.no_grad()
    def step(self, loss: Tensor, factor: float | Tensor) -> None:
        count = len(self.kernels)
        gradients = torch.autograd.grad(loss, [*self.kernels, *self.rest])
        self._muon(gradients[:count], factor * self.recipe.rate)
        self._adamw(gradients[count:], slice(self.tuned, None), factor * self.recipe.head_rate)
        if self.tuned:
            self._adamw(gradients[count:], slice(self.tuned), factor * self.recipe.rate)

    def _muon(self, gradients: Sequence[Tensor], rate: float | Tensor) -> None:
        each = zip(self.kernels, map(_rows, gradients), self.state["momentum"], strict=True)
        for kernel, gradient, momentum in each:
            momentum.lerp_(gradient, 1 - MOMENTUM)
            update = orthogonalised(gradient.lerp(momentum, MOMENTUM))
            gain = max(1, update.shape[0] / update.shape[1]) ** 0.5
            weights = kernel.permute(0, 2, 3, 1).mul_(1 - rate * self.recipe.decay)
            weights.sub_(update.mul_(rate).reshape(weights.shape), alpha=gain)

    def _adamw(self, gradients: Sequence[Tensor], part: slice, rate: float | Tensor) -> None:
        # The fused kernel needs each gradient laid out as its parameter is.
        laid_out = [
            grad if grad.stride() == like.stride() else torch.empty_like(like).copy_(grad)
            for grad, like in zip(gradients[part], self.rest[part], strict=True)
        ]
        adamw(
            list(self.rest[part]),
            laid_out,
            self.state["mean"][part],
            self.state["square"][part],
            [],
            self.state["steps"][part],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.99,
            lr=rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )


def _rows(kernel: Tensor) -> Tensor:
    """A row for each output. Channels go last, as they lie in memory, so nothing is copied."""
    return kernel.detach().permute(0, 2, 3, 1).flatten(1)
