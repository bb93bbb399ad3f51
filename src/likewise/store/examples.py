"""The vectors of examples that have no row: from outside the collection, or gone from it."""

from collections.abc import Iterable, Sequence, Set

import numpy as np

from likewise.common.arrays import Floats, unit
from likewise.records.log import Example, LoggedSearch, Substitute, id_of, ids_in, outside_vector
from likewise.store import Store
from likewise.store.log import query_keys
from likewise.store.state import State


def outside_vectors(store: Store, state: State, examples: Sequence[Example]) -> list[Floats | None]:
    """None for one that nothing stands for with today's encoder."""

    def standing_in(found: Substitute) -> Floats | None:
        if (kept := outside_vector(found.kept, state.space, state.width)) is not None:
            return kept
        if not len(near := store.rows.vectors(found.images)[1]):
            return None
        vector: Floats = unit(near.mean(0)) * np.linalg.norm(near, axis=1).mean()
        return vector

    vectors = [outside_vector(example, state.space, state.width) for example in examples]
    stale = [place for place, vector in enumerate(vectors) if vector is None]
    for place, found in zip(stale, store.substitutes.of(examples[p] for p in stale), strict=True):
        vectors[place] = found and standing_in(found)
    return vectors


def substitutes_for(
    store: Store, searches: Iterable[LoggedSearch], leaving: Set[str] = frozenset()
) -> list[tuple[Example, Substitute]]:
    """What it takes to rank by these searches without the images that are missing or leaving."""
    state, visible = store.rows.visible()
    told = {
        query_keys.of_example(one): one
        for search in searches
        for one in (*search.like, *search.unlike, *search.marks)
        if outside_vector(one, state.space, state.width) is None
    }
    rows = store.rows.of(ids_in(told.values()))
    shown = {id_ for id_, row in rows.items() if row >= state.rows or visible[row]} - leaving
    hidden = dict(zip(*store.rows.vectors(rows.keys() - shown), strict=True))
    gone = [one for one in told.values() if id_of(one) not in shown]
    found = []
    stored = store.substitutes.of(gone)
    for one, old, vector in zip(gone, stored, outside_vectors(store, state, gone), strict=True):
        vector = hidden.get(id_of(one), vector)
        if vector is not None:
            found.append((one, Substitute(old.images if old else [], as_outside(state, vector))))
    return found


def as_outside(state: State, vector: Floats) -> dict[str, object]:
    return {"encoder": state.space, "vector": vector.tolist()}
