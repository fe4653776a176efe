"""Runs, their trials and generations, and looks at test images."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _run() -> sa.ForeignKey:
    return sa.ForeignKey("run.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "run",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("data_id", sa.String, nullable=False, index=True),
        *_required(sa.Float, "created", "elapsed", "progress"),
        *_required(sa.JSON, "data", "settings"),
        *_required(sa.String, "status", "activity", "device", "message"),
        sa.Column("request", sa.String),
        sa.Column("state", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "trial",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.Integer, _run(), nullable=False, index=True),
        *_required(sa.Integer, "number", "generation", "flops", "params", "steps"),
        *_required(sa.Float, "finished", "seconds", "scoring"),
        *_required(sa.JSON, "design", "recipe", "metrics", "objectives"),
        *_required(sa.String, "summary"),
        sa.Column("failure", sa.String),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "generation",
        sa.Column("run_id", sa.Integer, _run(), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *_required(sa.String, "title"),
        *_required(sa.Float, "finished"),
        *_required(sa.JSON, "population"),
    )
    op.create_table(
        "look",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("data_id", sa.String, nullable=False, index=True),
        *_required(sa.Float, "created"),
        *_required(sa.Integer, "model_id"),
    )
