"""How a data set's images, or its area, are shared among the classes."""

from paretoscope.app.figures.style import Figure, as_text, axis, flat
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.pictures import class_colour


def class_balance(info: DataInfo) -> Figure:
    rows, segments = list(range(len(info.classes))), info.task == "segment"
    bars = {
        "type": "bar",
        "x": info.counts,
        "y": rows,
        "orientation": "h",
        "marker": {"color": [class_colour(n if segments else 5) for n in rows]},
        "text": [f"{n / sum(info.counts):.1%}" if segments else f"{n:,}" for n in info.counts],
        "textposition": "outside",
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    still = {"showgrid": False, "fixedrange": True}
    across = axis("Share of the area" if segments else "Images a class", showticklabels=False)
    names = {
        "tickvals": rows,
        "ticktext": list(map(as_text, info.classes)),
        "autorange": "reversed",
    }
    figure = flat([bars], across | still, names | still, 70 + 30 * len(rows))
    figure["layout"]["margin"]["r"] = 50
    return figure
