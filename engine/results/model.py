"""A model: a trial that does the user's task, with all that is needed to use it."""

from dataclasses import dataclass, fields
from typing import Any

from paretoscope.db.tables import Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.search.settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    """Its fields are those of `Trial`, with its run's data set and settings."""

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

    @classmethod
    def of(cls, trial: Trial, info: DataInfo, settings: Settings) -> "Model":
        return cls(**{name: getattr(trial, name) for name in _STORED}, info=info, settings=settings)

    @property
    def score(self) -> str:
        """Such as `95.2% accuracy`, on validation images."""
        return f"{1 - self.objectives['error']:.1%} {METRICS[str(self.settings.metric)]}"

    def weights(self) -> bytes:
        file = storage.weights_file(self.run_id, self.number)
        try:
            return file.read_bytes()
        except OSError as error:
            raise UserError(
                f"Cannot read the weights of model {self.id} from {file}: {error.strerror}."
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
        }


_STORED = [field.name for field in fields(Model) if field.name in Trial.model_fields]
