"""The ranking of one search, with the marks that it has so far."""

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.ranking.calibration import Curve
from likewise.ranking.feedback import feedback_scores
from likewise.ranking.ranker import Query
from likewise.records import Example, Hit, LoggedSearch, outside_vector
from likewise.search.explanation import Explanation, explain
from likewise.search.options import Options
from likewise.search.snapshot import Snapshot
from likewise.store import Store

CUT_OFF_DEPTH = 250
#: The relevance at which a mark teaches most: in doubt, but leaning to yes, which teaches more.
MOST_TELLING = 0.6


class Round:
    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        entry: LoggedSearch,
        text: Floats | None,
        options: Options,
    ) -> None:
        self._store, self._snapshot, self._options = store, snapshot, options
        self.model = snapshot.state.model
        #: The id of each of the query's images, or None for an example from outside.
        self._voters: list[str | None] = []
        self._query, unmarked = self._read(entry, text)
        allowed, depth = self._allowed(), options.limit or CUT_OFF_DEPTH
        while True:
            self._rank(entry.id, unmarked, allowed, depth)
            passing = np.count_nonzero(self._relevance >= (options.min_relevance or 0))
            if options.limit is not None or passing < depth or len(self._rows) >= len(unmarked):
                break
            depth = 2 * int(passing)  # the cut-off may lie beyond the shortlist

    def hits(self) -> list[Hit]:
        limit, cut = self._options.limit, self._options.min_relevance or 0
        passing = int(np.count_nonzero(self._relevance >= cut))
        return self._hits(top(self._scores, passing if limit is None else min(limit, passing)))

    def suggestions(self, k: int) -> list[Hit]:
        return self._hits(top(-np.abs(self._relevance - MOST_TELLING), k))

    def explain(self, id_: str, vector: Floats) -> Explanation:
        image, query = self._snapshot.ranker.pool(vector[None]), self._query
        summaries = {info.version: info.summary for info in self._store.models.all()}
        phrases = self._snapshot.ranker.model.phrases
        return explain(
            id_,
            image,
            self._score,
            float(self._curve(self._score(image))[0]),
            list(zip(self._voters, query.wanted.tolist(), strict=True)),
            summaries[self.model]["concepts"] if self.model else [],
            phrases.texts.tolist() if phrases else [],
        )

    def _read(self, entry: LoggedSearch, text: Floats | None) -> tuple[Query, Bools]:
        (state, visible, ranker, candidates), marks = self._snapshot, entry.marks
        # A mark on an example overrules it.
        told: list[tuple[Example, bool]] = [
            (example, wanted)
            for wanted, examples in ((True, entry.like), (False, entry.unlike))
            for example in examples
            if not isinstance(example, str) or example not in marks
        ]
        told += [(image, bool(mark.wanted)) for image, mark in marks.items()]
        answers = {image: wanted for image, wanted in told if isinstance(image, str)}
        known = self._store.rows.of(answers)
        self._voters += (inside := [i for i in answers if known.get(i, np.inf) < state.rows])
        rows = np.array([known[image] for image in inside], np.int64)
        features, wanted = [candidates.pool(entry.id, rows).features], [answers[i] for i in inside]
        for example, is_wanted in told:
            vector = outside_vector(example, state.encoder["name"], state.width)
            if vector is not None:
                features.append(ranker.model.features(vector[None]))
                wanted.append(is_wanted)
                self._voters.append(None)
        unmarked = visible.copy()
        unmarked[rows] = False
        marked = np.concatenate(features), np.array(wanted, bool)
        return Query(*marked, text, entry.user, entry.text or ""), unmarked

    def _allowed(self) -> Bools | None:
        if not (options := self._options).is_filtered:
            return None
        rows = self._store.rows.matching(options.folder, options.since, options.until)
        allowed = np.zeros(self._snapshot.state.rows, bool)
        allowed[rows[rows < len(allowed)]] = True
        return allowed

    def _rank(self, search: str, unmarked: Bools, allowed: Bools | None, depth: int) -> None:
        ranker, query = self._snapshot.ranker, self._query
        self._score, self._rows, pool, shown = self._snapshot.candidates.score(
            search, query, unmarked, allowed, depth
        )
        scores = self._score(pool)
        self._curve = Curve.of(ranker, query, self._score, scores[shown])
        self._places = np.flatnonzero(shown if allowed is None else shown & allowed[self._rows])
        self._scores = scores[self._places]
        self._relevance = self._curve(self._scores)
        method = self._options.method
        if method != "auto" and 0 < query.wanted.sum() < len(query.wanted) and len(self._places):
            images = pool.features[self._places]
            self._scores = feedback_scores(
                method, query.features, query.wanted, ranker.sample.features, images
            )
            # These scores have no calibration of their own, so each rank keeps its relevance.
            self._relevance[np.argsort(self._scores)] = np.sort(self._relevance)

    def _hits(self, chosen: Ints) -> list[Hit]:
        rows = self._rows[self._places[chosen]]
        images = self._store.rows.images(rows)
        values = zip(rows.tolist(), self._scores[chosen], self._relevance[chosen], strict=True)
        return [Hit.of(images[row], *scores) for row, *scores in values if row in images]
