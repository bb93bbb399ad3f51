"""The parts of pictures, by row number."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import exists, select

from likewise.arrays import Ints
from likewise.ranking.parts import Codes, read
from likewise.store.database import Database, among, batches
from likewise.store.files import files_of_rows
from likewise.store.schema import images, parts, vectors
from likewise.store.state import read_state, set_state
from likewise.store.vectors import by_row

SCANNED_AT_ONCE = 256


class PartStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, rows: Ints) -> Codes:
        """The records of these rows, in their order. A row without parts gives zeros."""
        with self._database.read() as connection:
            width = read_state(connection).width or 0
            return read(by_row(connection, parts, rows), width)

    def scan(self, start: int, stop: int) -> Iterator[Codes]:
        """The records of a range of rows, a batch at a time."""
        return (self.get(np.array(rows)) for rows in batches(range(start, stop), SCANNED_AT_ONCE))

    def exist(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(parts.c.row).limit(1)) is not None

    def lacking(self, folders: Sequence[str]) -> dict[int, Path]:
        """A file for each row without parts, of the images that are in these folders now."""
        return files_of_rows(self._database, folders, ~exists().where(parts.c.row == images.c.row))

    def add(self, records: Mapping[int, bytes], *, last: bool) -> None:
        """Give parts to old rows. With the `last` of them, every process reads its rows anew."""
        with self._database.write() as connection:
            live = among(connection, select(vectors.c.row), vectors.c.row, records)
            rows = [{"row": row, "record": records[row]} for (row,) in live]
            self._database.insert(connection, parts, rows)
            if last:
                set_state(connection, identity=uuid.uuid4().hex)
