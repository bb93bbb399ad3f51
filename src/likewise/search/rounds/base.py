"""The base class of rounds with scores, shared by a live search and a stored tag."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, sigmoid, top
from likewise.learning.memory import Taught
from likewise.ranking.images import parts
from likewise.ranking.images.pool import Pool
from likewise.ranking.scorer import Scorer
from likewise.records.results import Box, Remaining
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.writing_lookup import Quoted
from likewise.search.options import Options

BOXES_AT_ONCE = 500


class Ranked(NamedTuple):
    rows: Ints
    scores: Floats
    relevance: Floats

    def at(self, places: Ints | Bools | slice) -> "Ranked":
        return Ranked(self.rows[places], self.scores[places], self.relevance[places])


NO_RANKING = Ranked(np.zeros(0, int), np.zeros(0), np.zeros(0))


class ScoredRound:
    contents: Contents
    #: The rows that pass the filters.
    allowed: Bools
    #: The version of the team's model that it rests on.
    model: int | None
    taught: Taught
    scorer: Scorer
    #: The lines of writing in each row that hold any of the words.
    lines: dict[int, Quoted]
    _options: Options
    #: The box of each example that was cut from an image of the collection, by that image's row.
    _origins: dict[int, Box]
    #: The unmarked rows that may be hits, in no order, and the scorer's own log odds for them.
    _leading: Ranked
    _odds: Floats
    _has_yes: bool

    def images(self, rows: Ints) -> Pool:
        raise NotImplementedError

    def passing(self, cut: float, start: int = 0) -> Ranked:
        """Every unmarked image that passes, from a row on."""
        raise NotImplementedError

    def wanted(self) -> Ranked:
        """The images that are marked yes, and then the examples, as far as filters allow them."""
        raise NotImplementedError

    def _rest(self) -> tuple[Pool, Floats] | None:
        """A sample of the unmarked images that have no score, and how many each represents."""
        raise NotImplementedError

    def hits(self, limit: int | None = None) -> Ranked:
        limit, cut = limit or self._options.limit, self._options.min_relevance or 0
        if limit is None:
            return self.passing(cut)
        count = min(limit, int(np.count_nonzero(self._leading.relevance >= cut)))
        return self._leading.at(top(self._leading.scores, count))

    def suggestions(self, k: int) -> Ranked:
        return self._leading.at(self.scorer.suggest(self._at, self._odds, k))

    def borderline(self, k: int) -> Ranked:
        """Up to `k` images on either side of the border, if that is in doubt."""
        found = self.scorer.borderline(self._at, self._odds, k)
        return self._leading.at(found) if len(found) and not self.nothing_fits else NO_RANKING

    @cached_property
    def remaining(self) -> Remaining:
        known = len(self._odds)
        if not (rest := self._rest()):
            return Remaining(*self.scorer.count(self._at, self._odds, np.ones(known)))
        sample, counts = rest

        def at(places: Ints) -> Pool:
            """The sample's places follow those of the scored images."""
            is_known = places < known
            both = self._at(places[is_known]).plus(sample.at(places[~is_known] - known))
            return both.at(np.argsort(np.argsort(~is_known, kind="stable")))  # as they were asked

        odds = np.r_[self._odds, self.scorer(sample)]
        return Remaining(*self.scorer.count(at, odds, np.r_[np.ones(known), counts]))

    @property
    def nothing_fits(self) -> bool:
        """No image has been marked yes, and it is more likely than not that no other is wanted."""
        return not self._has_yes and not self.remaining.expected

    def boxes(self, rows: Ints) -> dict[int, Box]:
        return boxes_of(self.scorer, self.images, self.lines, rows) | self._origins

    def _at(self, places: Ints) -> Pool:
        return self.images(self._leading.rows[places])

    def _in_order(self, found: Ranked, start: int) -> Ranked:
        """The best first, from a row on, with each video's best moment alone."""
        moments, order = self.contents.moments, top(found.scores, len(found.scores))
        is_kept = (moments.lead(found.rows) >= start) & ~moments.outshone(found.rows, found.scores)
        return found.at(order[is_kept[order]])


def boxes_of(
    scorer: Scorer, at: Callable[[Ints], Pool], lines: Mapping[int, Quoted], rows: Ints
) -> dict[int, Box]:
    """Where each of these images matches best: at its writing, or else at some parts."""
    found: dict[int, Box] = {}
    batches = len(rows) // BOXES_AT_ONCE + 1
    for images in map(at, np.array_split(rows, batches)) if scorer.features.uses_parts else ():
        images = images.at(parts.present(images.parts))
        if (boxes := scorer.boxes(images)) is not None:
            places = map(tuple, boxes.astype(float).round(3).tolist())
            found |= zip(images.rows.tolist(), places, strict=True)
    read = {row: lines.get(row) for row in rows.tolist()}
    return found | {row: its.lines[0].box for row, its in read.items() if its and its.is_reason}


def by_odds(rows: Ints, odds: Floats) -> Ranked:
    return Ranked(rows, odds, sigmoid(odds))
