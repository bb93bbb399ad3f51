"""Filter by fields. They are compared in memory, so both databases give the same exact answer."""

import operator
import threading
from collections.abc import Iterable, Sequence

import numpy as np
from sqlalchemy import select

from likewise.common.arrays import Bools, Ints, as_mask
from likewise.records.fields import Condition, Key, Scalar, key_of, plain, unpack
from likewise.store.databases.base import Database
from likewise.store.schema import fields, images
from likewise.store.state import read_state

_ALL = (
    select(images.c.row, fields.c.fields)
    .join_from(fields, images, images.c.id == fields.c.image)
    .where(images.c.row.is_not(None))
)
_KINDS = {kind: code for code, kind in enumerate(("text", "flag", "number", "date"))}
_TESTS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}


class Column:
    """One field's values, each with its row. A list has an entry for each of its items."""

    def __init__(self) -> None:
        self._rows, self._kinds, self._values = np.zeros(0, int), np.zeros(0, "i1"), np.zeros(0)
        self._codes: dict[str, int] = {}

    def replace(self, rows: Ints, values: Iterable[Scalar | list[str] | None]) -> None:
        entries = [
            (row, _KINDS[key.kind], self._number(key))
            for row, value in zip(rows.tolist(), values, strict=True)
            if value is not None
            for key in map(key_of, value if isinstance(value, list) else [value])
        ]
        new, kept = np.array(entries, float).reshape(-1, 3).T, ~np.isin(self._rows, rows)
        self._rows = np.r_[self._rows[kept], new[0].astype(int)]
        self._kinds = np.r_[self._kinds[kept], new[1].astype("i1")]
        self._values = np.r_[self._values[kept], new[2]]

    def passing(self, condition: Condition) -> Ints:
        keys, values = list(map(key_of, condition.values)), self._values
        if test := _TESTS.get(condition.test):
            # A day lasts: what is at most that day, or after it, goes by its end.
            bound = keys[0].value + keys[0].span * (condition.test in ("lte", "gt"))
            return np.asarray(
                self._rows[(self._kinds == _KINDS[keys[0].kind]) & test(values, bound)]
            )
        passes = np.zeros(len(values), bool)
        for kind, span in {(key.kind, key.span) for key in keys}:
            theirs = (key.value for key in keys if (key.kind, key.span) == (kind, span))
            wanted = [self._codes.get(one, -1) if kind == "text" else one for one in theirs]
            starts = values - values % (span + 1) if span else values
            passes |= (self._kinds == _KINDS[kind]) & np.isin(starts, np.array(wanted, float))
        return self._rows[passes]

    def _number(self, key: Key) -> float:
        is_text = key.kind == "text"
        return self._codes.setdefault(key.value, len(self._codes)) if is_text else float(key.value)


class FieldStore:
    """A field is read when a filter first names it, and from then on only its changes are."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._columns: dict[str, Column] = {}
        #: Every name that an image has had since the first reading.
        self._names: set[str] = set()
        #: How many edits and rows had been made by the last reading.
        self._seen: tuple[int, int] | None = None

    def passing(self, conditions: Sequence[Condition], count: int) -> Bools:
        """Which of the first `count` rows meet them all."""
        with self._lock:
            self._catch_up({condition.name for condition in conditions})
            each = (self._columns.get(one.name, Column()).passing(one) for one in conditions)
            return np.asarray(np.logical_and.reduce([as_mask(rows, count) for rows in each]))

    def _catch_up(self, asked: set[str]) -> None:
        with self._database.read() as connection:
            state = read_state(connection)
            now = state.field_edits, state.rows
            if self._seen not in (None, now):
                edits, rows = self._seen or now
                changes = fields.c.edit > edits, images.c.row >= rows
                found = [row for one in changes for row in connection.execute(_ALL.where(one))]
                self._take(dict(map(tuple, found)), self._columns)
            lacking = asked - self._columns.keys()
            if self._seen is None or lacking & self._names:
                new = {name: Column() for name in lacking}
                self._take(dict(map(tuple, connection.execute(_ALL).all())), new)
                self._columns |= {name: new[name] for name in lacking & self._names}
            self._seen = now

    def _take(self, found: dict[int, str], columns: dict[str, Column]) -> None:
        kept = []
        for its in map(unpack, found.values()):
            self._names.update(its)
            kept.append(plain({name: its[name] for name in columns if name in its}))
        for name, column in columns.items():
            column.replace(np.array([*found], int), (its.get(name) for its in kept))
