"""Runs and models as pages and commands see them. Quick to import: no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from paretoscope.db import queries
from paretoscope.db.tables import Generation, Run, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.fronts import front_of
from paretoscope.engine.results.model import Model
from paretoscope.engine.search import records
from paretoscope.engine.search.settings import Settings


@dataclass(frozen=True)
class RunView:
    """A run at one moment. Its trials are read when first needed."""

    row: Run
    info: DataInfo
    settings: Settings

    @classmethod
    def of(cls, row: Run) -> "RunView":
        return cls(row, DataInfo.model_validate(row.data), Settings.model_validate(row.settings))

    @property
    def id(self) -> int:
        return self.row.id

    @property
    def active(self) -> bool:
        return self.row.status in records.ACTIVE

    @property
    def resumable(self) -> bool:
        return self.row.status in records.RESUMABLE

    @property
    def flips(self) -> str | None:
        """The flips and turns that training uses; None until the warm-up has decided."""
        if self.settings.flips != "auto":
            return self.settings.flips
        state = self.row.state or {}
        return None if state.get("stage") == 0 else state.get("flips")

    @property
    def seconds_left(self) -> float | None:
        """None where it cannot be told yet."""
        row = self.row
        if self.settings.minutes:
            return max(0, 60 * self.settings.minutes - row.elapsed)
        return row.elapsed * (1 / row.progress - 1) if row.progress > 0.05 else None

    @cached_property
    def trials(self) -> Sequence[Trial]:
        with storage.database() as session:
            return queries.trials(session, self.id)

    @cached_property
    def generations(self) -> Sequence[Generation]:
        with storage.database() as session:
            return queries.generations(session, self.id)

    @property
    def last_generation(self) -> int:
        return max((trial.generation for trial in self.trials), default=0)

    @cached_property
    def models(self) -> list[Model]:
        scored = (trial for trial in self.trials if trial.failure is None)
        return [Model.of(trial, self.info, self.settings) for trial in scored]

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.failure is not None]

    @cached_property
    def front(self) -> list[Model]:
        """Least error first."""
        return front_of(self.models, self.settings)

    @property
    def best(self) -> str:
        """The front's best score, in words."""
        return self.front[0].score if self.front else ""

    def document(self) -> dict[str, Any]:
        row = self.row
        return {
            "run": row.id,
            "method": self.settings.method,
            "status": row.status,
            "data": self.info.name,
            "metric": self.settings.metric,
            "generations": self.last_generation,
            "evaluated": len(self.trials),
            "failed": len(self.failures),
            "seconds": round(row.elapsed, 1),
            "device": row.device,
            "flips": self.flips,
            "message": row.message,
            "settings": row.settings,
            "front": [model.document() for model in self.front],
        }


def read_run(run_id: int) -> RunView:
    return RunView.of(records.current(records.load(run_id)))


def read_runs() -> list[RunView]:
    """Newest first."""
    with storage.database() as session:
        rows = queries.runs(session)
    return [RunView.of(records.current(row)) for row in rows]


def read_model(model_id: int) -> Model:
    with storage.database() as session:
        trial = session.get(Trial, model_id) if abs(model_id) <= records.LARGEST_ID else None
    if trial is None or trial.failure is not None:
        raise UserError(
            f"There is no model {model_id}. The command `paretoscope front RUN` lists a run's best."
        )
    run = RunView.of(records.load(trial.run_id))
    return Model.of(trial, run.info, run.settings)
