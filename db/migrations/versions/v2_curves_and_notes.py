"""Learning curves, trials that are no models, and strategies' notes."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("trial", sa.Column("is_model", sa.Boolean, nullable=False, server_default="1"))
    op.add_column("trial", sa.Column("curve", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("generation", sa.Column("notes", sa.JSON, nullable=False, server_default="{}"))
