"""Format 3: parts, marks that point at one, the moments of videos, and descriptions."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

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
    op.add_column("images", Column("fingerprint", Text))
    op.create_index("ix_images_fingerprint", "images", ["fingerprint"])
    op.add_column("files", Column("changed", BigInteger))
    op.add_column("files", Column("sidecars", BigInteger))
    key = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "descriptions",
        Column("key", key, primary_key=True, autoincrement=False),
        Column("path", LargeBinary, nullable=False, unique=True),
        Column("title", Text),
        Column("caption", Text),
        Column("keywords", JSON, nullable=False),
        Column("people", JSON, nullable=False),
        Column("place", Text),
        Column("creator", Text),
        Column("rating", Integer),
        Column("camera", Text),
        Column("taken", Double, index=True),
    )
    op.create_table(
        "terms",
        Column("term", Text, primary_key=True),
        Column("description", BigInteger, primary_key=True, index=True),
        Column("as_name", Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
