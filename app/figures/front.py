"""The front among the models that it beats, in three dimensions and in two."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from paretoscope.engine.results.reading import Beside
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

    @property
    def extent(self) -> list[Model]:
        return [*self.frame, *(each.model for each in self.baselines)]


def _value(model: Model, name: str) -> float:
    return model.generation if name == "generation" else model.objectives[name]


def hover_label(model: Model) -> str:
    others = (f"{FIGURES[name].title}: {model.figure(name)}" for name in model.objectives)
    return "<br>".join((f"<b>{as_text(model.title)}</b>, {model.score}", *others, model.summary))


def objective_axis(name: str, models: Sequence[Model]) -> Figure:
    if name == "generation":
        return axis("Generation", tickformat="d", dtick=1 + max(m.generation for m in models) // 8)
    objective, values = OBJECTIVES[name], [_value(model, name) for model in models]
    low, high = min(values), max(values)
    if objective.is_cost:
        title = f"{objective.title} ({objective.unit})"
        return axis(
            title, type="log", tickformat="~s" if name != "latency" else "~g", **_ticks(low, high)
        )
    if low > 0 and high > 5 * low:  # a few poor models would press the good ones flat
        return axis(objective.title, type="log", tickformat="~%", **_ticks(low, high))
    return axis(objective.title, tickformat="~%", nticks=6)


def _ticks(low: float, high: float) -> Figure:
    steps = (1,) if high > 200 * low else (1, 2, 5)
    marks = [step * 10.0**power for power in range(-4, 14) for step in steps]
    return {"tickvals": marks} if high > 5 * low else {}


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
                "hovertext": [hover_label(model) for model in models],
                "hoverinfo": "text",
                "marker": marker | ({"line": {"width": 3}} if name == "Selected" else {}),
                "showlegend": bool(models),
            }
        )
    if not solid:  # in 3D, names are cut off and pile up
        traces[-1] |= named([each.title for each in scene.baselines])
    return traces


def front_in_3d(scene: Scene, height: int = 480) -> Figure:
    """Error is upwards. With two objectives, the third axis is the generation."""
    error, across, deep = (*scene.objectives, "generation")[:3]
    axes = {"x": across, "y": deep, "z": error}
    floor = min(_value(model, error) for model in scene.extent)
    stems: Figure = {"type": "scatter3d", "mode": "lines", "x": [], "y": [], "z": []}
    for model in scene.front:  # lines down to the floor show where in depth a point is
        x, y, z = (_value(model, name) for name in axes.values())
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
        "hovertemplate": "%{y:.1%} after %{x:.0f} s<extra></extra>",
    }
    covered = axis("Ground covered (hypervolume)", tickformat="~%")
    return flat([trace], axis("Seconds", rangemode="tozero"), covered)
