"""SPA-NAS's search network: every operation on every edge, and alpha to choose among them."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import shrunk
from paretoscope.engine.spaces.published.cell import BARE_CELL, Cells, CellSpace, genome_of
from paretoscope.engine.spaces.published.cell_graph import (
    EDGES,
    NODES,
    NOTHING,
    OPERATIONS,
    derived,
)
from paretoscope.engine.spaces.published.cell_layers import CellStack, operation
from paretoscope.engine.strategies.protocol import Genome

REPEATS = 2
GROUPS = 4

Paths = list[list[tuple[int, Tensor | None]]]
"""For each edge: the operations to compute, each with the factor on its output, if any."""


class Supernet(Design):
    family: Literal["supernet"] = "supernet"
    shrink: int
    groups: int
    all_paths: bool
    """Compute every operation and mix them by their probabilities, as DARTS does."""
    noise: float
    """The scale of the Gumbel noise at the start. At 1 operations are drawn by probability."""

    is_model: ClassVar[bool] = False

    def build(self, info: DataInfo) -> "SearchNetwork":
        return SearchNetwork(self, info)

    def summary(self, info: DataInfo) -> str:
        paths = "all paths" if self.all_paths else "one path"
        return f"cell search, {paths} at a time, {max(shrunk(info, self.shrink))} px"

    def smallest_model(self) -> Cells:
        return Cells(shrink=self.shrink, edges=BARE_CELL, repeats=1, groups=max(1, self.groups - 1))


class SearchNetwork(CellStack):
    """Operations that a pass does not compute get no gradient from it."""

    def __init__(self, design: Supernet, info: DataInfo) -> None:
        super().__init__(info, design.shrink, REPEATS, design.groups, _MixedNodes)
        self.design = design
        self.alpha = nn.Parameter(1e-3 * torch.randn(len(EDGES), len(OPERATIONS)))
        self.active: list[int] = []

    def choose(self, share: float) -> None:
        """Draw each edge's operation for the next training pass, `share` into the search."""
        scores = self.alpha.detach().cpu()
        if scale := self.design.noise * (1 - share):
            scores = scores - scale * torch.empty_like(scores).exponential_().log()
        self.active = scores.argmax(1).tolist()

    def probabilities(self) -> Tensor:
        """A row for each of `EDGES`, a column for each of `OPERATIONS`."""
        return self.alpha.detach().softmax(1)

    def found(self) -> Genome:
        """The derived cell, as a genome of `CellSpace`."""
        return genome_of(derived(self.probabilities().tolist()), REPEATS, self.design.groups)

    def forward(self, pixels: Tensor, *rest: Any) -> Tensor:
        # The last term keeps alpha in the graph even when every edge is on "nothing".
        return super().forward(pixels, self.paths()) + 0 * self.alpha.sum()

    def paths(self) -> Paths:
        """What the next pass computes, in every cell."""
        chances = self.alpha.softmax(1)
        if self.design.all_paths:
            return [list(enumerate(row[:NOTHING])) for row in chances]
        active = self.active if self.training and self.active else self.alpha.argmax(1).tolist()
        # Straight-through: exactly 1, with the gradient of the operation's probability.
        ones = 1 + (chances - chances.detach())
        return [
            [] if chosen == NOTHING else [(chosen, row[chosen] if ones.requires_grad else None)]
            for row, chosen in zip(ones, active, strict=True)
        ]


class _MixedNodes(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # As in DARTS, an operation has no scale of its own, which would stand in for alpha.
        self.operations = nn.ModuleList(
            operation(name, width, affine=False) for _ in EDGES for name in OPERATIONS[:NOTHING]
        )

    def forward(self, nodes: list[Tensor], paths: Paths) -> Tensor:
        for node in NODES:
            total: Tensor | None = None
            for source in range(node):
                edge = EDGES.index((source, node))
                for chosen, factor in paths[edge]:
                    maps = self.operations[edge * NOTHING + chosen](nodes[source])
                    maps = maps if factor is None else maps * factor
                    total = maps if total is None else total + maps
            nodes.append(torch.zeros_like(nodes[0]) if total is None else total)
        return torch.cat(nodes[2:], 1)


class SupernetSpace:
    """Genes: whether all paths are computed, and the noise."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.cells = CellSpace(info, choices)

    def design(self, genome: Genome) -> Supernet:
        all_paths, noise = genome
        return Supernet(
            shrink=self.cells.shrink,
            groups=min(GROUPS, self.cells.most_groups),
            all_paths=bool(all_paths),
            noise=0 if all_paths else noise,
        )

    def rungs(self) -> Iterator[Genome]:
        yield (0, 1)

    def variants(self, genome: Genome) -> list[Genome]:
        """For a genome that `SearchNetwork.found` gave."""
        return self.cells.variants(genome)
