"""`auto` with one idea taken out: a copy of the package, with lines added to the end of a module.

So the product needs no switches that only a benchmark would use.
"""

import compileall
import shutil
from pathlib import Path

import paretoscope

_BY_LOT = """
def _by_lot(self, attempts):
    lots = np.random.default_rng(len(self.tried)).uniform(0.05, 0.2, len(attempts))
    return np.log(lots), np.full(len(attempts), SPREAD)
Surrogate.foretell = _by_lot
"""

ABLATIONS = {
    "without the ladder": {
        "spaces/compact.py": "CompactSpace.rungs = Grid.rungs",
        "spaces/unet.py": "UNetSpace.rungs = Grid.rungs",
    },
    "without the surrogate": {"strategies/surrogate.py": _BY_LOT},
    "without inheritance": {"spaces/design.py": "KEPT = 0"},
    "without children": {"strategies/guided.py": "CHILDREN = 0"},
    "without the finale": {"strategies/pacing.py": "FINALE = 0"},
}
"""By name: modules of the engine, and their lines. In place of the ladder of good designs, all
genes rise together from their first value to their last."""


def ablated(name: str, folder: Path) -> Path:
    """Make the copy in the folder, and give that back, to go on Python's path."""
    source, copy = Path(paretoscope.__file__).parent, folder / "paretoscope"
    for package in ("app", "db", "engine"):
        shutil.copytree(source / package, copy / package)
    for module in source.glob("*.py"):
        shutil.copy(module, copy)
    for changed, lines in ABLATIONS[name].items():
        with (copy / "engine" / changed).open("a", encoding="utf-8") as file:
            file.write(f"{lines}\n")
    compileall.compile_dir(copy, quiet=1)  # off the clock
    return folder
