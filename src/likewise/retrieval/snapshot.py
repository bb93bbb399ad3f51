"""The collection at one moment, ready to be searched.

What changes slowly is kept apart from what is appended. The ranker, with its model and its sample,
is prepared whole and then swapped in. A new image only appends a row to the candidates.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, Memo, no_memo
from likewise.common.machine import LruCache, Once, give_way
from likewise.common.progress import Progress
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.ranking.images import parts
from likewise.ranking.images.model import Model
from likewise.ranking.images.moments import Moments
from likewise.ranking.images.sample import SAMPLE, checksums, draw
from likewise.ranking.ranker import Ranker
from likewise.retrieval import background_cache
from likewise.retrieval.candidates import Candidates, ExhaustiveCandidates, StoredRows
from likewise.retrieval.indexes import Indexes, drop_outdated
from likewise.retrieval.shortlists import Shortlists
from likewise.store import Store
from likewise.store.log.fits import Grounds
from likewise.store.state import State

#: Up to this many rows, every image is scored. Past it, an index proposes candidates.
SCORED_WHOLE, SCORED_WHOLE_WITH_PARTS = 50_000, 10_000
#: Up to this many rows, all the vectors are read to draw the sample.
DRAWN_BY_VECTORS = SCORED_WHOLE
#: Parts are used once this share of the images have them.
WITH_PARTS = 0.5
#: When this share of the images has come or gone, a new ranker is prepared in the background.
#: At the second share, the old one no longer describes the collection, and searches wait.
AGED, UNFIT = 0.02, 0.1
TERMS_KEPT = 256
#: So many rankers of stored tags are kept beside today's. Each may hold all the vectors again.
PINNED_KEPT = 2


@dataclass(frozen=True)
class Contents:
    """Which rows a search may return."""

    state: State
    visible: Bools
    count: int
    folders: Once[list[str]]
    moments: Moments
    #: The rows whose descriptions hold a term, and whether each does as a name.
    saying: Callable[[str], tuple[Ints, Bools]]


class Kept:
    """What was worked out with one ranker, and is slow to work out again."""

    def __init__(self) -> None:
        self.classifiers, self.matches, self.judges = LruCache(2), LruCache(32), LruCache(512)


class PreparedRanker(NamedTuple):
    contents: Contents
    ranker: Ranker
    candidates: Candidates
    kept: Kept
    #: The rows of the ranker's sample, and the version of its model. A blank one has none.
    sampled: Ints
    version: int | None

    def drift(self, now: Contents) -> float:
        """The share of the images that have come or gone since."""
        if self.contents is now:
            return 0
        if self.contents.state.identity != now.state.identity:
            return np.inf
        before, after = sorted((self.contents.visible, now.visible), key=len)
        changed = np.count_nonzero(before != after[: len(before)])
        return int(changed + np.count_nonzero(after[len(before) :])) / self.contents.count


class Snapshot(NamedTuple):
    """A round works on one of these, whatever changes meanwhile."""

    state: State
    contents: Contents
    ranker: Ranker
    candidates: Candidates
    kept: Kept

    @property
    def visible(self) -> Bools:
        return self.contents.visible

    @property
    def moments(self) -> Moments:
        return self.contents.moments


class Snapshots:
    """Follows the database, so that what another process changes is seen at the next call."""

    def __init__(self, store: Store, encoder: ActiveEncoder) -> None:
        self._store, self._encoder = store, encoder
        self._contents: Contents | None = None
        self._prepared: PreparedRanker | None = None
        self._indexes: Indexes | None = None
        self._reading, self._preparing, self._opening = (threading.Lock() for _ in range(3))
        self._background = ThreadPoolExecutor(1, "likewise-ranker", give_way)
        # A search waits for this work, so it must not give way.
        self._beside = ThreadPoolExecutor(2, "likewise-loader")
        self._renewal: Future[PreparedRanker] | None = None
        self._adopting = False
        self._grounds, self._pinned = LruCache(2), LruCache(PINNED_KEPT)
        #: For stored tags: their models, their unpacked scorers, and fits that were just made.
        self.models, self.scorers, self.fits = LruCache(4), LruCache(16), LruCache(16)
        self.overviews = LruCache(2)

    def contents(self) -> Contents:
        with self._reading:
            known = self._contents
            if known is None or _version(known.state) != _version(self._store.state()):
                state, visible = self._store.rows.visible()
                count, folders = int(np.count_nonzero(visible)), Once(self._store.files.folders)
                moments = self._store.moments.among(state.rows)
                saying = lru_cache(TERMS_KEPT)(partial(self._store.descriptions.saying, state.rows))
                known = self._contents = Contents(state, visible, count, folders, moments, saying)
            return known

    def current(self) -> Snapshot | None:
        """None while there is no image."""
        return self.at(now) if (now := self.contents()).count else None

    def at(self, now: Contents, grounds: Grounds | None = None) -> Snapshot:
        """With today's ranker, or with the model and the sample that a stored fit rests on."""
        prepared = self._prepared
        if grounds is None:
            prepared = self._todays(now)
        elif not (prepared and self._rests_on(prepared, now, grounds)):
            key = now.state.identity, grounds.id
            prepared = self._pinned.get(key, partial(self._pin, now, grounds))
        prepared.candidates.catch_up(now.state.rows)
        state = now.state._replace(model=prepared.version)
        return Snapshot(state, now, prepared.ranker, prepared.candidates, prepared.kept)

    def grounds(self, now: Contents, *, with_model: bool) -> Grounds:
        """The current model, or a blank one, and the current sample, to be stored with a fit."""
        prepared = self._todays(now)
        if with_model or prepared.version is None:
            return self._grounds_of(prepared)
        blank = self._encoder().blank_model(self._store.vectors.get(prepared.sampled))
        *_, uses_parts, sample, _ = self._grounds_of(prepared)
        return Grounds.of(None, None, uses_parts, sample or [], blank.to_bytes())

    def _todays(self, now: Contents) -> PreparedRanker:
        prepared = self._prepared
        if prepared is None or not self._serves(prepared, now):
            prepared = self._prepare(now, UNFIT)
        elif prepared.drift(now) > AGED and (self._renewal is None or self._renewal.done()):
            self._renewal = self._background.submit(self._prepare, now, AGED)
        return prepared

    def _grounds_of(self, prepared: PreparedRanker) -> Grounds:
        def make() -> Grounds:
            ids, version = self._store.rows.ids_of(prepared.sampled), prepared.version
            sample = [ids[row] for row in prepared.sampled.tolist() if row in ids]
            ranker, marks = prepared.ranker, version and self._store.models.get(version).marks
            return Grounds.of(version, marks, ranker.uses_parts, sample, ranker.model.to_bytes())

        return self._grounds.get(prepared.kept, make)

    def _rests_on(self, prepared: PreparedRanker, now: Contents, grounds: Grounds) -> bool:
        is_usable = prepared.contents.state.identity == now.state.identity
        return is_usable and self._grounds_of(prepared).id == grounds.id

    def _pin(self, now: Contents, grounds: Grounds) -> PreparedRanker:
        """Prepare a stored fit's ranker. If most of its sample is gone, a new one is drawn."""
        grounds = self._store.fits.whole(grounds)
        assert grounds.sample is not None
        assert grounds.model is not None
        found, count = self._store.rows.of(grounds.sample), now.state.rows
        rows = np.array([found[i] for i in grounds.sample if found.get(i, count) < count], int)
        rows = rows if 2 * len(rows) > len(grounds.sample) else self._sample(now)
        codes = self._store.parts.get(rows) if grounds.uses_parts else None
        return self._made(now, rows, codes, grounds.model, grounds.version, keep=False)

    def meanwhile(self, work: Callable[[], object]) -> None:
        """Do something on another core that a search will soon need."""
        self._beside.submit(work)

    def adopt(self) -> None:
        """Prepare for a model that was just learned. Searches go on with the old one till then."""
        if self._prepared is not None and (now := self.contents()).count:
            self._adopting = True
            try:
                self._prepare(now, UNFIT)
            finally:
                self._adopting = False

    def build_indexes(self, progress: Progress) -> None:
        """For whoever has added images, so that the next search finds its indexes ready."""
        drop_outdated(self._store)
        if self._store.state().rows > min(SCORED_WHOLE, SCORED_WHOLE_WITH_PARTS):
            now = self.contents()
            with self._preparing:
                uses_parts = self._parts(draw(now.visible, SAMPLE)) is not None
                indexes = self._needed(now, uses_parts=uses_parts)
            if indexes:
                indexes.wholes.build(now.state.rows, progress)
            if indexes and uses_parts:
                indexes.parts().build(now.state.rows, progress)

    def close(self) -> None:
        for threads in (self._background, self._beside):
            threads.shutdown(cancel_futures=True)
        if self._indexes:
            self._indexes.close()
        self._contents = self._prepared = self._indexes = None
        self._pinned = LruCache(PINNED_KEPT)

    def _serves(self, prepared: PreparedRanker, now: Contents) -> bool:
        has_model = self._adopting or _model(prepared.contents.state) == _model(now.state)
        return has_model and prepared.drift(now) <= UNFIT

    def _prepare(self, now: Contents, drift: float) -> PreparedRanker:
        with self._preparing:
            old, version = self._prepared, now.state.model
            if old and _model(old.contents.state) == _model(now.state) and old.drift(now) <= drift:
                return old  # another thread has done it meanwhile
            codes = self._parts(rows := self._sample(now))
            arrays = self._store.models.arrays(version) if version else None
            self._prepared = prepared = self._made(
                now, rows, codes, arrays, version, keep=len(rows) == SAMPLE
            )
            return prepared

    def _made(
        self,
        now: Contents,
        rows: Ints,
        codes: parts.Codes | None,
        arrays: bytes | None,
        version: int | None,
        *,
        keep: bool,
    ) -> PreparedRanker:
        """With `keep`, what is slow to work out stays on the disk."""
        indexes = self._needed(now, uses_parts=codes is not None)
        of_parts = indexes.parts if indexes and codes is not None else None
        if of_parts:
            self.meanwhile(of_parts)
        sample = self._store.vectors.get(rows)
        memo: Memo = no_memo
        if keep:
            memo = background_cache.on_disk(self._store, now.state.identity, arrays, sample, codes)

        def blank() -> Floats:
            return np.frombuffer(self._encoder().blank_model(sample).to_bytes(), "u1")

        model = Model.from_bytes(arrays or memo("blank", blank).tobytes())
        ranker = Ranker(model, sample, codes, memo)
        stored = StoredRows(self._store, ranker.features)
        candidates: Candidates = (
            Shortlists(ranker, stored, rows, indexes.wholes, of_parts)
            if indexes
            else ExhaustiveCandidates(ranker, stored)
        )
        candidates.catch_up(now.state.rows)
        return PreparedRanker(now, ranker, candidates, Kept(), rows, version if arrays else None)

    def _sample(self, now: Contents) -> Ints:
        """Drawn by the vectors themselves, so that the order of indexing changes no relevance.
        A collection that is too large to read at each start is drawn by its row numbers.
        """
        if now.state.rows > DRAWN_BY_VECTORS:
            return draw(now.visible, SAMPLE)
        keys = [checksums(batch) for batch in self._store.vectors.scan(0, now.state.rows)]
        return draw(now.visible, SAMPLE, np.concatenate(keys))

    def _parts(self, rows: Ints) -> parts.Codes | None:
        if not self._store.parts.exist():
            return None
        codes = self._store.parts.get(rows)
        return codes if parts.present(codes).mean() >= WITH_PARTS else None

    def _needed(self, now: Contents, *, uses_parts: bool) -> Indexes | None:
        """None if every image is to be scored."""
        most = min(SCORED_WHOLE, SCORED_WHOLE_WITH_PARTS) if uses_parts else SCORED_WHOLE
        if now.state.rows <= most or not now.count or self._encoder().mixed_units:
            return None
        with self._opening:
            if self._indexes is None or self._indexes.identity != now.state.identity:
                self._indexes = Indexes.open(self._store, now.state)
            return self._indexes


def _version(state: State) -> tuple[object, ...]:
    return state.identity, state.generation, _model(state)


def _model(state: State) -> tuple[int, int] | None:
    return None if state.model is None else (state.model, state.refits)
