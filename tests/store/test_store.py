import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel, create_engine

from paretoscope.db import queries
from paretoscope.db.store import REVISION
from paretoscope.db.tables import Look
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import read_curve, read_run
from paretoscope.engine.search.planning.budget import Budget
from paretoscope.engine.search.planning.plan import Plan
from paretoscope.engine.search.planning.planner import Planner
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.storage import database

from drawing import info_of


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


def write_first_version(home, rows):
    engine, setup = create_engine(f"sqlite:///{home}/paretoscope.sqlite"), config.Config()
    setup.set_main_option("script_location", "paretoscope.db:migrations")
    with engine.begin() as connection:
        setup.attributes["connection"] = connection
        command.upgrade(setup, "1")
        connection.exec_driver_sql("PRAGMA user_version=1")
        for table, row in rows.items():
            values = [json.dumps(v) if isinstance(v, dict | list) else v for v in row.values()]
            marks = ",".join("?" * len(row))
            connection.exec_driver_sql(
                f"INSERT INTO {table} ({','.join(row)}) VALUES ({marks})", tuple(values)
            )
    engine.dispose()


def test_a_store_of_the_first_version_opens_whole(own_home):
    settings = {"objectives": ["error", "flops"], "metric": "f1", "minutes": 2, "population": 8}
    design = {"family": "compact", "shrink": 1, "patch": 1, "widths": [8], "depths": [1]}
    rows = {
        "run": {"id": 1, "data_id": "0", "data": info_of().model_dump(), "settings": settings}
        | {"created": 0, "elapsed": 9, "progress": 1, "status": "finished"}
        | dict.fromkeys(("activity", "device", "message"), ""),
        "trial": {"id": 1, "run_id": 1, "design": design, "summary": "", "recipe": {}}
        | {"metrics": {"f1": 0.75}, "objectives": {"error": 0.25, "flops": 5}}
        | dict.fromkeys(("number", "generation", "flops", "params", "steps"), 1)
        | dict.fromkeys(("finished", "seconds", "scoring"), 1),
        "generation": {"run_id": 1, "number": 1, "title": "", "finished": 1, "population": [1]},
    }
    write_first_version(own_home, rows)

    run = read_run(1)

    assert (run.best, run.front[0].design) == ("75.0% F1", design)
    assert (run.generations[0].population, run.generations[0].notes) == ([1], {})
    assert (read_curve(1), run.own_pick, run.baselines) == ([], None, [])


@pytest.mark.parametrize(
    ("task", "genome", "design"),
    [
        (
            "classify",
            [1, 2, 8, 2, 2, 1, 1, 3, 3],
            {"family": "compact", "shrink": 1, "patch": 2, "widths": [8, 16], "depths": [1, 1]},
        ),
        (
            "segment",
            [2, 8, 2, 2, 2],
            {"family": "unet", "shrink": 2, "widths": [8, 16], "depth": 2},
        ),
    ],
)
def test_a_search_that_was_paused_in_the_first_version_goes_on(own_home, task, genome, design):
    info, member = info_of(task), {"number": 0, "genome": genome, "objectives": [0.2, 5]}
    settings = {"objectives": ["error", "flops"], "metric": "f1", "minutes": 2, "population": 2}
    state = {"stage": 1, "deadline": 60, "asked": 3, "front": [member], "scoring": {"0": 0.1}}
    state["strategy"] = {"size": 2, "asked": 2, "told": 2, "population": [member]}
    row = {"id": 1, "data_id": "0", "data": info.model_dump(), "settings": settings, "state": state}
    row |= {"created": 0, "elapsed": 9, "progress": 0.1, "status": "paused"}
    write_first_version(
        own_home, {"run": row | dict.fromkeys(("activity", "device", "message"), "")}
    )

    run = read_run(1)
    planner = Planner(Plan.model_validate(run.row.state), Budget(run.settings, 2), info, "cpu", {})
    planner.advance(now=9)

    assert len(planner.plan.jobs) == 2
    bred, stored = (
        planner.problem.design(planner.strategy.population[0].genome),
        read_design(design),
    )
    assert str(bred.build(info)) == str(stored.build(info))
