"""Unfinished searches of Paretoscope's own spaces go on with the strategy that they began with,
and their genomes get the new genes, with the values that give the same networks."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

NEW_GENES = {"classify": [2, 2, 2, 2, 0, 1], "segment": [1, 0]}


def _padded(value: Any, genes: list[int], key: str = "") -> Any:
    if key == "genome":
        return value and value + genes
    if key == "batch" and isinstance(value, list):
        return [genome + genes for genome in value]
    if isinstance(value, dict):
        return {name: _padded(each, genes, name) for name, each in value.items()}
    return [_padded(each, genes) for each in value] if isinstance(value, list) else value


def upgrade() -> None:
    documents = (sa.column(name, sa.JSON) for name in ("data", "settings", "state"))
    run = sa.table("run", sa.column("id"), sa.column("status"), *documents)
    connection = op.get_bind()
    for row in connection.execute(run.select().where(run.c.status != "finished")).all():
        settings = row.settings
        space = settings.get("space") or settings.get("method", "auto")
        if space not in ("auto", "random", "compact", "unet") or not row.state:
            continue
        if settings.get("method", "auto") == "auto":
            settings["strategy"] = settings.get("strategy") or "nsga2"
        state = _padded(row.state, NEW_GENES[row.data["task"]])
        connection.execute(
            run.update().where(run.c.id == row.id), {"settings": settings, "state": state}
        )
