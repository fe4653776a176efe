"""A model: a trial that does the user's task, with all that is needed to use it."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoscope.db.tables import Dossier, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.splitting.folds import EVERY_IMAGE
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import FIGURES, METRICS, OBJECTIVES, in_words
from paretoscope.engine.search.settings import Settings

DROPPED = "has no weights. They are dropped when an earlier model is as good in every way."


@dataclass(frozen=True, eq=False)
class Model:
    """Its fields are those of `Trial`, with its run's data set and settings.

    Copies of one model are equal, though one may carry more figures.
    """

    id: int
    run_id: int
    number: int
    generation: int
    finished: float
    design: dict[str, Any]
    summary: str
    recipe: dict[str, Any]
    flops: int
    params: int
    steps: int
    seconds: float
    scoring: float
    metrics: dict[str, float]
    objectives: dict[str, float]
    info: DataInfo
    settings: Settings
    name: str = ""
    kept: bool = False
    thresholded: bool = False

    @classmethod
    def of(cls, trial: Trial, info: DataInfo, settings: Settings) -> "Model":
        stored = vars(trial)  # several times quicker than the table's attributes
        return cls(**{name: stored[name] for name in _STORED}, info=info, settings=settings)

    def settled_by(self, dossier: Dossier) -> "Model":
        thresholded = bool(dossier.threshold)
        return replace(self, name=dossier.name, kept=dossier.kept, thresholded=thresholded)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<{self.title}: {self.score}, {self.costs}>"

    @property
    def title(self) -> str:
        """It holds the user's text."""
        remarks = ", ".join(filter(None, (self.name, "final fit" * self.final)))
        return f"Model {self.id}" + (f" ({remarks})" if remarks else "")

    @property
    def cross_validated(self) -> bool:
        """Then it learnt from the validation images too, and its scores are its folds'."""
        return self.recipe.get("fold") is not None

    @property
    def final(self) -> bool:
        return self.recipe.get("fold") == EVERY_IMAGE

    @property
    def basis(self) -> str:
        """Which images its scores come from."""
        return "cross-validation" if self.settings.folds else "validation"

    @property
    def score(self) -> str:
        """Such as `95.2% accuracy`."""
        return f"{1 - self.objectives['error']:.1%} {METRICS[str(self.settings.metric)]}"

    @property
    def cost(self) -> float:
        """The first that its run searched for."""
        costs = (name for name in self.settings.objectives if OBJECTIVES[name].is_cost)
        return self.objectives[next(costs, "flops")]

    @property
    def costs(self) -> str:
        *first, last = (self.figure(name) for name in self.objectives if FIGURES[name].is_cost)
        return f"{', '.join(first)} and {last}" if first else last

    def figure(self, name: str, brief: bool = False) -> str:
        """One of its objectives in words. Missed cases mean nothing without the false alarms."""
        words = in_words(name, self.objectives[name], brief)
        if name == "missed" and "false_alarms" in self.metrics:
            return f"{words} ({self.metrics['false_alarms']:.1%} false alarms)"
        return words

    @property
    def usable(self) -> bool:
        """Whether it still has its weights, as any model that was ever on a front does."""
        return storage.weights_file(self.run_id, self.number).exists()

    def weights(self, fold: int | None = None) -> bytes:
        """Its own, or those of its cross-validation's network that never saw this fold."""
        if fold is None and not self.usable:
            raise UserError(f"Model {self.id} {DROPPED}")
        return self._read(storage.weights_file(self.run_id, self.number if fold is None else fold))

    def folds(self) -> NDArray[np.int8]:
        return np.frombuffer(self._read(storage.folds_file(self.run_id)), np.int8)

    def _read(self, file: Path) -> bytes:
        try:
            return file.read_bytes()
        except OSError as error:
            raise UserError(
                f"Cannot read {file}, which model {self.id} needs: {error.strerror}."
            ) from error

    def document(self) -> dict[str, Any]:
        return {
            "model": self.id,
            "run": self.run_id,
            "generation": self.generation,
            "design": self.design,
            "summary": self.summary,
            "objectives": {name: self.objectives[name] for name in self.settings.objectives},
            "flops": self.flops,
            "params": self.params,
            "validation": self.metrics,
            "steps": self.steps,
            "name": self.name,
            "kept": self.kept,
            "cross_validated": self.cross_validated,
            "final_fit": self.final,
        }


_STORED = [field.name for field in fields(Model) if field.name in Trial.model_fields]
