"""The yardstick's results as Markdown tables. Figures are means over the seeds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from statistics import fmean, median

from paretoscope.benchmarks.yardstick import programme
from paretoscope.benchmarks.yardstick.cases import CASES
from paretoscope.benchmarks.yardstick.fronts import Found, front, volume
from paretoscope.benchmarks.yardstick.programme import (
    ABLATED,
    ABLATED_MINUTES,
    AUTO_MINUTES,
    EQUALS,
    RACED,
    RACES,
    SCRATCH,
    TARGETS,
    TODAY_MINUTES,
    Entry,
    Field,
    Seeds,
)
from paretoscope.benchmarks.yardstick.record import Record, Results

Curve = list[tuple[float, float]]
Row = Sequence[object]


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


def label(contestant: str, minutes: float) -> str:
    return f"{contestant.split(maxsplit=1)[0]}, {minutes:g} min"


def _final(case: str, found: list[Found]) -> float:
    return volume(CASES[case], front(found))


def _share(results: Results, case: str, field: Field) -> float | None:
    """Of the best opponent's time, until `auto` has its hypervolume."""
    curves = {each: curve(results, Entry(case, *each)) for each in field}
    if not all(curves.values()):
        return None
    ours = [curves.pop(each) for each in field if each[0] == SCRATCH]
    goal, minutes = max((points[-1][1], minutes) for (_, minutes), points in curves.items())
    return time_to(goal, ours) / (60 * minutes)


def _race(record: Record, seeds: Seeds, field: Field) -> Iterator[Row]:
    yield "Test hypervolume (by seed)", *RACED
    results = record.results(programme.races(field, seeds))
    for each in field:
        volumes = ([_final(c, f) for f in _seeds(results, Entry(c, *each))] for c in RACED)
        yield label(*each), *map(_by_seed, volumes)
    shares = [_share(results, case, field) for case in RACED]
    if known := [share for share in shares if share]:
        summary = f"median {_worded(median(known))}, worst {_worded(max(known))}"
        yield f"Share of the time that `auto` needs: {summary}", *map(_worded, shares)


def _worded(share: float | None) -> str:
    if share is None:
        return ""
    return "not reached" if share == inf else f"{share:.3f}"


def _listed(values: Iterable[float], form: str) -> str:
    return ", ".join(format(value, form) for value in values)


def _by_seed(values: Sequence[float]) -> str:
    return f"{fmean(values):.3f} ({_listed(values, '.3f')})" if values else ""


def _gaps(record: Record, seeds: Seeds) -> Iterator[Row]:
    yield "Validation less test hypervolume", *RACED
    results = record.results([*programme.parts(seeds)["scores"], *programme.races(EQUALS, seeds)])
    for minutes in (*AUTO_MINUTES, TODAY_MINUTES):
        cells = []
        for case in RACED:
            fronts = map(front, _seeds(results, Entry(case, SCRATCH, minutes)))
            gaps = [volume(CASES[case], f, on_test=False) - volume(CASES[case], f) for f in fronts]
            cells.append(f"{fmean(gaps):+.3f}" if gaps else "")
        yield label(SCRATCH, minutes), *cells


def _ablations(record: Record, seeds: Seeds) -> Iterator[Row]:
    yield "Change in test hypervolume, by seed", "Minutes", *ABLATED
    for name, minutes in ABLATED_MINUTES:
        cells = []
        for case in ABLATED:
            heats = programme.ablations(name, minutes, case, seeds)
            ends = {entry: _final(case, found) for entry, found in record.results(heats).items()}
            changes = (ends[without] - ends[whole] for whole, without in heats if whole in ends)
            cells.append(_listed(changes, "+.3f"))
        yield name, minutes, *cells


def _targets(record: Record, seeds: Seeds) -> Iterator[Row]:
    yield "Data", "Minutes", "Score", "Goal", "Validation", "Test (by seed)", "MFLOPs", "Parameters"
    results = record.results(programme.parts(seeds)["scores"])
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
                _by_seed([each.test[metric] for each in picks]),
                f"{fmean(each.flops for each in picks) / 1e6:,.1f}",
                f"{fmean(each.params for each in picks):,.0f}",
            )


def _rank(found: Found) -> tuple[float, int]:
    return found.error, found.flops


def _progress(record: Record, seeds: Seeds) -> Iterator[Row]:
    yield "Table", "Heats"
    for title, heats in programme.parts(seeds).items():
        counts = Counter(record.finished_on(heat) or "to run" for heat in heats)
        yield title, "; ".join(f"{where}: {count}" for where, count in counts.items())


def everything(record: Record, seeds: Seeds) -> str:
    races = [_race(record, seeds, field) for field in RACES.values()]
    others = [table(record, seeds) for table in (_gaps, _ablations, _targets, _progress)]
    lines = []
    for header, *rows in (*races, *others):
        for row in (header, ["---"] * len(header), *rows):
            lines.append(f"| {' | '.join(map(str, row))} |")
        lines.append("")
    return "\n".join(lines)
