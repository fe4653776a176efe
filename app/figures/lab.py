"""The algorithm lab's charts. A contender has one colour in all of them."""

from paretoscope.app.figures.style import BEATEN, Figure, axis, flat, series_style
from paretoscope.engine.lab.contest import Contest, Standing


def _marker(contest: Contest, standing: Standing, size: float) -> Figure:
    colour, _, symbol = series_style(contest.standings.index(standing))
    return {"color": colour, "symbol": symbol, "size": size}


def _cloud(name: str, points: list[list[float]], marker: Figure) -> Figure:
    return {
        "type": "scatter3d",
        "mode": "markers",
        "name": name,
        **dict(zip("xyz", map(list, zip(*points, strict=True)), strict=True)),
        "marker": marker,
        "hovertemplate": "%{x:.3f}, %{y:.3f}, %{z:.3f}",
    }


def over_the_front(contest: Contest, standing: Standing) -> Figure:
    """What the contender's typical run found."""
    front = _cloud("True front", contest.front, {"color": BEATEN, "size": 1.3})
    filled = _marker(contest, standing, 4.5) | {"symbol": "circle"}  # 3D has few symbols
    found = _cloud(standing.title, standing.typical.points, filled)
    layout = {
        "scene": {
            **{f"{key}axis": axis(f"Objective {i}", nticks=5) for i, key in enumerate("xyz", 1)},
            "camera": {"eye": {"x": 1.6, "y": 1.3, "z": 0.9}, "center": {"z": -0.2}},
            "aspectmode": "cube",
        },
        "height": 480,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "itemsizing": "constant"},
        "uirevision": "kept",
    }
    return {"data": [front | {"hovertemplate": "", "hoverinfo": "skip"}, found], "layout": layout}


def over_seeds(contest: Contest, measure: str) -> Figure:
    """A row a contender and a marker a seed, for `igd` or `hypervolume`."""
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [getattr(outcome, measure) for outcome in standing.outcomes],
            "y": [standing.title] * len(standing.outcomes),
            "text": [f"seed {outcome.seed}" for outcome in standing.outcomes],
            "marker": _marker(contest, standing, 9),
            "line": {"width": 1},
            "hovertemplate": "%{x:.3f}, %{text}<extra></extra>",
        }
        for standing in contest.standings
    ]
    if measure == "igd":
        x = axis("Distance from the true front (IGD)", type="log", dtick="D2", tickformat="~g")
    else:
        x = axis("Ground covered (hypervolume)", tickformat="~%", range=[-0.03, 1.03])
    return flat(traces, x, {"type": "category", "autorange": "reversed"}, 240)


def theta_by_generation(contest: Contest) -> Figure:
    """In each MOEA/D contender's typical run."""
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": standing.title,
            "x0": 1,
            "y": standing.typical.thetas,
            "marker": _marker(contest, standing, 7) | {"maxdisplayed": 8},
            "hovertemplate": "%{y:.3g} in generation %{x}",
        }
        for standing in contest.standings
        if standing.typical.thetas
    ]
    theta = axis("Penalty θ", type="log", dtick="D2", tickformat="~g")
    figure = flat(traces, axis("Generation"), theta)
    figure["layout"]["showlegend"] = True
    return figure
