"""Format 5: tags may be the classes of a labelling, and audits are kept."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Text

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.add_column("tags", Column("labelling", Text))
    op.add_column("tags", Column("merged", Text))
    op.create_table(
        "audits",
        Column("id", Text, primary_key=True),
        Column("search", Text, nullable=False, index=True),
        Column("user", Text),
        Column("time", Double, nullable=False),
        *(
            Column(name, JSON, nullable=False)
            for name in ("strata", "draws", "options", "basis", "answers")
        ),
    )
