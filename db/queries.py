"""The questions that the engine asks of the database."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement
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


def trials(session: Session, run_id: int, after: int = 0) -> Sequence[Trial]:
    """Those with an id past `after`, in the order asked, and without their bulky curves."""
    query = select(Trial).where(Trial.run_id == run_id, Trial.id > after)
    query = query.order_by(col(Trial.number))
    return session.exec(query.options(defer(Trial.curve))).all()  # type: ignore[arg-type]


def curve(session: Session, trial_id: int) -> list[Document]:
    trial = session.get(Trial, trial_id)
    return trial.curve if trial else []


def _settled(run_id: int) -> ColumnElement[bool]:
    # The sum keeps SQLite from going by the run's index, through all of its trials.
    return (col(Trial.run_id) + 0 == run_id) & col(Trial.id).in_(select(Dossier.model_id))


def dossiers(session: Session, run_id: int) -> Sequence[Dossier]:
    ids = select(Trial.id).where(_settled(run_id))
    return session.exec(select(Dossier).where(col(Dossier.model_id).in_(ids))).all()


def with_dossiers(session: Session, run_id: int) -> Sequence[int]:
    """The `number` of each trial that a user has done something with."""
    return session.exec(select(Trial.number).where(_settled(run_id))).all()


def kept(session: Session) -> Sequence[int]:
    """The ids of the kept models, newest first."""
    query = select(Dossier.model_id).where(col(Dossier.kept))
    return session.exec(query.order_by(col(Dossier.model_id).desc())).all()


def generations(session: Session, run_id: int) -> Sequence[Generation]:
    query = select(Generation).where(Generation.run_id == run_id)
    return session.exec(query.order_by(col(Generation.number))).all()


def notes(session: Session, run_id: int) -> dict[int, dict[str, float]]:
    """The strategy's own figures, for the generations that have any."""
    noted = Generation.run_id == run_id, func.length(Generation.notes) > len("{}")
    query = select(Generation.number, Generation.notes).where(*noted)
    return {n: dict(each) for n, each in session.exec(query.order_by(col(Generation.number)))}


def looks(session: Session, data_id: str) -> int:
    return session.exec(select(func.count()).where(Look.data_id == data_id)).one()
