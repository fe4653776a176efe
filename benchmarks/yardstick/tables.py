"""The yardstick's results as Markdown tables and as curves. Figures are means over the seeds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from pathlib import Path
from statistics import fmean, median

from paretoscope.benchmarks.yardstick.cases import CASES
from paretoscope.benchmarks.yardstick.fronts import Found, front, volume
from paretoscope.benchmarks.yardstick.programme import (
    ABLATED,
    AUTO_MINUTES,
    EQUAL_MINUTES,
    EQUAL_TERMS,
    RACED,
    SCRATCH,
    TARGETS,
    TODAY_MINUTES,
    Entry,
    ablations,
)

Results = Mapping[Entry, list[Found]]
Curve = list[tuple[float, float]]
Row = Sequence[object]

OPPONENTS = (("today", TODAY_MINUTES), *((name, EQUAL_MINUTES) for name in EQUAL_TERMS))
CONTESTANTS = (*OPPONENTS, *((SCRATCH, minutes) for minutes in AUTO_MINUTES))


def _seeds(results: Results, entry: Entry) -> list[list[Found]]:
    return [found for each, found in results.items() if each[:3] == entry[:3]]


def curve(results: Results, entry: Entry) -> Curve:
    """The test hypervolume after each arrival. Empty if the search was not run."""
    case, runs = CASES[entry.case], _seeds(results, entry)
    times = sorted(each.seconds for found in runs for each in found)
    return [(now, fmean(volume(case, front(found, now)) for found in runs)) for now in times]


def time_to(goal: float, curves: Iterable[Curve]) -> float:
    """In the first of the curves that ends at the goal or above: from when it stays there."""
    for points in curves:
        if points and points[-1][1] >= goal:
            below = [place for place, (_, value) in enumerate(points) if value < goal]
            return points[max(below, default=-1) + 1][0]
    return inf


def _label(contestant: str, minutes: float) -> str:
    return f"{contestant.split(maxsplit=1)[0]}, {minutes:g} min"


def _volumes(results: Results) -> Iterator[Row]:
    yield "Test hypervolume (seeds)", *RACED
    for contestant, minutes in CONTESTANTS:
        entries = [Entry(case, contestant, minutes) for case in RACED]
        cells = ((curve(results, each), len(_seeds(results, each))) for each in entries)
        yield _label(contestant, minutes), *(f"{c[-1][1]:.3f} ({n})" if c else "" for c, n in cells)


def _ratios(results: Results) -> Iterator[Row]:
    yield "Share of the time that `auto` needs", *RACED, "median", "worst"
    for title, group in (("today", OPPONENTS[:1]), ("the best on equal terms", OPPONENTS[1:])):
        ratios = {}
        for case in RACED:
            theirs = [c[-1][1] for each in group if (c := curve(results, Entry(case, *each)))]
            ours = [curve(results, Entry(case, SCRATCH, minutes)) for minutes in AUTO_MINUTES]
            if theirs and any(ours):
                ratios[case] = time_to(max(theirs), ours) / (60 * group[0][1])
        if ratios:
            cells = (*map(ratios.get, RACED), median(ratios.values()), max(ratios.values()))
            words: dict[float | None, str] = {None: "", inf: "not reached"}
            yield f"to match {title}", *(words.get(x, f"{x or 0:.3f}") for x in cells)


def _gaps(results: Results) -> Iterator[Row]:
    yield "Validation less test hypervolume", *RACED
    for minutes in (*AUTO_MINUTES, TODAY_MINUTES):
        cells = []
        for case in RACED:
            fronts = map(front, _seeds(results, Entry(case, SCRATCH, minutes)))
            gaps = [volume(CASES[case], f, on_test=False) - volume(CASES[case], f) for f in fronts]
            cells.append(f"{fmean(gaps):+.3f}" if gaps else "")
        yield _label(SCRATCH, minutes), *cells


def _ablations(results: Results) -> Iterator[Row]:
    yield "Test hypervolume by seed", "Minutes", *ABLATED
    for name, minutes in ablations():
        cells = []
        for case in ABLATED:
            runs = _seeds(results, Entry(case, name, minutes))
            cells.append(", ".join(f"{volume(CASES[case], front(found)):.3f}" for found in runs))
        yield name, minutes, *cells


def _targets(results: Results) -> Iterator[Row]:
    yield "Data", "Minutes", "Score", "Goal", "Validation", "Test", "MFLOPs", "Parameters", "Seeds"
    for entry, metric, goal, flops, params in TARGETS:
        picks = [
            min((f for f in front(found) if f.flops <= flops and f.params <= params), key=_rank)
            for found in _seeds(results, entry)
        ]
        rivals = _seeds(results, entry._replace(contestant="fine-tuned"))
        score = goal or (rivals and fmean(found[0].test[metric] for found in rivals))
        if picks:
            yield (
                entry.case,
                entry.minutes,
                metric + (f" within {flops / 1e6:g} MFLOPs" if flops < inf else ""),
                f"{score:.3f}" if score else "",
                f"{fmean(1 - each.error for each in picks):.3f}",
                f"{fmean(each.test[metric] for each in picks):.3f}",
                f"{fmean(each.flops for each in picks) / 1e6:,.1f}",
                f"{fmean(each.params for each in picks):,.0f}",
                len(picks),
            )


def _rank(found: Found) -> tuple[float, int]:
    return found.error, found.flops


def everything(results: Results) -> str:
    lines = []
    for table in (_volumes, _ratios, _gaps, _ablations, _targets):
        header, *rows = table(results)
        for row in (header, ["---"] * len(header), *rows):
            lines.append(f"| {' | '.join(map(str, row))} |")
        lines.append("")
    return "\n".join(lines)


def draw_curves(results: Results, file: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 7), layout="constrained")
    drawn = {}
    for axes, case in zip(figure.subplots(2, 2).flat, RACED, strict=True):
        ends = []
        for place, (contestant, minutes) in enumerate(CONTESTANTS):
            if points := curve(results, Entry(case, contestant, minutes)):
                style = {"color": f"C{place}", "linewidth": 2.2 if contestant == SCRATCH else 1.1}
                label = _label(contestant, minutes)
                (drawn[label],) = axes.step(*zip(*points, strict=True), where="post", **style)
                ends.append(points[-1][1])
        axes.set(title=case, xscale="log", xlim=(5, None), xlabel="Seconds from the start")
        axes.set(ylabel="Test hypervolume", ylim=(0.5 * max(ends, default=0), None))
    figure.legend(drawn.values(), drawn, loc="outside lower center", ncols=4, frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, metadata={"Date": None})
