"""`auto` against what people write today, against other strategies, and against published scores.

    python -m paretoscope.benchmarks.yardstick PUBLIC RESULTS [--seeds 0,1,2] [--only PATTERN ...]

PUBLIC is the folder of public data sets. Each search leaves a file in RESULTS and is not run
again, so the command goes on where it stopped. A pattern such as 'blood auto*' picks searches by
their name: data set, contestant, minutes and seed. With --report, nothing is run.
"""

import argparse
import json
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from paretoscope.benchmarks.yardstick import programme, tables
from paretoscope.benchmarks.yardstick.fronts import Found
from paretoscope.benchmarks.yardstick.programme import Entry


def _stored(folder: Path, entries: list[Entry]) -> Iterator[tuple[Entry, list[Found]]]:
    for entry in entries:
        if (file := folder / f"{entry}.json").exists():
            yield entry, [Found(**each) for each in json.loads(file.read_bytes())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument("--report", action="store_true")
    given = parser.parse_args()
    entries = [each for seed in given.seeds.split(",") for each in programme.entries(int(seed))]
    given.results.mkdir(parents=True, exist_ok=True)
    for pattern in () if given.report else given.only:
        from paretoscope.benchmarks.yardstick.contestants import run

        for entry in entries:
            file = given.results / f"{entry}.json"
            if fnmatch(str(entry), pattern) and not file.exists():
                print(entry, flush=True)
                file.write_text(json.dumps([each._asdict() for each in run(entry, given.public)]))
    results = dict(_stored(given.results, entries))
    print(tables.everything(results))
    if given.report:
        tables.draw_curves(results, given.results / "hypervolume.svg")


if __name__ == "__main__":
    main()
