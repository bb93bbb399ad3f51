"""The words that were read in pictures, and an index of their letters by which they are found."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import Connection, bindparam, func, select

from likewise.records.results import Line, unpack_lines
from likewise.store.databases.base import Database
from likewise.store.library.vectors import by_row
from likewise.store.schema import absent, grams, writing

_SHARING = (
    select(grams.c.row, func.count())
    .where(grams.c.gram.in_(bindparam("keys", expanding=True)), grams.c.row < bindparam("rows"))
    .where(grams.c.row.not_in(select(absent)))
    .group_by(grams.c.row)
    .having(func.count() >= bindparam("least"))
    .order_by(func.count().desc(), "row")
)


class WritingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lines(self, rows: Collection[int]) -> dict[int, list[Line]]:
        with self._database.read() as connection:
            records = by_row(connection, writing, np.array(list(rows), int))
        return {row: unpack_lines(one) for row, one in zip(rows, records, strict=True) if one}

    def sharing(self, keys: Collection[str], least: int, rows: int) -> list[tuple[int, int]]:
        """Those of the first `rows` that have `least` of these grams, by how many they have."""
        with self._database.read() as connection:
            found = connection.execute(_SHARING, {"keys": [*keys], "least": least, "rows": rows})
            return [(row, count) for row, count in found]


def drop_unused(connection: Connection) -> None:
    connection.execute(grams.delete().where(grams.c.row.not_in(select(writing.c.row))))
