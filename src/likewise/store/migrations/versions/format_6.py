"""Format 6: tags and labellings keep their fits, and audits keep every answer.

Places and dates have new rules. No position is stored, so `index` describes every file again.

The fits themselves need an encoder, so they are made when the upgraded collection is opened.
"""

from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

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
    op.add_column("descriptions", Column("places", Text))
    op.execute("UPDATE descriptions SET places = location")
    op.execute("UPDATE files SET sidecars = NULL")
    op.create_table(
        "origins",
        Column("search", Text, primary_key=True),
        Column("is_typed", Boolean, primary_key=True),
        Column("places", JSON, nullable=False),
    )
    op.add_column("roots", Column("awaited", JSON))
    # Duplicates are judged more strictly now, so the next comparison examines each finding again.
    for end in ("holder", "copy"):
        op.execute(f'DELETE FROM compared WHERE "row" IN (SELECT "{end}" FROM copies)')
    op.execute("DELETE FROM copies")
    op.drop_index("ix_marks_search", "marks")
    op.create_index("ix_marks_search_user", "marks", ["search", "user"])
    op.add_column("lists", Column("audit", Text))
    old = Table("audits", MetaData(), autoload_with=op.get_bind())
    kept = [_upgraded(dict(row)) for row in op.get_bind().execute(old.select()).mappings()]
    op.drop_table("audits")
    audits = op.create_table(
        "audits",
        Column("id", Text, primary_key=True),
        Column("search", Text, nullable=False, index=True),
        Column("user", Text),
        Column("time", Double, nullable=False),
        Column("size", Integer, nullable=False),
        Column("question", Text, nullable=False),
        *(Column(n, JSON, nullable=False) for n in ("strata", "draws", "options", "examples")),
        *(Column(n, JSON, nullable=False) for n in ("classes", "basis", "looks", "answers")),
    )
    op.bulk_insert(audits, kept)


def _upgraded(audit: dict[str, Any]) -> dict[str, Any]:
    """It had one answer for each image, and no reserve."""
    said = {image: its or True for image, _, its in audit["draws"]}
    answers = [[i, *its, its[0] == said.get(i)] for i, its in audit["answers"].items()]
    answers.sort(key=lambda answer: answer[3])
    new = {"size": len(audit["draws"]), "question": "", "examples": [], "classes": {}, "looks": []}
    return audit | new | {"answers": answers}
