"""What is settled or measured after a model's training: its name, threshold and the like."""

from typing import Any

from paretoscope.db import queries
from paretoscope.db.tables import Dossier, Trial
from paretoscope.engine import storage
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.model import DROPPED

LONGEST_NAME = 80


def read(model_id: int) -> Dossier:
    with storage.database() as session:
        return session.get(Dossier, model_id) or Dossier(model_id=model_id)


def update(model_id: int, **values: Any) -> None:
    with storage.database(writes=True) as session:
        if (trial := session.get(Trial, model_id)) is None:
            raise UserError(f"Model {model_id} has been deleted, with its run.")
        if values.get("kept") and not storage.weights_file(trial.run_id, trial.number).exists():
            raise UserError(f"Model {model_id} {DROPPED}")
        dossier = session.get(Dossier, model_id) or Dossier(model_id=model_id)
        session.add(dossier.sqlmodel_update(values))


def keep(model_id: int, name: str | None = None, kept: bool = True) -> None:
    """The run of a kept model cannot be deleted. Without a name, it has the one that it had."""
    if name is None:
        name = read(model_id).name
    if len(name) > LONGEST_NAME:
        raise UserError(f"A model's name can have {LONGEST_NAME} characters at most.")
    update(model_id, name=" ".join(name.split()), kept=kept)


def last_chosen(run_id: int) -> Dossier | None:
    with storage.database() as session:
        chosen = [each for each in queries.dossiers(session, run_id) if each.chosen]
    return max(chosen, key=lambda each: each.chosen or 0, default=None)
