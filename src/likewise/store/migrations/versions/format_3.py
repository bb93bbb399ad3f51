"""Format 3: the parts of pictures, marks that point at one, and the moments of videos."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, LargeBinary

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "parts",
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("record", LargeBinary, nullable=False),
    )
    op.create_table(
        "moments",
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("lead", Integer, nullable=False, index=True),
        Column("time", Double, nullable=False),
    )
    op.add_column("images", Column("duration", Double))
    op.add_column("staged", Column("parts", LargeBinary))
    op.add_column("marks", Column("box", JSON))
