"""`auto` against what people write today, against other strategies, and against published scores.

    python -m paretoscope.benchmarks.yardstick PUBLIC RESULTS [--seeds 0,1,2] [--only PATTERN ...]

PUBLIC is the folder of public data sets. Each search leaves a file in RESULTS and is not run
again, so the command goes on where it stopped, on x86 Linux. A pattern such as 'blood auto*'
picks searches by their name: data set, contestant, minutes and seed. With --report, nothing is run.
"""

import argparse
from fnmatch import fnmatch
from itertools import chain, product
from pathlib import Path

from paretoscope.benchmarks.yardstick import programme, tables
from paretoscope.benchmarks.yardstick.record import Record, this_processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument("--report", action="store_true")
    given = parser.parse_args()
    seeds = [int(seed) for seed in given.seeds.split(",")]
    record = Record(given.results)
    if given.report:
        from paretoscope.benchmarks.yardstick.drawing import draw_curves

        draw_curves(record, seeds, given.results / "hypervolume.svg")
    else:
        from paretoscope.benchmarks.yardstick.contestants import run
        from paretoscope.benchmarks.yardstick.racing import CORES

        processor = this_processor(CORES)
        for pattern, heat in product(given.only, chain(*programme.parts(seeds).values())):
            for entry in record.left(processor, heat):
                if fnmatch(str(entry), pattern):
                    print(entry, flush=True)
                    record.keep(processor, entry, run(entry, given.public))
    print(tables.everything(record, seeds))


if __name__ == "__main__":
    main()
