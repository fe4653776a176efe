"""Clocks, commands, and the searches that the timings share."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from time import perf_counter

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.results.reading import RunView, read_run
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

PYTHON = (sys.executable, "-P")
COMMAND = (*PYTHON, "-m", "paretoscope")
SEARCH = Settings(minutes=0.4, pretrained="none")

Row = Sequence[str]


def timed(action: Callable[[], object], repeats: int = 3) -> float:
    """The median seconds."""
    times = []
    for _ in range(repeats):
        began = perf_counter()
        action()
        times.append(perf_counter() - began)
    return median(times)


def process(*arguments: object) -> None:
    subprocess.run(list(map(str, arguments)), check=True, capture_output=True)


command = partial(process, *COMMAND)


def against(what: str, seconds: float, reference: str, theirs: float, target: float) -> Row:
    verdict = f"{target:g}" + (", **missed**" if seconds > target * theirs else "")
    return what, f"{seconds:.2f}", reference, f"{theirs:.2f}", f"{seconds / theirs:.3g}", verdict


@dataclass
class Bench:
    public: Path
    scratch: Path
    _searches: dict[str, tuple[str, int]] = field(default_factory=dict)

    @cached_property
    def torch_import(self) -> float:
        return timed(partial(process, *PYTHON, "-c", "import torch"), 5)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def new_home(self) -> None:
        os.environ["PARETOSCOPE_HOME"] = str(self.folder())

    def searched(self, source: str) -> RunView:
        """A short search on a public set, in a home of its own. It moves there."""
        if source not in self._searches:
            self.new_home()
            runs.wait(run_id := runs.start(import_data(self.data(source)).info, SEARCH))
            self._searches[source] = os.environ["PARETOSCOPE_HOME"], run_id
        os.environ["PARETOSCOPE_HOME"], run_id = self._searches[source]
        return read_run(run_id)

    def data(self, source: str) -> str:
        return str(self.public / source)
