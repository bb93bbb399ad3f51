"""Copy a collection, between any two kinds of database."""

import os
import uuid

from sqlalchemy import func, select

from likewise.common.progress import Progress
from likewise.errors import LikewiseError
from likewise.store import Store, connect, migrations, schema
from likewise.store.state import set_state

ROWS_AT_ONCE = 2000


def copy(source: Store, place: str | os.PathLike[str], progress: Progress) -> None:
    """One transaction on each side: the copy is of one moment, and is whole or absent."""
    target, tables = connect(place, create=True), schema.metadata.sorted_tables
    try:
        with source.database.read() as reader, target.write() as writer:
            if migrations.version(writer):
                raise LikewiseError(f"{target.name} holds a collection already. Name a new place.")
            migrations.create(writer)
            total = sum(reader.scalar(select(func.count()).select_from(t)) or 0 for t in tables)
            done = 0
            for table in tables:
                size = 1 if table is schema.models else ROWS_AT_ONCE
                rows = reader.execute(select(table).execution_options(yield_per=size)).mappings()
                for batch in rows.partitions():
                    target.insert(writer, table, [dict(row) for row in batch])
                    progress("Copying", done := done + len(batch), total)
            set_state(writer, identity=uuid.uuid4().hex)  # the two go their own ways from here
    finally:
        target.close()
