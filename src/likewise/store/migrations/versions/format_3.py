"""Format 3: the parts of pictures, and marks that point at one."""

from alembic import op
from sqlalchemy import JSON, Column, Integer, LargeBinary

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "parts",
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("record", LargeBinary, nullable=False),
    )
    op.add_column("staged", Column("parts", LargeBinary))
    op.add_column("marks", Column("box", JSON))
