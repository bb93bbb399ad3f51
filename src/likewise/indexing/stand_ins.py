"""An outside example is kept only as its vector. Before that loses its meaning, find its like."""

import numpy as np

from likewise.encoders import Encoder
from likewise.ranking.sample import SAMPLE, draw
from likewise.records import outside_vector
from likewise.store import Store, subjects

NEAREST = 3


def keep_stand_ins(store: Store, encoder: Encoder) -> None:
    state, visible = store.rows.visible()
    examples = {
        subjects.of_example(example): vector
        for search in store.searches.everything()
        for example in search.like + search.unlike
        if (vector := outside_vector(example, state.space, state.width)) is not None
    }
    if not examples or not visible.any():
        return
    model = encoder.blank_model(store.vectors.get(draw(visible, SAMPLE)))
    probes = model.looks(np.array(list(examples.values())))
    rows, best, start = np.zeros((len(probes), 0), int), np.zeros((len(probes), 0), np.float32), 0
    for batch in store.vectors.scan(0, state.rows):
        shown = np.flatnonzero(visible[start : start + len(batch)])
        best = np.hstack([best, probes @ model.looks(batch[shown]).T])
        rows = np.hstack([rows, np.tile(start + shown, (len(probes), 1))])
        kept = np.argsort(-best)[:, :NEAREST]
        rows, best = np.take_along_axis(rows, kept, 1), np.take_along_axis(best, kept, 1)
        start += len(batch)
    images = store.rows.images(np.unique(rows))
    nearest = ([images[row].id for row in theirs if row in images] for theirs in rows.tolist())
    store.encoder.keep_stand_ins(dict(zip(examples, nearest, strict=True)))
