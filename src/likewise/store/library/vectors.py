"""Vectors by row number, and the vectors of phrases."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, select

from likewise.common.arrays import Bools, Floats, Ints
from likewise.errors import LikewiseError
from likewise.store.databases.base import BATCH, Database, among, batches, delete
from likewise.store.schema import RECORD_KINDS, absent, moments, phrases, vectors
from likewise.store.state import read_state, set_state

logger = logging.getLogger(__name__)


def to_bytes(vector: Floats) -> bytes:
    return np.asarray(vector, "<f4").tobytes()


def from_bytes(blobs: Sequence[bytes], width: int) -> Floats:
    return np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), width)


def damaged(blobs: Sequence[bytes], width: int) -> Bools:
    return _read(blobs, width)[1]


def _read(blobs: Sequence[bytes], width: int) -> tuple[Floats, Bools]:
    spoilt = b"\xff" * 4 * width
    rows = from_bytes([blob if len(blob) == 4 * width else spoilt for blob in blobs], width)
    return rows, ~np.isfinite(np.einsum("ij,ij->i", rows, rows))


def sound(blobs: Sequence[bytes], width: int) -> Floats:
    """A damaged vector would spoil every score, so it is read as zeros."""
    rows, is_damaged = _read(blobs, width)
    if not is_damaged.any():
        return rows
    logger.warning("A stored vector is damaged. Run `likewise check --repair`.")
    return np.where(is_damaged[:, None], np.float32(0), rows)


def by_row(connection: Connection, table: Table, rows: Ints) -> list[bytes | None]:
    """What a table of row numbers and bytes holds for these rows, in their order."""
    found = dict(map(tuple, among(connection, _every(table), table.c.row, rows.tolist())))
    return [found.get(row) for row in rows.tolist()]


@cache
def _every(table: Table) -> Any:
    """`among` caches its statements by the query, so each table keeps to one."""
    return select(table)


def append(
    database: Database,
    connection: Connection,
    new: Floats,
    records: Sequence[Mapping[str, bytes]] = (),
) -> range:
    """Give each vector the next row number. `records` has those of each vector, by their kinds."""
    state = read_state(connection)
    if state.width not in (None, new.shape[1]):
        raise LikewiseError(
            f"These vectors have {new.shape[1]} numbers each, and the collection's have "
            f"{state.width}. Vectors of another encoder need a collection of their own."
        )
    rows = range(state.rows, state.rows + len(new))
    for batch in batches(rows):
        values = [{"row": row, "vector": to_bytes(new[row - rows.start])} for row in batch]
        database.insert(connection, vectors, values)
    for kind in sorted({kind for its in records for kind in its}):
        held = zip(rows, records, strict=True)
        add_records(
            database, connection, kind, {row: its[kind] for row, its in held if kind in its}
        )
    set_state(connection, rows=rows.stop, width=new.shape[1], generation=state.generation + 1)
    return rows


def add_records(
    database: Database, connection: Connection, name: str, records: Mapping[int, bytes]
) -> None:
    kind = RECORD_KINDS[name]
    database.insert(connection, kind.table, [{"row": r, "record": records[r]} for r in records])
    if kind.lookup:
        table, entries = kind.lookup
        keys = [entry | {"row": row} for row in records for entry in entries(records[row])]
        database.insert(connection, table, keys)


def retire(database: Database, connection: Connection, rows: Sequence[int]) -> None:
    """With a video's row go those of its moments."""
    led = among(connection, select(moments.c.row), moments.c.lead, rows)
    rows = sorted({*rows, *(row for (row,) in led)})
    for table in (vectors, moments, absent, *(kind.table for kind in RECORD_KINDS.values())):
        delete(connection, table.c.row, rows)
    database.insert(connection, absent, [{"row": row} for row in rows])


class VectorStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, rows: Ints) -> Floats:
        """The vectors of these rows, in their order. A retired row gives zeros."""
        with self._database.read() as connection:
            width = read_state(connection).width or 0
            blobs, zeros = by_row(connection, vectors, rows), bytes(4 * width)
        return sound([blob or zeros for blob in blobs], width)

    def scan(self, start: int, stop: int) -> Iterator[Floats]:
        """The vectors of a range of rows, a batch at a time. A retired row gives zeros."""
        for first in range(start, stop, BATCH):
            count = min(BATCH, stop - first)
            query = select(vectors).where(vectors.c.row.between(first, first + count - 1))
            with self._database.read() as connection:
                width = read_state(connection).width or 0
                found = dict(map(tuple, connection.execute(query).all()))
            zeros = bytes(4 * width)
            yield sound([found.get(row, zeros) for row in range(first, first + count)], width)

    def phrases(self, texts: Iterable[str]) -> dict[str, Floats]:
        by_digest = {_digest(text): text for text in texts}
        with self._database.read() as connection:
            found = among(connection, select(phrases), phrases.c.digest, by_digest)
        return {by_digest[digest]: np.frombuffer(blob, "<f4") for digest, blob in found}

    def keep_phrases(self, new: Mapping[str, Floats]) -> None:
        rows = [{"digest": _digest(text), "vector": to_bytes(new[text])} for text in new]
        with self._database.write() as connection:
            delete(connection, phrases.c.digest, map(_digest, new))
            self._database.insert(connection, phrases, rows)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
