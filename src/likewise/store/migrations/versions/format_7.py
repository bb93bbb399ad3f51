"""Format 7: a caller's own pictures and fields, visits, and services' tokens."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, false

revision = "7"
down_revision = "6"


def upgrade() -> None:
    for name in ("visits", "forgets", "field_edits"):
        op.add_column("state", Column(name, BigInteger, nullable=False, server_default="0"))
    op.add_column("users", Column("service", Boolean, nullable=False, server_default=false()))
    op.create_table(
        "pictures",
        Column("image", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("jpeg", LargeBinary, nullable=False),
    )
    op.create_table(
        "fields",
        Column("image", Text, primary_key=True),
        Column("edit", BigInteger, nullable=False, index=True),
        Column("fields", Text, nullable=False),
    )
    number = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "visits",
        Column("number", number, primary_key=True, autoincrement=False),
        Column("first", BigInteger, nullable=False),
        Column("id", Text, nullable=False, unique=True),
        Column("key", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("user", Text, index=True),
        Column("time", Double, nullable=False),
        Column("shown", JSON, nullable=False),
        Column("clicked", JSON, nullable=False),
    )
    op.create_index("ix_visits_key_number", "visits", ["key", "number"])
