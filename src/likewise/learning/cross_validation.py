"""Cross-validation: score a model on searches that were held out of its training."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from likewise.common.arrays import Floats, Ints, top
from likewise.learning.evidence import Evidence, MarkedSearch, at_most
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Pool
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranker

FOLDS = 3
TESTED_SEARCHES = 450
POOL = 6000
#: Pseudo-relevance feedback uses this many of the pool's images, the nearest to the query.
SHORTLIST = 200


class Fold(NamedTuple):
    training: Ints
    held_out: Ints


class Page(NamedTuple):
    position: int
    #: The search, with its images numbered as places in `rows`.
    search: MarkedSearch
    rows: Ints
    #: The scores of the images marked yes, followed by those marked no.
    scores: Floats
    #: Computes the scores of all the rows.
    all_scores: Callable[[], Floats]


class Gain(NamedTuple):
    """A paired difference over held-out searches, in points of 100."""

    mean: float = 0.0
    error: float = 0.0
    searches: int = 0

    @classmethod
    def of(cls, differences: Floats, weights: Floats) -> "Gain":
        judged = ~np.isnan(differences) & (weights > 0)
        if judged.sum() < 2:
            return cls()
        differences, weights = differences[judged], weights[judged] / weights[judged].sum()
        mean = float(weights @ differences)
        variance = weights**2 @ (differences - mean) ** 2 * len(weights) / (len(weights) - 1)
        return cls(mean, float(np.sqrt(variance)), len(weights))

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return self.error * float(special.stdtrit(max(self.searches - 1, 1), 0.975))

    @property
    def deviations(self) -> float:
        """The z-score that corresponds to `confidence`."""
        return float(special.ndtri(np.clip(self.confidence, 1e-9, 1 - 1e-9)))

    @property
    def confidence(self) -> float:
        """One less the p-value of a one-sided paired t test."""
        if self.searches < 2 or abs(self.mean) < 1e-9:
            return 0.5
        return float(special.stdtr(self.searches - 1, self.mean / max(self.error, 1e-9)))


def folds(groups: Ints, count: int, budget: int) -> Iterator[Fold]:
    """Hold out whole groups in turn, until about `budget` searches have been."""
    # Folds come from a hash of the group's number, so they are stable as groups come and go.
    fold = (groups * (np.sqrt(5) - 1) / 2 % 1 * count).astype(int)
    for number in np.unique(fold) if len(np.unique(fold)) > 1 else ():
        held_out = at_most(np.flatnonzero(fold == number), budget)
        yield Fold(np.flatnonzero(fold != number), held_out)
        if (budget := budget - len(held_out)) <= 0:
            return


class HeldOutScorer:
    """Scores a model's first page for each held-out search, against that search's marks.

    The score is the chance that a yes is ranked above a no. A log with hardly any no is scored
    instead by how early the page reaches what other held-out searches for the same thing wanted.
    """

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        both = sum(bool(search.yes and search.no) for search in evidence.searches)
        self.has_no = both >= len(evidence.searches) / 5

    def pages(self, model: Model, held_out: Ints) -> Iterator[Page]:
        """The first page of each search that has a yes, from its query alone."""
        evidence, tested = self._evidence, self._evidence.only(held_out)
        rows = np.union1d(tested.wanted.indices, tested.unwanted.indices)
        rows = np.union1d(rows, at_most(np.arange(len(evidence.vectors)), POOL))
        ranker = Ranker(model, evidence.vectors[evidence.sample])
        pool = ranker.pool(evidence.vectors[rows])
        asked = {}
        for position, search in enumerate(tested.searches):
            if (search.text or "") not in evidence.phrases and not search.like:
                search = search._replace(like=search.yes[:1], yes=search.yes[1:])
            if search.yes and (search.no or not self.has_no):
                asked[position] = _renumbered(search, rows)
        queries = [self._query(search, pool) for search in asked.values()]
        for (position, search), query, near in zip(
            asked.items(), queries, _shortlists(queries, pool), strict=True
        ):
            unmarked = ~np.isin(near, search.like + search.unlike)
            score = ranker.fit(query, pool.at(near), unmarked)
            marked = pool.at(np.array(search.yes + search.no))
            yield Page(position, search, rows, score(marked), partial(score.__call__, pool))

    def _query(self, search: MarkedSearch, pool: Pool) -> Query:
        examples = pool.at(np.array(search.like + search.unlike, int))
        verdicts = np.repeat(np.array([1, -1], "f4"), [len(search.like), len(search.unlike)])
        text = self._evidence.phrases.get(search.text or "")
        words = None if text is None else Text(text)
        return Query(examples, verdicts, len(examples), 0, words, search.user)

    def scores(self, model: Model, held_out: Ints) -> Floats:
        results, wanted = np.full(len(held_out), np.nan), self._evidence.wanted[held_out]
        for position, search, rows, scores, all_scores in self.pages(model, held_out):
            if self.has_no:
                yes, no = np.split(scores, [len(search.yes)])
                results[position] = (1 + np.sign(yes[:, None] - no).mean()) / 2
                continue
            mine = rows[search.wanted]
            overlapping = np.flatnonzero(wanted[:, mine].sum(1))
            if len(
                theirs := np.searchsorted(rows, np.setdiff1d(wanted[overlapping].indices, mine))
            ):
                places = 1 + np.flatnonzero(np.isin(top(all_scores(), len(rows)), theirs))
                results[position] = (np.arange(1, len(places) + 1) / places).mean()
        points: Floats = 100 * results
        return points


def _shortlists(queries: list[Query], pool: Pool) -> list[Ints]:
    """The places that are nearest to each query's examples, and those that best fit its words."""
    found: list[list[Ints]] = [[] for _ in queries]
    looks = {n: q.wanted @ q.images.features for n, q in enumerate(queries) if q.wanted.any()}
    words = {n: query.text.vector for n, query in enumerate(queries) if query.text}
    for probes, images in ((looks, pool.features), (words, pool.vectors)):
        nearness = np.array([*probes.values()]) @ images.T if probes else ()
        for number, its in zip(probes, nearness, strict=True):
            found[number].append(top(its, SHORTLIST))
    return [np.unique(np.concatenate(places)) for places in found]


def _renumbered(search: MarkedSearch, rows: Ints) -> MarkedSearch:
    like, unlike, yes, no = (
        np.searchsorted(rows, images).tolist()
        for images in (search.like, search.unlike, search.yes, search.no)
    )
    return search._replace(like=like, unlike=unlike, yes=yes, no=no)
