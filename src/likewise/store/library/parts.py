"""The parts of pictures, by row number."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import select

from likewise.common.arrays import Ints
from likewise.ranking.images.parts import Codes, read
from likewise.store.databases.base import Database, batches
from likewise.store.library.vectors import by_row
from likewise.store.schema import parts
from likewise.store.state import read_state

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
