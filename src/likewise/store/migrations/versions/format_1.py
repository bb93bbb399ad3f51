"""Format 1: the first."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "state",
        Column("identity", Text, primary_key=True),
        Column("encoder", JSON, nullable=False),
        Column("encoder_arrays", LargeBinary),
        Column("width", Integer),
        Column("rows", Integer, nullable=False),
        Column("generation", BigInteger, nullable=False),
        Column("model", Integer),
        Column("marks", BigInteger, nullable=False),
        Column("learned", BigInteger, nullable=False),
    )
    op.create_table(
        "roots",
        Column("path", LargeBinary, primary_key=True),
        Column("exclude", JSON, nullable=False),
    )
    op.create_table(
        "images",
        Column("id", Text, primary_key=True),
        Column("row", Integer, unique=True),
        Column("digest", Text, unique=True),
        Column("width", Integer),
        Column("height", Integer),
        Column("taken", Double),
    )
    op.create_table(
        "files",
        Column("path", LargeBinary, primary_key=True),
        Column("image", Text, nullable=False, index=True),
        Column("size", BigInteger, nullable=False),
        Column("modified", BigInteger, nullable=False),
        Column("missing", Boolean, nullable=False),
    )
    op.create_table(
        "vectors",
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_table("absent", Column("row", Integer, primary_key=True, autoincrement=False))
    op.create_table(
        "staged",
        Column("digest", Text, primary_key=True),
        Column("encoder", Text, nullable=False),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_table(
        "searches",
        Column("id", Text, primary_key=True),
        Column("user", Text, index=True),
        Column("time", Double, nullable=False, index=True),
        Column("text", Text),
        Column("like", JSON, nullable=False),
        Column("unlike", JSON, nullable=False),
        Column("options", JSON, nullable=False),
        Column("model", Integer),
        Column("shown", JSON, nullable=False),
    )
    op.create_table(
        "marks",
        Column(
            "number",
            BigInteger().with_variant(Integer, "sqlite"),
            primary_key=True,
            autoincrement=False,
        ),
        Column("search", Text, nullable=False, index=True),
        Column("image", Text, nullable=False),
        Column("wanted", Boolean),
        Column("round", Integer, nullable=False),
        Column("user", Text),
        Column("time", Double, nullable=False),
        Column("rank", Integer),
    )
    op.create_table(
        "phrases",
        Column("digest", Text, primary_key=True),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_table(
        "models",
        Column("version", Integer, primary_key=True, autoincrement=False),
        Column("time", Double, nullable=False),
        Column("marks", BigInteger, nullable=False),
        Column("outdated", Boolean, nullable=False),
        Column("summary", JSON, nullable=False),
        Column("arrays", LargeBinary),
    )
    op.create_table(
        "users",
        Column("name", Text, primary_key=True),
        Column("token_digest", Text, nullable=False, unique=True),
        Column("admin", Boolean, nullable=False),
    )
