"""The yardstick's raw results: a folder for each kind of processor, and a file for each search."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from paretoscope.benchmarks.yardstick.fronts import Found
from paretoscope.benchmarks.yardstick.programme import Entry, Heat

Results = dict[Entry, list[Found]]


def this_processor(cores: int) -> str:
    """Virtual machines give one name to several generations, so the name alone will not do."""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    kind = f"family {facts['cpu family']}, model {facts['model']}"
    return f"{facts['model name']}, {kind}, {cores} cores"


class Record:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, processor: str, entry: Entry) -> Path:
        return self.folder / processor / f"{entry}.json"

    def keep(self, processor: str, entry: Entry, found: list[Found]) -> None:
        file = self._file(processor, entry)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([each._asdict() for each in found]))

    def _lacking(self, processor: str, heat: Heat) -> list[Entry]:
        return [entry for entry in heat if not self._file(processor, entry).exists()]

    def finished_on(self, heat: Heat) -> str | None:
        processors = sorted(folder.name for folder in self.folder.glob("*/"))
        return next((each for each in processors if not self._lacking(each, heat)), None)

    def left(self, processor: str, heat: Heat) -> list[Entry]:
        """What this processor would have to run. A heat that another has only begun starts anew."""
        return [] if self.finished_on(heat) else self._lacking(processor, heat)

    def results(self, heats: Iterable[Heat]) -> Results:
        """Of those that are finished."""
        return {
            entry: [Found(**each) for each in json.loads(self._file(processor, entry).read_bytes())]
            for heat in heats
            if (processor := self.finished_on(heat))
            for entry in heat
        }
