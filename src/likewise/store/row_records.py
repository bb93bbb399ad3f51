"""The records that rows have beside their vectors, of every kind in `RECORD_KINDS`."""

import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from sqlalchemy import exists, select

from likewise.arrays import Ints
from likewise.store.database import Database, among
from likewise.store.files import files_of_rows
from likewise.store.schema import RECORD_KINDS, images, vectors
from likewise.store.state import images_changed, set_state
from likewise.store.vectors import add_records, by_row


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
        """A file for each row without such a record, of the images now in these folders."""
        has_one = exists().where(RECORD_KINDS[kind].table.c.row == images.c.row)
        return files_of_rows(self._database, folders, ~has_one)

    def add(self, kind: str, records: Mapping[int, bytes], is_last: bool) -> None:
        """Give records to old rows. Those of the encoder renew every cache, with the last."""
        with self._database.write() as connection:
            live = among(connection, select(vectors.c.row), vectors.c.row, records)
            add_records(self._database, connection, kind, {row: records[row] for (row,) in live})
            if is_last and RECORD_KINDS[kind].from_encoder:
                set_state(connection, identity=uuid.uuid4().hex)
            elif not RECORD_KINDS[kind].from_encoder:
                images_changed(connection)
