"""Format 6: tags and labellings keep their fits.

The fits themselves need an encoder, so they are made when the upgraded collection is opened.
"""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.create_table(
        "fits",
        Column("search", Text, primary_key=True),
        Column("is_earlier", Boolean, primary_key=True),
        Column("token", Text, nullable=False),
        Column("grounds", Text, nullable=False, index=True),
        Column("rows", Integer, nullable=False),
        Column("about", JSON, nullable=False),
        Column("stamp", Text),
        Column("generation", BigInteger),
        Column("scorer", LargeBinary),
        Column("results", LargeBinary),
    )
    op.create_table(
        "grounds",
        Column("id", Text, primary_key=True),
        Column("version", Integer),
        Column("marks", BigInteger),
        Column("uses_parts", Boolean, nullable=False),
        Column("sample", JSON, nullable=False),
        Column("model", LargeBinary, nullable=False),
    )
