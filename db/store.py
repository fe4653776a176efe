"""Opening the database, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlmodel import Session

REVISION = 4
"""The newest migration. The file's `user_version` repeats it, which spares most commands the
import of Alembic."""


class NewerStoreError(Exception):
    """The file was written by a later release."""


def _connect(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_begin` starts transactions, not the driver
    connection.execute("PRAGMA synchronous=FULL")  # files are deleted on the word of a commit
    connection.execute("PRAGMA foreign_keys=ON")


def _begin(connection: Connection) -> None:
    # A transaction that reads first and writes later fails at once if another has written
    # in between. One that takes the write lock at its start waits its turn instead.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _revision(engine: Engine) -> int:
    with engine.connect() as connection:
        return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def _migrate(engine: Engine) -> None:
    from alembic import command, config

    raw = engine.raw_connection()
    raw.cursor().execute("PRAGMA journal_mode=WAL")  # not allowed inside a transaction
    raw.close()
    settings = config.Config()
    settings.set_main_option("script_location", "paretoscope.db:migrations")
    with engine.execution_options(writes=True).begin() as connection:
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")
        connection.exec_driver_sql(f"PRAGMA user_version={REVISION}")


@cache
def _engine(file: Path) -> Engine:
    url = URL.create("sqlite", database=str(file))
    engine = create_engine(url, connect_args={"timeout": 30})
    event.listen(engine, "connect", _connect)
    event.listen(engine, "begin", _begin)
    with FileLock(file.with_suffix(".lock")):
        revision = _revision(engine)
        if revision > REVISION:
            raise NewerStoreError(file)
        if revision < REVISION:
            _migrate(engine)
    return engine


@contextmanager
def transaction(file: Path, *, writes: bool) -> Iterator[Session]:
    """A session that commits at its end. Its rows can still be read afterwards."""
    engine = _engine(file).execution_options(writes=writes)
    with Session(engine, expire_on_commit=False) as session, session.begin():
        yield session
