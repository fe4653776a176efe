"""A run's trials as far as they have been read. They never change, so each is read only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from paretoscope.db import queries
from paretoscope.db.tables import Run, Trial
from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.home import home
from paretoscope.engine.results.fronts import milestones_of
from paretoscope.engine.results.model import Model
from paretoscope.engine.search.settings import Settings

RUNS_HELD = 256


@dataclass(frozen=True)
class Ledger:
    """Each is in the order asked. The models are without what their dossiers say."""

    trials: Sequence[Trial] = ()
    models: Sequence[Model] = ()
    milestones: Sequence[Model] = ()
    last_id: int = 0

    def extended(self, trials: Sequence[Trial], info: DataInfo, settings: Settings) -> "Ledger":
        scored = (trial for trial in trials if trial.is_model and trial.failure is None)
        new = [Model.of(trial, info, settings) for trial in scored]
        return Ledger(
            _in_order(self.trials, trials),
            _in_order(self.models, new),
            milestones_of(_in_order(self.milestones, new), settings),
            max(trial.id for trial in trials),
        )


def _in_order[Numbered: (Trial, Model)](*parts: Sequence[Numbered]) -> list[Numbered]:
    return sorted((each for part in parts for each in part), key=lambda each: each.number)


@lru_cache(RUNS_HELD)
def _slot(folder: Path, run_id: int, created: float, settings: str) -> list[Ledger]:
    """Holds one run's latest ledger. Pages that fill it at the same time do no harm."""
    return [Ledger()]


def read_ledger(run: Run, info: DataInfo, settings: Settings) -> Ledger:
    slot = _slot(home(), run.id, run.created, settings.model_dump_json())
    ledger = slot[0]
    with storage.database() as session:
        new = queries.trials(session, run.id, after=ledger.last_id)
    if new:
        slot[0] = ledger = ledger.extended(new, info, settings)
    return ledger
