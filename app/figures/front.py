"""The front among the models that it beats, in three dimensions and in two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log10
from typing import Any

from paretoscope.app.figures.style import (
    BASELINE,
    BEATEN,
    FRONT,
    MARKED,
    PICKED,
    Figure,
    as_text,
    axis,
    flat,
    named,
)
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import Beside, RunView
from paretoscope.engine.search.objectives import FIGURES, OBJECTIVES

CAMERA = {"eye": {"x": 1.55, "y": -1.45, "z": 0.55}, "center": {"x": 0, "y": 0, "z": -0.18}}


@dataclass(frozen=True)
class Scene:
    """What the charts show."""

    objectives: Sequence[str]
    frame: Sequence[Model]
    """These set the axes, which therefore stand still in a replay."""
    shown: Sequence[Model]
    front: Sequence[Model]
    selected: Model | None = None
    pick: Model | None = None
    pick_title: str = "Your pick"
    baselines: Sequence[Beside] = ()

    @classmethod
    def of(cls, run: RunView, **marks: Any) -> "Scene":
        """A whole run, but for the fields that are given."""
        whole = cls(run.settings.objectives, run.charted, run.charted, run.front)
        return replace(whole, baselines=run.baselines, **marks)

    @cached_property
    def extent(self) -> list[Model]:
        marked = filter(None, (self.selected, self.pick, *self.front))
        return [*self.frame, *marked, *(each.model for each in self.baselines)]

    @cached_property
    def labels(self) -> dict[Model, str]:
        return {model: hover_label(model) for model in self.extent}

    @property
    def axes(self) -> dict[str, str]:
        """In 3D, error is upwards. With two objectives, the third axis is the generation."""
        error, across, deep = (*self.objectives, "generation")[:3]
        return {"x": across, "y": deep, "z": error}

    def place(self, model: Model) -> list[float]:
        return [_value(model, name) for name in self.axes.values()]


def _value(model: Model, name: str) -> float:
    return model.generation if name == "generation" else model.objectives[name]


def hover_label(model: Model) -> str:
    others = (f"{FIGURES[name].title}: {model.figure(name)}" for name in model.objectives)
    return "<br>".join((f"<b>{as_text(model.title)}</b>, {model.score}", *others, model.summary))


def objective_axis(name: str, models: Sequence[Model]) -> Figure:
    """It spans these models, whichever of them are drawn."""
    values = [_value(model, name) for model in models]
    low, high = min(values), max(values)
    if name == "generation":
        return axis("Generation", tickformat="d", dtick=1 + high // 8, range=_span(low, high, 0.5))
    objective = OBJECTIVES[name]
    if objective.is_cost:
        title = f"{objective.title} ({objective.unit})"
        return axis(title, tickformat="~s" if name != "latency" else "~g", **_log(low, high))
    if low > 0 and high > 5 * low:  # a few poor models would press the good ones flat
        return axis(objective.title, tickformat="~%", **_log(low, high))
    return axis(objective.title, tickformat="~%", nticks=6, range=_span(low, high, 0.005))


def _span(low: float, high: float, least_room: float) -> list[float]:
    room = max(0.07 * (high - low), least_room)
    return [low - room, high + room]


def _log(low: float, high: float) -> Figure:
    steps = (1,) if high > 200 * low else (1, 2, 5)
    marks = [step * 10.0**power for power in range(-4, 14) for step in steps]
    ticks = {"tickvals": [m for m in marks if low / 3 < m < 3 * high]} if high > 5 * low else {}
    return {"type": "log", "range": _span(log10(low), log10(high), 0.05), **ticks}


def _traces(scene: Scene, axes: dict[str, str]) -> list[Figure]:
    solid = len(axes) == 3
    on_front = set(scene.front)
    groups = (
        ("Beaten", [m for m in scene.shown if m not in on_front], BEATEN, 6, "circle"),
        ("Front", scene.front, FRONT, 11, "circle"),
        (scene.pick_title, [scene.pick], PICKED, 17, "diamond"),
        ("Selected", [scene.selected], MARKED, 22, "circle-open"),
        ("Baselines", [each.model for each in scene.baselines], BASELINE, 11, "square"),
    )
    traces = []
    for name, members, colour, size, symbol in groups:
        models = [model for model in members if model]
        marker = {"color": colour, "size": size * (0.62 if solid else 1), "symbol": symbol}
        traces.append(
            {
                "type": "scatter3d" if solid else "scatter",
                "mode": "markers",
                "name": name,
                **{key: [_value(model, what) for model in models] for key, what in axes.items()},
                "customdata": [model.id for model in models],
                "hovertext": [scene.labels[model] for model in models],
                "hoverinfo": "text",
                "marker": marker | ({"line": {"width": 3}} if name == "Selected" else {}),
                "showlegend": bool(models),
            }
        )
    if not solid:  # in 3D, names are cut off and pile up
        traces[-1] |= named([each.title for each in scene.baselines])
    return traces


def front_in_3d(scene: Scene, height: int = 480) -> Figure:
    """Its traces: the beaten, the front, the pick, the selected, baselines, and the stems."""
    axes = scene.axes
    floor = min(model.objectives["error"] for model in scene.extent)
    stems: Figure = {"type": "scatter3d", "mode": "lines", "x": [], "y": [], "z": [], "meta": floor}
    for model in scene.front:  # lines down to the floor show where in depth a point is
        x, y, z = scene.place(model)
        stems["x"] += [x, x, None]
        stems["y"] += [y, y, None]
        stems["z"] += [z, floor, None]
    stems |= {"line": {"color": FRONT, "width": 2}, "hoverinfo": "skip", "showlegend": False}
    layout = {
        "scene": {
            **{f"{key}axis": objective_axis(name, scene.extent) for key, name in axes.items()},
            "camera": CAMERA,
            "aspectmode": "manual",
            "aspectratio": {"x": 1.25, "y": 1.25, "z": 0.95},
            "dragmode": "orbit",  # the turntable ignores the mouse for a while after each redraw
        },
        "height": height,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "itemsizing": "constant"},
        "uirevision": "kept",
    }
    return {"data": [*_traces(scene, axes), stems], "layout": layout}


def front_in_2d(scene: Scene, across: str) -> Figure:
    traces = _traces(scene, {"x": across, "y": "error"})
    return flat(traces, objective_axis(across, scene.extent), objective_axis("error", scene.extent))


def hypervolume(curve: Sequence[tuple[float, float]]) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [seconds for seconds, _ in curve],
        "y": [share for _, share in curve],
        "line": {"color": FRONT, "shape": "hv"},
        "marker": {"size": 4},
        "hovertemplate": "Hypervolume %{y:.1%} after %{x:.0f} s<extra></extra>",
    }
    covered = axis("Ground covered", tickformat="~%")
    return flat([trace], axis("Seconds", rangemode="tozero"), covered)
