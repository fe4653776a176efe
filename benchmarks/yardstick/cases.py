"""The data sets of the yardstick, and the box in which each one's fronts are measured."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from paretoscope.benchmarks import public_data


@dataclass(frozen=True)
class Case:
    source: str
    """In the folder of public data."""
    metric: str
    errors: tuple[float, float]
    flops: tuple[float, float]
    columns: tuple[str, str] | None = None
    """Of the label and of the group."""
    layout: Callable[[Path, Path], str] | None = None

    def data(self, public: Path, scratch: Path) -> str:
        source = public / self.source
        return self.layout(source, scratch / self.source) if self.layout else str(source)


CASES = {
    "blood": Case("blood.npz", "accuracy", (0, 0.2), (1e4, 1e8)),
    "derma": Case("derma.npz", "accuracy", (0.15, 0.35), (1e4, 1e8)),
    "pneumonia": Case("pneumoniamnist.npz", "accuracy", (0, 0.3), (1e4, 1e8)),
    "steel": Case("steel", "iou", (0.2, 0.7), (1e7, 1e11), layout=public_data.steel_phases),
    "chase": Case("chase_db1", "f1", (0.15, 0.4), (1e7, 1e11), layout=public_data.chase),
    "breast": Case("breastmnist.npz", "accuracy", (0, 0.3), (1e4, 1e8)),
    "photos": Case("blood_photos", "accuracy", (0, 0.4), (1e5, 1e10)),
    "skin": Case("skin", "accuracy", (0.1, 0.7), (1e5, 1e10), ("dx", "lesion_id")),
}
