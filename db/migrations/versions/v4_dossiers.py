"""Models' names, thresholds and later measurements."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    model = sa.ForeignKey("trial.id", ondelete="CASCADE")
    op.create_table(
        "dossier",
        sa.Column("model_id", sa.Integer, model, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("kept", sa.Boolean, nullable=False),
        sa.Column("chosen", sa.Float),
        sa.Column("reason", sa.String, nullable=False),
        *(sa.Column(name, sa.JSON) for name in ("threshold", "footprint", "evaluation")),
    )
