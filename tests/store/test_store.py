import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from paretoscope.db import queries
from paretoscope.db.store import REVISION
from paretoscope.db.tables import Look
from paretoscope.engine.errors import UserError
from paretoscope.engine.storage import database


def test_the_migrations_give_the_tables():
    with database() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, SQLModel.metadata) == []
        assert context.get_current_revision() == str(REVISION)
        assert session.connection().exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_writers_that_read_first_take_turns():
    def count_and_add(_):
        with database(writes=True) as session:
            seen = queries.looks(session, "set")
            session.add(Look(created=0, model_id=1, data_id="set"))
        return seen

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(count_and_add, range(80))) == list(range(80))


def test_a_newer_store_is_refused_untouched(own_home):
    file = own_home / "paretoscope.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(f"PRAGMA user_version={REVISION + 1}")
    before = file.read_bytes()
    with pytest.raises(UserError, match="newer"), database():
        pass
    assert file.read_bytes() == before
