"""The races as curves of test hypervolume against time: means over the seeds."""

from itertools import chain
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from paretoscope.benchmarks.yardstick.programme import (
    RACED,
    RACES,
    SCRATCH,
    Entry,
    Field,
    Seeds,
    races,
)
from paretoscope.benchmarks.yardstick.record import Record, Results
from paretoscope.benchmarks.yardstick.tables import curve, label

COLOURS = {each: f"C{place}" for place, each in enumerate(dict.fromkeys(chain(*RACES.values())))}


def _draw_case(axes: Axes, results: Results, case: str, field: Field) -> dict[str, Line2D]:
    drawn, best = {}, 0.0
    for each in field:
        if points := curve(results, Entry(case, *each)):
            times, volumes = zip(*points, strict=True)
            width = 2.2 if each[0] == SCRATCH else 1.1
            (line,) = axes.step(times, volumes, where="post", color=COLOURS[each], linewidth=width)
            drawn[label(*each)], best = line, max(best, volumes[-1])
    axes.set(xscale="log", xlim=(5, None), xlabel="Seconds")
    axes.set(ylabel="Test hypervolume", ylim=(0.5 * best, None))
    return drawn


def draw_curves(record: Record, seeds: Seeds, file: Path) -> None:
    figure = Figure(figsize=(12, 7), layout="constrained")
    parts = figure.subfigures(len(RACES), squeeze=False).flat
    for part, (title, field) in zip(parts, RACES.items(), strict=True):
        results = record.results(races(field, seeds))
        drawn: dict[str, Line2D] = {}
        for axes, case in zip(part.subplots(1, len(RACED)), RACED, strict=True):
            axes.set_title(f"{case}: {title}")
            drawn |= _draw_case(axes, results, case, field)
        part.legend(drawn.values(), drawn, loc="outside lower center", ncols=7, frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, metadata={"Date": None})
