"""The vectors of examples from outside the collection, whichever encoder they came from."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats, unit
from likewise.records import Example, outside_vector
from likewise.store import Store, subjects
from likewise.store.state import State


def outside_vectors(store: Store, state: State, examples: Sequence[Example]) -> list[Floats | None]:
    """None for an id, and for an example that nothing stands for with today's encoder."""
    found = [outside_vector(example, state.space, state.width) for example in examples]
    stale = {
        place: subjects.of_example(example)
        for place, example in enumerate(examples)
        if found[place] is None and not isinstance(example, str)
    }
    stand_ins = store.encoder.stand_ins(stale.values()) if stale else {}
    for place, key in stale.items():
        if len(vectors := store.rows.vectors(stand_ins.get(key, ()))[1]):
            length = np.linalg.norm(vectors, axis=1).mean()
            found[place] = unit(vectors.mean(0)) * length
    return found
