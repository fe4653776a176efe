"""Charts of several lines: learning curves, a strategy's notes, and compared runs."""

from collections.abc import Iterable, Sequence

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


def learning(curves: Sequence[Curve], figure: str, title: str, across: str = "steps") -> Figure:
    """`figure` and `across` are fields of `Point`."""
    traces = [
        line(
            place,
            curve.label,
            (
                (getattr(point, across), getattr(point, figure))
                for point in curve.points
                if getattr(point, figure) is not None
            ),
        )
        for place, curve in enumerate(curves)
    ]
    x = axis("Training steps" if across == "steps" else "Seconds of training", rangemode="tozero")
    y = axis(title, tickformat="~%") if figure == "score" else axis(title, rangemode="tozero")
    return with_legend(traces, x, y)


def by_generation(notes: Sequence[Series]) -> Figure:
    traces = [
        line(place, NOTES[each.name], zip(each.generations, each.values, strict=True))
        for place, each in enumerate(notes)
    ]
    x = axis("Generation", tickformat="d", dtick=1 + max(notes[0].generations) // 10)
    return with_legend(traces, x, axis(NOTES[notes[0].name] if len(notes) == 1 else "Fitness"))


def reconstruction_errors(errors: Sequence[float]) -> Figure:
    least = [min(errors[: count + 1]) for count in range(len(errors))]
    traces = [
        line(0, "The least so far", enumerate(least, 1), shape="hv", mode="lines"),
        line(1, "Each autoencoder", enumerate(errors, 1), mode="markers"),
    ]
    x = axis("Autoencoders trained", tickformat="d", dtick=1 + len(errors) // 10)
    return with_legend(traces, x, axis("Reconstruction error", type="log", tickformat="~g"))
