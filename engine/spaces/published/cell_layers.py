"""The operations of a cell, and the network that cells are stacked into."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.layers import Block, Intake, pooled_head
from paretoscope.engine.spaces.published.depthwise import Depthwise

FIRST_WIDTH = 16


class Separable(nn.Module):
    """ReLU, a depthwise and a pointwise convolution, and batch normalisation."""

    def __init__(self, width: int, kernel: int, dilation: int, affine: bool) -> None:
        super().__init__()
        self.depthwise = Depthwise(width, kernel, dilation)
        self.pointwise = nn.Conv2d(width, width, 1, bias=False)
        self.norm = nn.BatchNorm2d(width, affine=affine)

    def forward(self, maps: Tensor) -> Tensor:
        result: Tensor = self.norm(self.pointwise(self.depthwise(functional.relu(maps))))
        return result


def operation(name: str, width: int, affine: bool = True) -> nn.Module:
    """Any but "nothing". As in DARTS, a separable one is applied twice and a dilated one once."""
    if name == "identity":
        return nn.Identity()
    kernel = int(name[-1])
    if name.startswith("dilated"):
        return Separable(width, kernel, 2, affine)
    return nn.Sequential(*(Separable(width, kernel, 1, affine) for _ in range(2)))


def _joining(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(nn.ReLU(), convolution, nn.BatchNorm2d(outputs))


class Cell(nn.Module):
    """Brings two inputs to one width and size, and hands them to the inner nodes."""

    def __init__(self, nodes: nn.Module, inputs: tuple[int, int], width: int, stride: int) -> None:
        super().__init__()
        self.older = _joining(inputs[0], width, 1, stride)
        self.newer = _joining(inputs[1], width, 1, 1)
        self.nodes = nodes

    def forward(self, older: Tensor, newer: Tensor, *rest: Any) -> Tensor:
        maps: Tensor = self.nodes([self.older(older), self.newer(newer)], *rest)
        return maps


class CellStack(nn.Module):
    """A stem, `groups` times `repeats` cells and a stride-2 convolution, and `repeats` more cells.

    `nodes(width)` makes a cell's inside: from a list of its two inputs to 4 × width maps.
    """

    def __init__(
        self,
        info: DataInfo,
        shrink: int,
        repeats: int,
        groups: int,
        nodes: Callable[[int], nn.Module],
    ) -> None:
        super().__init__()
        older = newer = width = FIRST_WIDTH
        self.intake = Intake(info, shrink)
        self.stem = Block(info.channels, width, activation=nn.Identity)
        self.layers = nn.ModuleList()
        for group in range(groups + 1):
            if group:
                width *= 2
                self.layers.append(_joining(newer, width, 3, 2))
                older, newer = newer, width
            for repeat in range(repeats):
                stride = 2 if group and not repeat else 1
                self.layers.append(Cell(nodes(width), (older, newer), width, stride))
                older, newer = newer, 4 * width
        self.head = pooled_head(newer, info)

    def forward(self, pixels: Tensor, *rest: Any) -> Tensor:
        """`rest` goes to every cell's nodes."""
        older = newer = self.stem(self.intake(pixels))
        for layer in self.layers:
            maps = layer(older, newer, *rest) if isinstance(layer, Cell) else layer(newer)
            older, newer = newer, maps
        logits: Tensor = self.head(functional.relu(newer))
        return logits
