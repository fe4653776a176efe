"""The short searches of `paretoscope demo`. They need no network, and are ordinary runs."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from paretoscope.engine.data import catalog
from paretoscope.engine.data.builtin import medmnist
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.results.reading import RunView, read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

MEDMNIST = ("bloodmnist", "dermamnist", "pneumoniamnist", "retinamnist", "breastmnist")
"""Those that are small enough to import at once, the best to look at first."""
MINUTES = 1.0


class Show(NamedTuple):
    source: str
    settings: Settings

    def stored(self) -> RunView | None:
        """Its run from an earlier start, unless that came to nothing."""
        for run in read_runs():
            named = self.source in run.info.sources or run.info.name == Path(self.source).stem
            # It may have been given more time since.
            wanted = self.settings.model_copy(update={"minutes": run.settings.minutes})
            long_enough = (run.settings.minutes or 0) >= MINUTES
            alike = named and long_enough and run.settings == wanted.suited_to(run.info)
            if alike and (run.models or run.row.status not in ("failed", "stopped")):
                return run
        return None

    def begin(self) -> int:
        """Start or carry on with its run, as need be."""
        with FileLock(home("locks") / "demo"):
            if not (run := self.stored()):
                from paretoscope.engine.data.importing import import_data

                return runs.start(import_data(self.source).info, self.settings)
            if run.row.status == "interrupted":
                runs.resume(run.id)
            return run.id


def shows(images: str) -> list[Show]:
    """Our own method on classes and on masks, and a published one to compare it with."""
    own = Settings(minutes=MINUTES, pretrained="none")
    published = Settings(minutes=MINUTES, method="channel-groups")
    return [Show(images, own), Show("synthetic-grains", own), Show(images, published)]


def images_at_hand(folder: Path | None = None) -> str:
    """A MedMNIST set that is in the folder, stored or downloaded; else the synthetic cells."""
    stored = {info.name for info in catalog.imported() if "MedMNIST" in info.credit}
    for name in MEDMNIST:
        file = medmnist.at_hand(name, *filter(None, [folder]))
        if file and folder in (None, file.parent):
            return str(file)
        if name in stored and not folder:
            return name
    if folder:
        files = ", ".join(f"{name}.npz" for name in MEDMNIST)
        raise UserError(f"{folder} holds none of these official MedMNIST files: {files}.")
    return "synthetic-cells"


def prepare(folder: Path | None = None) -> int:
    """Gives the run to show first. Another process sees to the others, so that nobody waits."""
    images = images_at_hand(folder)
    first, *others = shows(images)
    run_id = first.begin()
    if not all((run := show.stored()) and run.row.status != "interrupted" for show in others):
        subprocess.Popen([sys.executable, "-P", "-m", __name__, images], stdin=subprocess.DEVNULL)
    return run_id


def _begin_the_others(images: str) -> None:
    first, *others = shows(images)
    # The first front is what the audience waits for, so it has the cores to itself until then.
    while (run := first.stored()) and run.active and not run.models:
        time.sleep(1)
    for show in others:
        show.begin()


if __name__ == "__main__":
    _begin_the_others(sys.argv[1])
