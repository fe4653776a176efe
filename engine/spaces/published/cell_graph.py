"""A cell as a graph: its edges, their operations, and the cell that a search ends in. No torch."""

from collections.abc import Iterable, Sequence

OPERATIONS = ("separable 3×3", "separable 5×5", "dilated 3×3", "dilated 5×5", "identity", "nothing")
NOTHING = OPERATIONS.index("nothing")

NODES = range(2, 6)
"""The inner nodes. Nodes 0 and 1 are the cell's inputs: the layer before last, and the last."""

EDGES = tuple((source, node) for node in NODES for source in range(node))
"""Every (source, node), in the order of alpha's rows."""

Edges = tuple[tuple[int, str], ...]
"""(source, operation), two for each inner node in turn, the lower source first."""


def derived(probabilities: Iterable[Sequence[float]]) -> Edges:
    """From a row an edge and a column an operation: each node keeps the two edges whose best
    operation is the most probable, "nothing" aside."""
    rows = dict(zip(EDGES, probabilities, strict=True))
    edges: list[tuple[int, str]] = []
    for node in NODES:
        offers = [list(rows[source, node][:NOTHING]) for source in range(node)]
        ranked = sorted((-max(offer), source) for source, offer in enumerate(offers))
        for source in sorted(source for _, source in ranked[:2]):
            edges.append((source, OPERATIONS[offers[source].index(max(offers[source]))]))
    return tuple(edges)
