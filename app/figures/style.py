"""What all figures share. They are plain dicts: Plotly's classes take longer than a page may."""

import html
from typing import Any

Figure = dict[str, Any]

FRONT = "#2b8fd6"
BEATEN = "#999999"
MARKED = "#e69f00"
PICKED = "#009e73"
BASELINE = "#cc79a7"

_COLOURS = (FRONT, MARKED, PICKED, BASELINE, "#d55e00", "#8a6fdf", "#56b4e9", "#b8a900")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "star")


def series_style(place: int) -> tuple[str, str, str]:
    """A colour, a dash and a marker, so that no series is known by its colour alone."""
    colour, dash, symbol = (each[place % len(each)] for each in (_COLOURS, _DASHES, _SYMBOLS))
    return colour, dash, symbol


def as_text(text: str) -> str:
    """Users' text for a Plotly label, which would read tags in it."""
    return html.escape(text, quote=False)


def named(names: list[str]) -> Figure:
    """For a trace whose points each show a name. They alternate above and below."""
    places = [("top center", "bottom center")[place % 2] for place in range(len(names))]
    text = {"text": names, "textposition": places, "textfont": {"size": 11}}
    return {"mode": "markers+text", "cliponaxis": False, **text}


def axis(title: str, **more: object) -> dict[str, object]:
    return {"title": {"text": title}, **more}


def flat(data: list[Figure], x: Figure, y: Figure, height: int = 280) -> Figure:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 25, "b": 10},
        "showlegend": False,
        "hovermode": "closest",
        "uirevision": "kept",
    }
    return {"data": data, "layout": layout}
