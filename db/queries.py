"""The questions that the engine asks of the database."""

from collections.abc import Sequence

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from paretoscope.db.tables import Document, Dossier, Generation, Look, Run, Trial


def runs(session: Session) -> Sequence[Run]:
    """Newest first."""
    return session.exec(select(Run).order_by(col(Run.id).desc())).all()


def active(session: Session) -> Sequence[Run]:
    return session.exec(select(Run).where(col(Run.status).in_(("queued", "running")))).all()


def runs_on(session: Session, data_id: str) -> Sequence[int]:
    return session.exec(select(Run.id).where(Run.data_id == data_id).order_by(col(Run.id))).all()


def runs_beside(session: Session, run: Run) -> Sequence[Run]:
    """The runs of its baselines, oldest first."""
    beside = func.json_extract(Run.settings, "$.beside")
    query = select(Run).where(Run.data_id == run.data_id, beside == run.id)
    return session.exec(query.order_by(col(Run.id))).all()


def trials(session: Session, run_id: int) -> Sequence[Trial]:
    """In the order asked, and without their curves, which are most of their bulk."""
    query = select(Trial).where(Trial.run_id == run_id).order_by(col(Trial.number))
    return session.exec(query.options(defer(Trial.curve))).all()  # type: ignore[arg-type]


def curve(session: Session, trial_id: int) -> list[Document]:
    trial = session.get(Trial, trial_id)
    return trial.curve if trial else []


def dossiers(session: Session, run_id: int) -> Sequence[Dossier]:
    return session.exec(select(Dossier).join(Trial).where(Trial.run_id == run_id)).all()


def with_dossiers(session: Session, run_id: int) -> Sequence[int]:
    """The `number` of each trial that a user has done something with."""
    # The sum keeps SQLite from going by the run's index, through all of its trials.
    query = select(Trial.number).where(col(Trial.run_id) + 0 == run_id)
    return session.exec(query.where(col(Trial.id).in_(select(Dossier.model_id)))).all()


def kept(session: Session) -> Sequence[int]:
    """The ids of the kept models, newest first."""
    query = select(Dossier.model_id).where(col(Dossier.kept))
    return session.exec(query.order_by(col(Dossier.model_id).desc())).all()


def generations(session: Session, run_id: int) -> Sequence[Generation]:
    query = select(Generation).where(Generation.run_id == run_id)
    return session.exec(query.order_by(col(Generation.number))).all()


def looks(session: Session, data_id: str) -> int:
    return session.exec(select(func.count()).where(Look.data_id == data_id)).one()
