"""SPA-NAS's models: one cell, stacked."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Literal

import torch
from numpy.random import Generator
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo, counted
from paretoscope.engine.spaces.design import NO_CHOICES, Choices, Design
from paretoscope.engine.spaces.layers import shrunk
from paretoscope.engine.spaces.published.cell_graph import NODES, NOTHING, OPERATIONS, Edges
from paretoscope.engine.spaces.published.cell_layers import Cell, CellStack, operation
from paretoscope.engine.strategies.protocol import Genome
from paretoscope.engine.training.costs import costs

REPEATS = (1, 2, 3)
MOST_GROUPS = 5
BARE_CELL: Edges = ((0, "identity"), (1, "identity")) * len(NODES)
"""The cheapest."""


def genome_of(edges: Edges, repeats: int, groups: int) -> Genome:
    genes = (gene for source, name in edges for gene in (source, OPERATIONS.index(name)))
    return (*genes, repeats, groups)


class Cells(Design):
    family: Literal["single-path"] = "single-path"
    shrink: int
    edges: Edges
    repeats: int
    """N: cells at each size."""
    groups: int
    """G: how often the maps are halved."""

    @property
    def depth(self) -> int:
        """Cells and stride-2 convolutions."""
        return self.groups * (self.repeats + 1) + self.repeats

    @property
    def genome(self) -> Genome:
        return genome_of(self.edges, self.repeats, self.groups)

    def build(self, info: DataInfo) -> nn.Module:
        return CellStack(info, self.shrink, self.repeats, self.groups, partial(_Nodes, self.edges))

    def summary(self, info: DataInfo) -> str:
        kinds = Counter(name.split()[0] for _, name in self.edges)
        cell = " + ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        stack = f"{counted(self.repeats, 'cell')} at each of {self.groups + 1} sizes"
        return f"{stack}, {max(shrunk(info, self.shrink))} px, edges {cell}"

    def shown_layers(self, network: nn.Module) -> list[tuple[str, nn.Module]]:
        cells = (layer for layer in network.modules() if isinstance(layer, Cell))
        named = [(f"cell {i}", cell) for i, cell in enumerate(cells, 1)]
        return [("stem", network.get_submodule("stem")), *named]


class _Nodes(nn.Module):
    def __init__(self, edges: Edges, width: int) -> None:
        super().__init__()
        self.sources = [source for source, _ in edges]
        self.operations = nn.ModuleList(operation(name, width) for _, name in edges)

    def forward(self, nodes: list[Tensor]) -> Tensor:
        for edge in range(0, len(self.sources), 2):
            left, right = (self.operations[i](nodes[self.sources[i]]) for i in (edge, edge + 1))
            nodes.append(left + right)
        return torch.cat(nodes[2:], 1)


class CellSpace:
    """Genes: the source and the operation of each of the eight edges, then N and G."""

    def __init__(self, info: DataInfo, choices: Choices = NO_CHOICES) -> None:
        self.info, self.shrink = info, choices.shrink(info)
        # The last maps are to be at least 2 wide.
        fitting = (max(shrunk(info, self.shrink)) - 1).bit_length() - 1
        self.most_groups = min(max(1, fitting), MOST_GROUPS)

    def design(self, genome: Genome) -> Cells:
        *genes, repeats, groups = map(int, genome)
        edges = [(genes[i], OPERATIONS[genes[i + 1]]) for i in range(0, len(genes), 2)]
        return Cells(
            shrink=self.shrink,
            edges=tuple(edge for i in range(0, len(edges), 2) for edge in sorted(edges[i : i + 2])),
            repeats=repeats,
            groups=min(groups, self.most_groups),
        )

    def rungs(self) -> Iterator[Genome]:
        yield genome_of(BARE_CELL, 1, 1)

    def variants(self, genome: Genome) -> list[Genome]:
        """This cell at every N and the two largest G that fit, cheapest first."""
        largest = range(1, self.most_groups + 1)[-2:]
        stacks = [(*genome[:-2], repeats, groups) for repeats in REPEATS for groups in largest]
        return sorted(stacks, key=lambda stack: costs(self.design(stack), self.info).flops)

    def sample(self, rng: Generator) -> Genome:
        edges = tuple(
            (int(source), OPERATIONS[rng.integers(NOTHING)])
            for node in NODES
            for source in sorted(rng.choice(node, 2, replace=False))
        )
        return genome_of(edges, int(rng.choice(REPEATS)), 1 + int(rng.integers(self.most_groups)))

    def cross(self, first: Genome, second: Genome, rng: Generator) -> Genome:
        """Each node with both its edges, and N, and G, come from either parent."""
        parents = rng.integers(2, size=len(NODES) + 2).repeat([4] * len(NODES) + [1, 1])
        return tuple((first, second)[parent][i] for i, parent in enumerate(parents))

    def mutate(self, genome: Genome, rng: Generator) -> Genome:
        """One gene takes another of its values."""
        changes = [
            (place, others)
            for place, gene in enumerate(genome)
            if (others := [value for value in self._values(genome, place) if value != gene])
        ]
        place, others = changes[rng.integers(len(changes))]
        return (*genome[:place], others[rng.integers(len(others))], *genome[place + 1 :])

    def _values(self, genome: Genome, place: int) -> list[int]:
        node, gene = divmod(place, 4)
        if node == len(NODES):
            return list(range(1, self.most_groups + 1) if gene else REPEATS)
        if gene % 2:
            return list(range(NOTHING))
        # A node's two edges never share a source.
        return [source for source in range(NODES[node]) if source != genome[place ^ 2]]
