"""A search whose order is given: by date where there is nothing to rank by, or by a labelling."""

import numpy as np

from likewise.common.arrays import Bools, Ints
from likewise.learning.memory import Taught
from likewise.records.results import Box, Remaining
from likewise.retrieval.snapshot import Contents
from likewise.search.options import Options
from likewise.search.rounds.base import NO_RANKING, Ranked


def in_order(rows: Ints) -> Ranked:
    """Rows that are all wanted, with scores that keep them in this order."""
    return Ranked(rows, -np.arange(len(rows), dtype=float), np.ones(len(rows)))


class FixedRound:
    """It answers as a `Round` does. `unmarked` is every allowed row that has no mark, in order."""

    def __init__(
        self, contents: Contents, allowed: Bools, yeses: Ints, unmarked: Ranked, options: Options
    ) -> None:
        self.model, self.taught = None, Taught()
        self.contents, self.allowed, self._options = contents, allowed, options
        self._yeses, self._unmarked, self._chances = yeses, unmarked, unmarked.relevance
        likely, sure, possible = (int((self._chances >= cut).sum()) for cut in (0.5, 0.9, 0.1))
        self.remaining = Remaining(float(likely), sure, possible)
        self.nothing_fits = not likely + len(yeses)

    def hits(self, limit: int | None = None) -> Ranked:
        passing = np.flatnonzero(self._chances >= (self._options.min_relevance or 0))
        return self._unmarked.at(passing[: limit or self._options.limit])

    def suggestions(self, k: int) -> Ranked:
        return self._unmarked.at(np.argsort(np.abs(self._chances - 0.5), kind="stable")[:k])

    def borderline(self, k: int) -> Ranked:
        return NO_RANKING

    def passing(self, cut: float, start: int = 0) -> Ranked:
        return self._unmarked.at(
            np.flatnonzero((self._chances >= cut) & (self._unmarked.rows >= start))
        )

    def wanted(self) -> Ranked:
        return in_order(self._yeses)

    def relevance(self, row: int) -> float:
        return float(row in self._yeses or self._chances[self._unmarked.rows == row].sum())

    def boxes(self, rows: Ints) -> dict[int, Box]:
        return {}
