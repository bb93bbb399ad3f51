"""Store the extra records of each row, such as its parts and its writing."""

import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, LargeBinary, bindparam, exists, func, select

from likewise.common.arrays import Ints
from likewise.records.results import READER_VERSION
from likewise.store.databases.base import Database, among, delete
from likewise.store.library.files import files_of_rows
from likewise.store.library.vectors import add_records, by_row
from likewise.store.schema import RECORD_KINDS, RecordKind, images, vectors, writing
from likewise.store.state import images_changed, set_state


class RowRecordStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: str, rows: Ints) -> list[bytes | None]:
        """The records of these rows, in their order. A row without one gives None."""
        with self._database.read() as connection:
            return by_row(connection, RECORD_KINDS[kind].table, rows)

    def of(self, row: int) -> dict[str, bytes]:
        """Every record that a row has, by its kind."""
        with self._database.read() as connection:
            return {
                name: record
                for name, kind in RECORD_KINDS.items()
                for _, record in connection.execute(
                    select(kind.table).where(kind.table.c.row == row)
                )
            }

    def lacking(self, kind: str, folders: Sequence[str]) -> dict[int, Path]:
        """A file for each row without a current record, of the images now in these folders."""
        table = RECORD_KINDS[kind].table
        has_one = exists().where(table.c.row == images.c.row)
        if table is writing:
            has_one = has_one.where(
                func.substr(table.c.record, 1, len(READER_VERSION), type_=LargeBinary)
                == READER_VERSION
            )
        return files_of_rows(self._database, folders, ~has_one)

    def add(self, kind: str, records: Mapping[int, bytes], is_last: bool) -> None:
        """Give or replace old rows' records. The encoder's renew every cache, with the last."""
        with self._database.write() as connection:
            live = among(connection, select(vectors.c.row), vectors.c.row, records)
            _drop(connection, RECORD_KINDS[kind], list(records))
            add_records(self._database, connection, kind, {row: records[row] for (row,) in live})
            if is_last and RECORD_KINDS[kind].from_encoder:
                set_state(connection, identity=uuid.uuid4().hex)
            elif not RECORD_KINDS[kind].from_encoder:
                images_changed(connection)


def _drop(connection: Connection, kind: RecordKind, rows: Sequence[int]) -> None:
    """A lookup table has no index of rows, so its entries are deleted by their whole keys."""
    if kind.lookup:
        table, entries = kind.lookup
        old = zip(rows, by_row(connection, kind.table, np.array(rows)), strict=True)
        if keys := [entry | {"row": row} for row, its in old if its for entry in entries(its)]:
            is_it = (column == bindparam(column.name) for column in table.c)
            connection.execute(table.delete().where(*is_it), keys)
    delete(connection, kind.table.c.row, rows)
