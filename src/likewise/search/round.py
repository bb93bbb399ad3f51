"""The ranking of one search, with the marks that it has so far."""

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.catalogue import Catalogue
from likewise.catalogue.examples import outside_vector
from likewise.ranking.calibration import Curve
from likewise.ranking.feedback import feedback_scores
from likewise.ranking.ranker import Query
from likewise.search.hit import Hit
from likewise.search.options import Options
from likewise.store.searches import Example, LoggedSearch

CUT_OFF_DEPTH = 250
#: The relevance at which a mark teaches most: in doubt, but leaning to yes, which teaches more.
MOST_TELLING = 0.6


class Round:
    def __init__(
        self, catalogue: Catalogue, entry: LoggedSearch, options: Options, *, recorded: bool
    ) -> None:
        self._store, self._options = catalogue.store, options
        self.view = view = catalogue.view()
        text = None
        if entry.text and (catalogue.encoder.reads_text or not (entry.like or entry.history)):
            # Only a search that goes on is worth a write: its words will be needed again.
            keep = recorded and bool(entry.history) and not self._store.database.read_only
            text = catalogue.phrases([entry.text], keep=keep)[entry.text]
        if not view.count:
            return
        #: The id of each of the query's images, or None for an example from outside.
        self.voters: list[str | None] = []
        self.query, unmarked = self._read(entry, text)
        allowed, depth = self._allowed(), options.limit or CUT_OFF_DEPTH
        while True:
            self._score(entry.id, unmarked, allowed, depth)
            passing = np.count_nonzero(self._relevance >= (options.min_relevance or 0))
            if options.limit is not None or passing < depth or len(self._rows) >= view.state.rows:
                break
            depth = 2 * int(passing)  # the cut-off may lie beyond the shortlist

    def _read(self, entry: LoggedSearch, text: Floats | None) -> tuple[Query, Bools]:
        view, marks = self.view, entry.marks
        # A mark on an example overrules it.
        told: list[tuple[Example, bool]] = [
            (example, wanted)
            for wanted, examples in ((True, entry.like), (False, entry.unlike))
            for example in examples
            if not isinstance(example, str) or example not in marks
        ]
        told += [(image, bool(mark.wanted)) for image, mark in marks.items()]
        verdicts = {image: wanted for image, wanted in told if isinstance(image, str)}
        known = self._store.images.rows(verdicts)
        self.voters += (inside := [i for i in verdicts if known.get(i, np.inf) < view.state.rows])
        rows = np.array([known[image] for image in inside], np.int64)
        features, wanted = [view.candidates.features(entry.id, rows)], [verdicts[i] for i in inside]
        for example, is_wanted in told:
            vector = outside_vector(example, view.state.encoder["name"], view.state.width)
            if vector is not None:
                features.append(view.ranker.model.features(vector[None]))
                wanted.append(is_wanted)
                self.voters.append(None)
        unmarked = view.visible.copy()
        unmarked[rows] = False
        marked = np.concatenate(features), np.array(wanted, bool)
        return Query(*marked, text, entry.user, entry.text or ""), unmarked

    def _allowed(self) -> Bools | None:
        if not (options := self._options).is_filtered:
            return None
        rows = self._store.images.matching(options.folder, options.since, options.until)
        allowed = np.zeros(self.view.state.rows, bool)
        allowed[rows[rows < len(allowed)]] = True
        return allowed

    def _score(self, search: str, unmarked: Bools, allowed: Bools | None, depth: int) -> None:
        ranker, query = self.view.ranker, self.query
        self.scorer, self._rows, self._pool, shown = self.view.candidates.score(
            search, query, unmarked, allowed, depth
        )
        scores = self.scorer(self._pool)
        self.curve = Curve.of(ranker, query, self.scorer, scores[shown])
        self._places = np.flatnonzero(shown if allowed is None else shown & allowed[self._rows])
        self._scores = scores[self._places]
        self._relevance = self.curve(self._scores)
        method = self._options.method
        if method != "auto" and 0 < query.wanted.sum() < len(query.wanted) and len(self._places):
            images = self._pool.features[self._places]
            self._scores = feedback_scores(
                method, query.features, query.wanted, ranker.sample.features, images
            )
            # These scores have no calibration of their own, so each rank keeps its relevance.
            self._relevance[np.argsort(self._scores)] = np.sort(self._relevance)

    def hits(self) -> list[Hit]:
        if not self.view.count:
            return []
        limit, cut = self._options.limit, self._options.min_relevance or 0
        passing = int(np.count_nonzero(self._relevance >= cut))
        return self._hits(top(self._scores, passing if limit is None else min(limit, passing)))

    def suggestions(self, k: int) -> list[Hit]:
        if not self.view.count:
            return []
        return self._hits(top(-np.abs(self._relevance - MOST_TELLING), k))

    def _hits(self, chosen: Ints) -> list[Hit]:
        rows = self._rows[self._places[chosen]].tolist()
        images = self._store.images.by_row(rows)
        values = zip(rows, self._scores[chosen], self._relevance[chosen], strict=True)
        return [Hit.of(images[row], *scores) for row, *scores in values if row in images]
