"""Charts of several lines: learning curves, a strategy's notes, and compared runs."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from paretoscope.app.figures.style import Figure, as_text, axis, flat, series_style
from paretoscope.engine.results.watching import Series
from paretoscope.engine.training.curves import Curve

NOTES = {"theta": "Penalty θ", "best_fitness": "Best fitness", "mean_fitness": "Mean fitness"}


def line(place: int, name: str, points: Iterable[Sequence[float]], **more: object) -> Figure:
    """`place` gives it a colour, a dash and a marker of its own."""
    colour, dash, symbol = series_style(place)
    pairs = list(points)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": as_text(name),
        "x": [pair[0] for pair in pairs],
        "y": [pair[1] for pair in pairs],
        "line": {"color": colour, "dash": dash, "shape": more.pop("shape", "linear")},
        "marker": {"symbol": symbol, "size": 6 if len(pairs) < 40 else 2},
        "hoverlabel": {"namelength": -1},
        **more,
    }


def with_legend(traces: list[Figure], x: Figure, y: Figure, height: int = 320) -> Figure:
    figure = flat(traces, x, y, height)
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    figure["layout"] |= {"showlegend": len(traces) > 1, "legend": legend}
    return figure


def learning(curves: Sequence[Curve], titles: Mapping[str, str], across: str = "steps") -> Figure:
    """A panel for each of `titles`, with one legend. Its keys and `across` are `Point` fields."""
    traces, axes, width = [], {}, 1 / len(titles)
    x_title = "Training steps" if across == "steps" else "Seconds of training"
    for panel, (figure, title) in enumerate(titles.items()):
        x, y = (f"{name}{panel + 1}" if panel else name for name in "xy")
        domain = (panel * width + 0.07 * bool(panel), (panel + 1) * width)
        scale = {"tickformat": "~%"} if figure == "score" else {"rangemode": "tozero"}
        axes[f"xaxis{x[1:]}"] = axis(x_title, rangemode="tozero", domain=domain, anchor=y)
        axes[f"yaxis{y[1:]}"] = axis(title, anchor=x, **scale)
        for place, curve in enumerate(curves):
            pairs = ((getattr(point, across), getattr(point, figure)) for point in curve.points)
            known = (pair for pair in pairs if pair[1] is not None)
            shared = {"xaxis": x, "yaxis": y, "legendgroup": str(place), "showlegend": not panel}
            traces.append(line(place, curve.label, known, **shared))
    whole = with_legend(traces, {}, {}, 360)
    whole["layout"] |= axes | {"showlegend": len(curves) > 1}
    return whole


def by_generation(notes: Sequence[Series]) -> Figure:
    traces = [
        line(place, NOTES[each.name], zip(each.generations, each.values, strict=True))
        for place, each in enumerate(notes)
    ]
    x = axis("Generation", tickformat="d", dtick=1 + max(notes[0].generations) // 10)
    return with_legend(traces, x, axis(NOTES[notes[0].name] if len(notes) == 1 else "Fitness"))


def reconstruction_errors(errors: Sequence[float]) -> Figure:
    least = accumulate(errors, min)
    traces = [
        line(0, "The least so far", enumerate(least, 1), shape="hv", mode="lines"),
        line(1, "Each autoencoder", enumerate(errors, 1), mode="markers"),
    ]
    x = axis("Autoencoders trained", tickformat="d", dtick=1 + len(errors) // 10)
    return with_legend(traces, x, axis("Reconstruction error", type="log", tickformat="~g"))
