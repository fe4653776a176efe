"""The optimiser of Paretoscope's own recipe."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from paretoscope.engine.training.devices import fast_dtype
from paretoscope.engine.training.recipe import Recipe

MOMENTUM = 0.9
TUNED = "tuned"
"""The name of a network's first part, if that is pretrained. AdamW trains it, at Muon's rate."""
STACK_VALUES = 2**21
"""Past this size, padding costs more than the launches that it saves."""


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push the singular values towards 1, by three Newton–Schulz steps. It may be a stack."""
    if matrix.shape[-2] > matrix.shape[-1]:
        return orthogonalised(matrix.mT).mT
    stacked = matrix.ndim == 3
    added = torch.baddbmm if stacked else torch.addmm
    matrix = matrix / ((matrix.norm(dim=(1, 2), keepdim=True) if stacked else matrix.norm()) + 1e-7)
    for _ in range(3):
        gram = matrix @ matrix.mT
        polynomial = added(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = added(matrix, polynomial, matrix, beta=3.4445)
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
            update = orthogonalised(_nesterov(gradient, momentum))
            weights = kernel.permute(0, 2, 3, 1).mul_(1 - rate * self.recipe.decay)
            weights.sub_(update.mul_(rate).reshape(weights.shape), alpha=_gain(update))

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


class StackedMuon(Muon):
    """The same step in a number of kernels that does not grow with the layers, for a GPU.

    The matrices are padded with zeros and stacked, which changes none of their singular values.
    """

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        super().__init__(network, recipe)
        if not self.kernels:
            return
        shapes = [momentum.shape for momentum in self.state["momentum"]]
        sizes = [shape.numel() for shape in shapes]
        # Each flat tensor ends in a zero, which is what the padding reads.
        self.momentum, self.update, self.gains = self.kernels[0].new_zeros(3, sum(sizes) + 1)
        self.zero = self.momentum.new_zeros(1)

        def matrices(flat: Tensor) -> list[Tensor]:
            return list(map(Tensor.view, torch.split(flat[:-1], sizes), shapes))

        self.state["momentum"] = matrices(self.momentum)
        for gains in matrices(self.gains):
            gains.fill_(_gain(gains))
        self.updates = [
            update.as_strided(kernel.shape, kernel.stride())
            for update, kernel in zip(matrices(self.update), self.kernels, strict=True)
        ]
        places = torch.arange(sum(sizes) + 1, device=self.zero.device)
        self.stacks = list(_stacked(matrices(places), padding=sum(sizes)))
        self.dtype = fast_dtype(self.zero.device)

    def _muon(self, gradients: Sequence[Tensor], rate: float | Tensor) -> None:
        if not gradients:
            return
        gradient = torch.cat([*(_rows(each).flatten() for each in gradients), self.zero])
        pushed = _nesterov(gradient, self.momentum).to(self.dtype)
        for places in self.stacks:
            self.update[places] = orthogonalised(pushed[places]).float()
        self.update.mul_(self.gains).mul_(rate)
        kernels: list[Tensor] = list(self.kernels)
        torch._foreach_mul_(kernels, 1 - rate * self.recipe.decay)
        torch._foreach_sub_(kernels, self.updates)


def _stacked(matrices: Sequence[Tensor], padding: int) -> Iterator[Tensor]:
    """Those of like size together, none taller than it is wide."""
    lying = sorted((m.T if len(m) > m.shape[1] else m for m in matrices), key=Tensor.numel)
    while lying:
        count = len(lying)
        while True:
            rows, columns = (max(m.shape[axis] for m in lying[-count:]) for axis in (0, 1))
            if count == 1 or count * rows * columns <= STACK_VALUES:
                break
            count -= 1
        # Matrix units need multiples of eight.
        stack = lying[0].new_full((count, rows + -rows % 8, columns + -columns % 8), padding)
        for layer in stack:
            matrix = lying.pop()
            layer[: len(matrix), : matrix.shape[1]] = matrix
        yield stack


def _nesterov(gradient: Tensor, momentum: Tensor) -> Tensor:
    """The direction of the step. The momentum is updated in place."""
    return gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM)


def _gain(matrix: Tensor) -> float:
    return float(max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5)


def _rows(kernel: Tensor) -> Tensor:
    """A row for each output. Channels go last, as they lie in memory, so nothing is copied."""
    return kernel.detach().permute(0, 2, 3, 1).flatten(1)
