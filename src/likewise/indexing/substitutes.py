"""An example without a file cannot be encoded again, so its nearest images stand in for it."""

from collections.abc import Container, Sequence
from contextlib import suppress

import numpy as np

from likewise.common.arrays import Floats
from likewise.encoders import Encoder
from likewise.errors import UnreadableImageError
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.indexing.encoding import Encoding
from likewise.ranking.images.sample import SAMPLE, draw
from likewise.records.log import Example, Substitute, id_of, ids_in, outside_of
from likewise.store import Store
from likewise.store.examples import as_outside, outside_vectors
from likewise.store.log import query_keys

NEAREST = 3


def keep_substitutes(store: Store, encoder: Encoder, staying: Container[str]) -> None:
    """`staying` has the ids of the images that the next encoder has encoded."""
    examples = [one for one in _examples(store) if id_of(one) not in staying]
    stored = dict(zip(*store.rows.vectors(ids_in(examples)), strict=True))
    others = outside_vectors(store, store.state(), examples)
    known = [
        (one, vector)
        for one, other in zip(examples, others, strict=True)
        if (vector := stored.get(id_of(one), other)) is not None
    ]
    if known:
        nearest = _nearest(store, encoder, np.array([vector for _, vector in known]))
        store.substitutes.keep(
            (one, Substitute(ids, as_outside(store.state(), vector)))
            for (one, vector), ids in zip(known, nearest, strict=True)
        )


def reencode_cropped_examples(store: Store, encoder: ActiveEncoder) -> None:
    """Give each example that was cut from an image of the collection a vector of this encoder."""
    parts = [one for one in outside_of(_examples(store)) if "box" in one]
    images, new = store.images.by_id(one["image"] for one in parts), []
    for one, old in zip(parts, store.substitutes.of(parts), strict=True):
        for path in images[one["image"]].paths[:1] if one["image"] in images else ():
            with suppress(UnreadableImageError):
                [outcome] = encoder.encodings([encoder.cut(path, tuple(one["box"]))])
                if isinstance(outcome, Encoding):
                    kept = as_outside(store.state(), outcome.vector)
                    new.append((one, Substitute(old.images if old else [], kept)))
    store.substitutes.keep(new)


def _examples(store: Store) -> Sequence[Example]:
    found = (one for search in store.searches.everything() for one in search.like + search.unlike)
    return list({query_keys.of_example(one): one for one in found}.values())


def _nearest(store: Store, encoder: Encoder, vectors: Floats) -> list[list[str]]:
    state, visible = store.rows.visible()
    if not visible.any():
        return [[] for _ in vectors]
    # Among a few images, a number that varies only in an example would outweigh all the others.
    sample = np.vstack([store.vectors.get(draw(visible, SAMPLE)), vectors[:SAMPLE]])
    model = encoder.blank_model(sample)
    probes = model.looks(vectors)
    rows, best, start = np.zeros((len(probes), 0), int), np.zeros((len(probes), 0), np.float32), 0
    for batch in store.vectors.scan(0, state.rows):
        shown = np.flatnonzero(visible[start : start + len(batch)])
        best = np.hstack([best, probes @ model.looks(batch[shown]).T])
        rows = np.hstack([rows, np.tile(start + shown, (len(probes), 1))])
        kept = np.argsort(-best)[:, :NEAREST]
        rows, best = np.take_along_axis(rows, kept, 1), np.take_along_axis(best, kept, 1)
        start += len(batch)
    images = store.rows.images(np.unique(rows))
    return [[images[row].id for row in theirs if row in images] for theirs in rows.tolist()]
