"""Several runs' fronts, and the ground that they covered over time."""

from collections.abc import Sequence

from paretoscope.app.figures.front import hover_label, objective_axis
from paretoscope.app.figures.lines import line, with_legend
from paretoscope.app.figures.style import Figure, axis, named
from paretoscope.engine.results.comparing import Entry

HEIGHT = 400


def fronts(entries: Sequence[Entry], cost: str) -> Figure:
    traces = []
    for place, entry in enumerate(entries):
        models = entry.front[::-1]
        trace = line(
            place,
            entry.label,
            ((model.objectives[cost], model.objectives["error"]) for model in models),
            shape="hv",
            hovertext=[hover_label(model) for model in models],
            hoverinfo="text",
        )
        trace["marker"]["size"] = 10
        if titles := {each.model.id: each.title for each in entry.run.given_networks}:
            trace |= named([titles[model.id] for model in models])
        traces.append(trace)
    frame = [model for entry in entries for model in entry.front]
    return with_legend(traces, objective_axis(cost, frame), objective_axis("error", frame), HEIGHT)


def covered(entries: Sequence[Entry]) -> Figure:
    """Each line goes on to its run's end."""
    traces = [
        line(
            place,
            entry.label,
            [*entry.covered, (entry.run.row.elapsed, entry.covered[-1][1])],
            shape="hv",
        )
        for place, entry in enumerate(entries)
    ]
    share = axis("Ground covered (hypervolume)", tickformat="~%", rangemode="tozero")
    return with_legend(traces, axis("Seconds", rangemode="tozero"), share, HEIGHT)
