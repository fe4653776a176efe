"""Whole searches through the command line: front, test score, time and memory.

    python benchmarks/search.py DATA [--minutes 2] [--seeds 0,1,2] [--methods auto,random]
    python benchmarks/search.py CHASE_DB1 --minutes 3 --chase

Without --minutes, a published method has its quick budget.
With --chase, DATA is the folder of CHASE_DB1: the first 20 images are searched on and the last
8 are the test set, with the first observer's masks.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import psutil

from paretoscope.benchmarks import public_data

COMMAND = (sys.executable, "-P", "-m", "paretoscope")


def memory(root: psutil.Process) -> int:
    """Resident bytes of a process and all below it. Shared pages count once for each."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total


def search(*arguments: str) -> tuple[dict[str, Any], float, int]:
    """The run, its wall-clock seconds, and its peak memory."""
    began, peak = perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*COMMAND, "search", *arguments, "--json"], stdout=output)
        while process.poll() is None:
            peak = max(peak, memory(process))
            sleep(0.25)
        output.seek(0)
        return json.load(output), perf_counter() - began, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--minutes")
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--methods", default="auto")
    parser.add_argument("--chase", action="store_true")
    given = parser.parse_args()
    print("method seed seconds GB models front validation test MFLOPs parameters")
    for seed in given.seeds.split(","):
        for method in given.methods.split(","):
            with tempfile.TemporaryDirectory() as scratch:  # so that the import is timed too
                os.environ["PARETOSCOPE_HOME"] = str(Path(scratch, "home"))
                data = given.data
                if given.chase:
                    data = public_data.chase(Path(data), Path(scratch, "chase"))
                budget = ("--minutes", given.minutes) if given.minutes else ()
                options = (*budget, "--seed", seed, "--method", method)
                run, seconds, peak = search(data, *options)
                best, metric = run["front"][0], run["metric"]
                test = subprocess.check_output([*COMMAND, "evaluate", str(best["model"]), "--json"])
            print(
                f"{method} {seed} {seconds:.1f} {peak / 1e9:.2f} {run['evaluated']} "
                f"{len(run['front'])} {best['validation'][metric]:.4f} "
                f"{json.loads(test)['metrics'][metric]:.4f} {best['flops'] / 1e6:.2f} "
                f"{best['params']}",
                flush=True,
            )


if __name__ == "__main__":
    main()
