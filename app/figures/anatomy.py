"""Charts of what models are made of."""

from collections.abc import Mapping, Sequence
from math import log2, sqrt
from typing import TYPE_CHECKING

from paretoscope.app.figures.style import FRONT, MARKED, Figure, axis, flat
from paretoscope.engine.results.model import Model
from paretoscope.engine.search.objectives import FIGURES, in_words, scaled

if TYPE_CHECKING:
    from paretoscope.engine.results.anatomy import Gene, Part

MOST_NAMED = 24


def part_in_words(part: "Part") -> tuple[str, str, str, str]:
    costs = in_words("flops", part.flops), in_words("params", part.params)
    return part.kind, "×".join(map(str, part.shape)), *costs


def network(parts: Sequence["Part"], height: int = 380) -> Figure:
    """A slab a layer, the taller the larger its maps and the thicker the more there are. Below
    each, its share of the computation."""
    places, words = list(range(1, len(parts) + 1)), [part_in_words(part) for part in parts]
    sides = [1 + log2(max(part.shape[1:], default=1)) for part in parts]
    widest, total = max(part.shape[0] for part in parts), sum(part.flops for part in parts)
    bars = {"type": "bar", "x": places, "hoverinfo": "text"}
    bars["hovertext"] = ["<br>".join(each) for each in words]
    slabs = bars | {
        "y": sides,
        "base": [-side / 2 for side in sides],
        "width": [0.1 + 0.7 * sqrt(part.shape[0] / widest) for part in parts],
        "marker": {"color": FRONT},
        "text": [shape for _, shape, *_ in words] if len(parts) <= MOST_NAMED else [],
        "textposition": "outside",
        "constraintext": "none",
        "textfont": {"size": 11},
        "cliponaxis": False,
    }
    shares = [part.flops / total for part in parts]
    costs = bars | {"y": shares, "yaxis": "y2", "width": 0.5, "marker": {"color": MARKED}}
    kinds = {"tickvals": places, "ticktext": [kind.replace(" ", "<br>") for kind, *_ in words]}
    across = axis("Layers with weights", anchor="y2", **(kinds if len(parts) <= MOST_NAMED else {}))
    figure = flat([slabs, costs], across, {"visible": False, "domain": [0.36, 1]}, height)
    share = axis("FLOPs", domain=[0, 0.3], tickformat="~%", nticks=3)
    figure["layout"] |= {"yaxis2": share, "barmode": "overlay"}
    return figure


def parallel(models: Sequence[Model], genes: Mapping[str, Sequence["Gene"]]) -> Figure:
    """A line a model, from its genes to its objectives. The bluer, the less its error."""
    dimensions = [_gene(name, values) for name, values in genes.items()]
    for name in reversed(models[0].settings.objectives):
        values = [model.objectives[name] for model in models]
        ordered = sorted(values)
        marks = sorted({ordered[0], ordered[len(ordered) // 2], ordered[-1]})
        dimensions.append(
            {
                "label": FIGURES[name].title,
                "values": [scaled(name, value) for value in values],
                "tickvals": [scaled(name, mark) for mark in marks],
                "ticktext": [in_words(name, mark, brief=True) for mark in marks],
            }
        )
    errors = [model.objectives["error"] for model in models]
    ranks = {error: rank for rank, error in enumerate(sorted(errors))}
    shade = {"color": [-ranks[e] for e in errors], "colorscale": [[0, MARKED], [1, "#0b5c99"]]}
    trace = {"type": "parcoords", "dimensions": dimensions, "line": shade, "labelangle": -20}
    margin = {"l": 60, "r": 50, "t": 80, "b": 20}
    return {"data": [trace], "layout": {"height": 440, "margin": margin}}


def _gene(name: str, values: Sequence["Gene"]) -> Figure:
    """Its values stand evenly spaced, in order."""
    kinds = sorted(set(values), key=lambda value: (value is not None, type(value) is str, value))
    words = [f"{k:.3g}" if isinstance(k, float) else "none" if k is None else str(k) for k in kinds]
    step = 1 + len(kinds) // 12
    return {
        "label": name.replace("_", " "),
        "values": [kinds.index(value) for value in values],
        "tickvals": list(range(len(kinds)))[::step],
        "ticktext": words[::step],
    }
