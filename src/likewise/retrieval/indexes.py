"""A large collection's indexes. They hold the encoder's own vectors, and outlive every ranker."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats, unit
from likewise.common.machine import Once
from likewise.ranking.images import parts
from likewise.ranking.images.sample import SAMPLE, draw
from likewise.retrieval.nearest import FastScanIndex, Index, LaggingIndex, PartIndex, keys
from likewise.retrieval.nearest.pgvector import MOST_NUMBERS, PgvectorIndex
from likewise.store import Store
from likewise.store.databases.postgres import PostgreSQL
from likewise.store.state import State

#: A search adds up to so many rows itself, which takes some tenths of a second.
WHOLES_AT_ONCE, PARTS_AT_ONCE = 5_000, 500


class Indexes(NamedTuple):
    identity: str
    wholes: LaggingIndex
    parts: Once[LaggingIndex]

    @classmethod
    def open(cls, store: Store, state: State) -> Self:
        return cls(state.identity, _of_wholes(store, state), Once(partial(_of_parts, store, state)))

    def close(self) -> None:
        for index in (self.wholes, *self.parts.made):
            index.close()


def drop_outdated(store: Store) -> None:
    """Delete the cached files of vectors that have since been replaced."""
    identity = store.state().identity
    for kind in ("index", "parts", "groups", "background"):
        store.database.drop_cached(kind, but_of=identity)


def _of_wholes(store: Store, state: State) -> LaggingIndex:
    def drawn(count: int) -> Floats:
        return store.vectors.get(draw(store.rows.visible()[1], count))

    def exactly(vectors: Floats, probes: Floats) -> Floats:
        return keys(vectors, centre()) @ probes.T

    centre = Once(lambda: unit(drawn(SAMPLE)).mean(0))
    index: Index
    if isinstance(store.database, PostgreSQL) and (state.width or 0) <= MOST_NUMBERS:
        index = PgvectorIndex(store.database, state.identity, centre)
    else:
        index = FastScanIndex(store.database.cache / f"index-{state.identity}.npz", drawn)
    return LaggingIndex(index, store.vectors.scan, exactly, WHOLES_AT_ONCE)


def _of_parts(store: Store, state: State) -> LaggingIndex:
    def drawn(count: int) -> parts.Codes:
        return store.parts.get(draw(store.rows.visible()[1], count))

    def exactly(codes: parts.Codes, probes: Floats) -> Floats:
        return np.column_stack([each.max(1) for each in map(parts.Products(codes), probes)])

    index = PartIndex(store.database.cache / f"parts-{state.identity}.npz", state.width or 0, drawn)
    return LaggingIndex(index, store.parts.scan, exactly, PARTS_AT_ONCE)
