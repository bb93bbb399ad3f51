"""The collection at one moment. A search works on one view, whatever changes meanwhile."""

from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Ints
from likewise.catalogue.candidates import Shortlists, Whole
from likewise.index import FastScanIndex, Index
from likewise.ranking.model import Model
from likewise.ranking.ranker import Ranker
from likewise.store import Store
from likewise.store.state import State

SAMPLE = 2000
#: Up to this many rows, every image is scored. Past it, an index proposes candidates.
SCORED_WHOLE = 50_000


class View:
    def __init__(self, store: Store, mixed_units: bool, earlier: "View | None") -> None:
        self._store, self._mixed_units = store, mixed_units
        self.state, self.visible = store.vectors.visible()
        self.count = int(np.count_nonzero(self.visible))
        # Rows never change, so what was worked out for them carries over from the earlier view.
        self._whole: Whole | None = None
        self._index: Index | None = None
        if earlier is not None and earlier.state.identity == self.state.identity:
            self._whole, self._index = earlier._whole, earlier._index

    def is_current(self, state: State) -> bool:
        mine = self.state.identity, self.state.generation, self.state.model
        return mine == (state.identity, state.generation, state.model)

    def vectors(self, rows: Ints) -> Floats:
        return self._store.vectors.get(rows, self.state.width or 0)

    def draw(self, count: int) -> Ints:
        """Visible rows, spread evenly. The draw changes little as images are added."""
        rows = np.flatnonzero(self.visible)
        lots = rows.astype(np.uint32) * np.uint32(2654435761)  # Fibonacci hashing
        drawn = np.argpartition(lots, count)[:count] if count < len(rows) else np.arange(len(rows))
        return rows[drawn[np.argsort(lots[drawn])]]

    @cached_property
    def folders(self) -> list[str]:
        return self._store.files.folders()

    @cached_property
    def sample(self) -> Floats:
        return self.vectors(self.draw(SAMPLE))

    @cached_property
    def blank(self) -> Model:
        return Model.blank(self.sample, mixed_units=self._mixed_units)

    @cached_property
    def ranker(self) -> Ranker:
        if self.state.model is None:
            return Ranker(self.blank, self.sample)
        return Ranker(Model.from_bytes(self._store.models.arrays(self.state.model)), self.sample)

    @cached_property
    def candidates(self) -> Whole | Shortlists:
        if self.state.rows <= SCORED_WHOLE or self._mixed_units:
            self._whole = Whole(self.ranker, self.state, self._store.vectors.scan, self._whole)
            return self._whole
        self._whole, self._index = None, self._index or self._open_index()
        self._index.catch_up(self.state.rows, self._store.vectors.scan)
        return Shortlists(self.ranker, self._index, self.vectors, self.visible)

    def _open_index(self) -> Index:
        database, name = self._store.database, self.state.identity
        return database.vector_index(name, self.sample) or FastScanIndex(
            database.cache / f"index-{name}.npz", lambda count: self.vectors(self.draw(count))
        )
