"""A search with nothing to rank by: all that pass its filters and dates, the newest first."""

import numpy as np

from likewise.arrays import Bools, Ints
from likewise.logged import LoggedSearch
from likewise.records import Remaining
from likewise.search.options import Options
from likewise.search.round import Ranked
from likewise.search.snapshot import Snapshot
from likewise.store import Store


class Listing:
    """It answers as a `Round` does. Every image that passes is wanted, unless it is marked no."""

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        entry: LoggedSearch,
        allowed: Bools,
        options: Options,
    ) -> None:
        self.snapshot, self._allowed, self._limit = (
            snapshot,
            snapshot.visible & allowed,
            options.limit,
        )
        rows = store.rows.newest_first()
        rows = rows[rows < len(self._allowed)]
        rows = rows[self._allowed[rows]]
        self._yeses = rows[np.isin(rows, list(store.rows.of(entry.yes).values()))]
        self._open = rows[~np.isin(rows, list(store.rows.of(entry.marks).values()))]
        self.remaining = Remaining(float(len(self._open)), len(self._open), len(self._open))
        self.nothing_fits = not len(self._open) + len(self._yeses)

    def hits(self, limit: int | None = None) -> Ranked:
        return _sure(self._open[: limit or self._limit])

    def suggestions(self, k: int) -> Ranked:
        return _sure(self._open[:k])

    def passing(self, cut: float, start: int = 0) -> Ranked:
        return _sure(self._open[self._open >= start])

    def wanted(self) -> Ranked:
        return _sure(self._yeses)

    def allows(self, row: int) -> bool:
        return row < len(self._allowed) and bool(self._allowed[row])


def _sure(rows: Ints) -> Ranked:
    return rows, -np.arange(len(rows), dtype=float), np.ones(len(rows))
