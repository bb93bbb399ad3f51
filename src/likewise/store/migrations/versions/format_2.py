"""Format 2: memory, tags, a list for each user, and pinned models."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text, false, text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("state", Column("pinned", Boolean, nullable=False, server_default=false()))
    op.add_column("state", Column("refits", Integer, nullable=False, server_default="0"))
    op.create_index("ix_marks_image", "marks", ["image"])
    op.create_table(
        "subjects",
        Column("key", Text, primary_key=True),
        Column("search", Text, primary_key=True, index=True),
    )
    op.create_table(
        "lists",
        Column("user", Text, primary_key=True),
        Column("search", Text, primary_key=True),
        Column("time", Double, nullable=False),
        Column("shown", JSON, nullable=False),
    )
    op.create_table(
        "tags",
        Column("key", Text, primary_key=True),
        Column("subject", Text, nullable=False, index=True),
        Column("name", Text, nullable=False),
        Column("search", Text, nullable=False, index=True),
        Column("time", Double, nullable=False),
        Column("reviewed", Integer, nullable=False),
    )
    op.create_table(
        "stand_ins",
        Column("subject", Text, primary_key=True),
        Column("images", JSON, nullable=False),
    )
    op.create_table(
        "trust", Column("user", Text, primary_key=True), Column("weight", Double, nullable=False)
    )

    # Format 1 knew a roll back only by a sound model that was newer than the active one.
    op.execute(
        text(
            "UPDATE state SET pinned = EXISTS "
            "(SELECT 1 FROM models WHERE NOT outdated AND version > COALESCE(state.model, 0))"
        )
    )
