"""Turn the clicks in one query's visits into evidence for ranking, without `learn`."""

import math
import threading
from array import array
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from likewise.common.arrays import Floats, Ints, top, unit
from likewise.common.machine import LruCache
from likewise.ranking.images.model import Model
from likewise.ranking.lists.clicks import Impressions, Lifts, Tally, most_seen
from likewise.store import Store
from likewise.text.phrasing import gist

#: Hardly anyone looks further down a list, so only clicks count there.
DEEPEST = 200
#: So many of the surest images of each kind stand for the clicks in a search, or in a model.
VERDICTS, LEAST_VERDICT = 30, 0.1
QUERIES_KEPT, FITS_KEPT = 10_000, 256
#: Past this many visits, a query is refitted only when they have grown by 1 / EXACT_VISITS.
EXACT_VISITS = 200


class Clicks:
    """The fitted clicks of one query."""

    def __init__(self, store: Store, model: Model, ids: list[str], shown: Impressions) -> None:
        self.visits, self._tally = len(shown.visitors), Tally.of(shown, len(ids))
        rows, self._places = store.rows.of(ids), {id_: place for place, id_ in enumerate(ids)}
        self._smoothed = most_seen(self._tally, np.array([id_ in rows for id_ in ids]))
        self._ids = [ids[place] for place in self._smoothed.tolist()]
        vectors = store.vectors.get(np.array([rows[id_] for id_ in self._ids], int))
        looks = unit(model.centred(vectors)) if len(vectors) else np.zeros((0, len(model.mean)))
        self._lifts = Lifts.fit(self._tally, self._smoothed, looks.astype(np.float32))

    def cues(self, ids: Iterable[str], looks: Floats) -> Floats:
        """As `Lifts.shared`, with each image's own part added."""
        places = np.array([self._places.get(id_, -1) for id_ in ids])
        own = self._lifts.own[places] * (places >= 0)[:, None]
        return np.asarray(self._lifts.shared(looks) + own)

    @cached_property
    def verdicts(self) -> dict[str, float]:
        """From 1 to -1, by the images' ids. There are none unless some image is wanted."""
        each = self._lifts.verdicts(self._tally, self._smoothed)
        if each.max(initial=0) < LEAST_VERDICT:
            return {}
        chosen = np.r_[top(each, VERDICTS), top(-each, VERDICTS)].tolist()
        return {self._ids[n]: float(each[n]) for n in chosen if abs(each[n]) >= LEAST_VERDICT}


class Visits:
    """One query's visits as arrays, which only grow."""

    def __init__(self, text: str) -> None:
        self._text, self._last, self.lock = text, 0, threading.Lock()
        self._codes: dict[str, int] = {}
        self._images, self._places, self._clicked = array("i"), array("h"), array("b")
        self._sizes, self._visitors, self._firsts = array("i"), array("q"), array("q")

    def __len__(self) -> int:
        return len(self._sizes)

    def catch_up(self, store: Store) -> None:
        query = gist(self._text)
        for row in store.visits.of_query(self._text, self._last):
            if row.shown and gist(row.text) == query:
                self._append(row)
            self._last = row.number

    def fit(self, store: Store, model: Model, until: float = math.inf) -> Clicks | None:
        """Fit the visits first logged up to the number `until`. None if nobody has clicked."""
        firsts = np.array(self._firsts)
        # A visit that has gained clicks is here again, and only its latest form counts.
        latest = len(firsts) - 1 - np.unique(firsts[::-1], return_index=True)[1]
        counts = np.zeros(len(firsts), bool)
        counts[latest] = firsts[latest] <= until
        is_kept, sizes = np.repeat(counts, self._sizes), np.array(self._sizes)[counts]
        clicked = np.array(self._clicked, bool)[is_kept]
        if not clicked.any():
            return None
        images, places = (np.array(one)[is_kept] for one in (self._images, self._places))
        visits: Ints = np.repeat(np.arange(len(sizes)), sizes)
        shown = Impressions(images, places, clicked, visits, np.array(self._visitors)[counts])
        return Clicks(store, model, list(self._codes), shown)

    def _append(self, row: Any) -> None:
        """Add a visit. A clicked image that is not in its list is placed at the list's end."""
        codes, clicked = self._codes, {*row.clicked}
        ids = list(dict.fromkeys([*row.shown[:DEEPEST], *row.clicked]))
        self._images.extend([codes.setdefault(id_, len(codes)) for id_ in ids])
        self._places.extend(range(len(ids)))
        self._clicked.extend([id_ in clicked for id_ in ids])
        self._sizes.append(len(ids))
        self._visitors.append(row.first if row.user is None else hash(row.user))
        self._firsts.append(row.first)


class ClickMemory:
    """Reads each visit once, and keeps the latest fits."""

    def __init__(self, store: Store) -> None:
        self._store, self._visits, self._fits = store, LruCache(QUERIES_KEPT), LruCache(FITS_KEPT)
        self._forgets = 0

    def of(self, text: str, model: Model, version: Hashable) -> Clicks | None:
        """`version` changes when the model or the images do."""
        if not (state := self._store.state()).visits and state.forgets == self._forgets:
            return None
        if state.forgets != self._forgets:
            self._visits, self._fits = LruCache(QUERIES_KEPT), LruCache(FITS_KEPT)
            self._forgets = state.forgets
        visits = self._visits.get(gist(text), lambda: Visits(text))
        with visits.lock:
            visits.catch_up(self._store)
            if not (count := len(visits)):
                return None
            step = min(count, EXACT_VISITS), int(EXACT_VISITS * math.log(count))
            return self._fits.get(
                (gist(text), step, version), lambda: visits.fit(self._store, model)
            )
