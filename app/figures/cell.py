"""A cell as a graph, and the probabilities of its operations."""

from collections.abc import Sequence

from paretoscope.app.figures.lines import line, with_legend
from paretoscope.app.figures.style import BEATEN, FRONT, Figure, axis, flat, series_style
from paretoscope.engine.spaces.published.cell_graph import EDGES, NODES, OPERATIONS, Edges
from paretoscope.engine.training.curves import Point

NAMES = ("input 1", "input 2", "node 1", "node 2", "node 3", "node 4", "output")
EDGE_NAMES = [f"{NAMES[source]} → {NAMES[node]}" for source, node in EDGES]
# No straight line between two of these passes through a third.
_PLACES = ((0, 3.3), (0, 0.7), (1.5, 4.4), (2.3, -0.3), (3.3, 3.9), (4.1, 0.5), (5.6, 2.1))


def cell_graph(edges: Edges) -> Figure:
    def link(source: int, node: int, **more: object) -> Figure:
        x, y = zip(_PLACES[source], _PLACES[node], strict=True)
        head = {"symbol": "arrow", "angleref": "previous", "size": [0, 13], "standoff": 29}
        return {"type": "scatter", "mode": "lines+markers", "x": x, "y": y, "marker": head, **more}

    grey = {"line": {"color": BEATEN, "width": 1}, "showlegend": False, "hoverinfo": "skip"}
    traces, named = [link(node, len(NAMES) - 1, **grey) for node in NODES], set()
    for place, (source, name) in enumerate(edges):
        colour, dash, _ = series_style(OPERATIONS.index(name))
        style = {"line": {"color": colour, "dash": dash, "width": 3}, "hoverinfo": "name"}
        legend = {"name": name, "legendgroup": name, "showlegend": name not in named}
        traces.append(link(source, NODES[place // 2], **style, **legend))
        named.add(name)
    x, y = zip(*_PLACES, strict=True)
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": NAMES,
        "textfont": {"color": "#111", "size": 12},
        "marker": {"size": 56, "color": "#dbeaf6", "line": {"color": FRONT, "width": 1}},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    hidden = {"visible": False, "fixedrange": True}
    across, up = hidden | {"range": [-0.6, 6.2]}, hidden | {"range": [-1, 5.1]}
    return with_legend([*traces, nodes], across, up, 400)


def probabilities_now(point: Point) -> Figure:
    trace = {
        "type": "heatmap",
        "x": OPERATIONS,
        "y": EDGE_NAMES,
        "z": point.probabilities,
        "texttemplate": "%{z:.1%}",
        "textfont": {"color": "#111", "size": 11},
        "hovertemplate": "%{y}, %{x}: %{z:.2%}<extra></extra>",
        "colorscale": [[0, "#f1f6fa"], [1, FRONT]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    return flat([trace], {"showgrid": False}, {"autorange": "reversed", "showgrid": False}, 400)


def probabilities_over_time(points: Sequence[Point], edge: int) -> Figure:
    rows = [(point.steps, point.probabilities[edge]) for point in points if point.probabilities]
    traces = [
        line(place, name, ((steps, row[place]) for steps, row in rows))
        for place, name in enumerate(OPERATIONS)
    ]
    return with_legend(traces, axis("Steps"), axis("Probability", tickformat=".1%"))
