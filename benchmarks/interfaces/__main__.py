"""Each feature's time through each interface, and each target against its reference.

    python -m paretoscope.benchmarks.interfaces PUBLIC [--only PART ...]

PUBLIC is the folder of public data sets. It prints Markdown tables, and takes about twelve minutes.
"""

import argparse
import os
import tempfile
from pathlib import Path

from paretoscope.benchmarks.interfaces import features, targets
from paretoscope.benchmarks.interfaces.timing import Bench


def main() -> None:
    parts = {**targets.PARTS, "features": features.table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    os.environ["HF_HUB_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.public.resolve(), Path(scratch))
        print(
            "| What | Seconds | Reference | Its seconds | Ratio | Target |\n" + "| --- " * 6 + "|"
        )
        for name in given.only:
            for row in parts[name](bench):
                print(f"| {' | '.join(row)} |" if row else "", flush=True)


if __name__ == "__main__":
    main()
