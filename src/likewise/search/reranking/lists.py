"""Reorder another engine's list by what its pictures show."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from likewise import limits
from likewise.arguments import as_name
from likewise.arrays import Floats
from likewise.encoders import Encoder
from likewise.errors import LikewiseError, Unreadable
from likewise.indexing.active import ActiveEncoder
from likewise.media.decoder import Decoder
from likewise.ranking import parts
from likewise.records import Hit
from likewise.search.reranking.consensus import (
    FEWEST_WITH_PARTS,
    MOST_WITH_PARTS,
    consensus,
    with_parts,
)
from likewise.search.snapshot import Snapshots
from likewise.store import Store, names

FEWEST_FOR_A_CENTRE = 200

#: An item's vector, and the record of its parts.
Encoded = tuple[Floats, bytes | None]

logger = logging.getLogger(__name__)


def rerank(
    store: Store,
    encoder: ActiveEncoder,
    snapshots: Snapshots,
    decoder: Decoder,
    items: Sequence[object],
    method: str,
    near: Path | None,
) -> list[tuple[int, Hit]]:
    """Every item, with its position in `items`. Those that cannot be read come last."""
    if method not in ("auto", "codebook"):
        raise LikewiseError(f"Unknown method {method!r}. Use auto or codebook.")
    limits.at_most(len(items), limits.RERANK_ITEMS, "items to rerank")
    given = [as_name(item) for item in items]
    ids = names.find(store, given, near)
    images = store.images.by_id(ids.values())
    hits = [
        Hit.of(images[ids[name]], 0, 0)
        if name in ids
        else Hit(name, names.local_path(name, near), 0, 0)
        for name in given
    ]
    if method == "codebook":
        outcomes = _by_codebook(decoder, hits)
    else:
        stored = _stored(store, list(images))
        found = _encoded(encoder, hits, [stored.get(ids.get(name, "")) for name in given])
        outcomes = _by_model(snapshots, found, encoder())
    scores = {place: s for place, s in enumerate(outcomes) if not isinstance(s, Unreadable)}
    low, high = min([0, *scores.values()]), max([1e-6, *scores.values()])
    ranked = [
        (place, replace(hits[place], score=score, relevance=(score - low) / (high - low)))
        for place, score in sorted(scores.items(), key=lambda pair: -pair[1])
    ]
    for place, outcome in enumerate(outcomes):
        if isinstance(outcome, Unreadable):
            logger.warning("%r goes last: %s.", given[place], outcome.reason)
            ranked.append((place, replace(hits[place], score=low - 1)))
    return ranked


def _stored(store: Store, ids: list[str]) -> dict[str, Encoded]:
    ids, vectors = store.rows.vectors(ids)
    records: dict[str, bytes] = {}
    if 0 < len(ids) <= MOST_WITH_PARTS:
        rows = store.rows.of(ids)
        codes = store.parts.get(np.array(list(rows.values())))
        records = {id_: code.tobytes() for id_, code in zip(rows, codes, strict=True)}
    return {id_: (vector, records.get(id_)) for id_, vector in zip(ids, vectors, strict=True)}


def _encoded(
    encoder: ActiveEncoder, hits: list[Hit], stored: list[Encoded | None]
) -> list[Encoded | Unreadable]:
    """For each hit, or else the reason why it has no vector. Files from outside are encoded."""
    found = [one or Unreadable("it is not indexed now") for one in stored]
    outside = {n: hit.path for n, hit in enumerate(hits) if stored[n] is None and hit.path}
    if encoder().reads_pictures:
        for place, one in zip(outside, encoder.encodings(list(outside.values())), strict=True):
            found[place] = one if isinstance(one, Unreadable) else (one.vector, one.parts)
    return found


def _by_model(
    snapshots: Snapshots, found: list[Encoded | Unreadable], encoder: Encoder
) -> list[float | Unreadable]:
    readable, scores = [one for one in found if not isinstance(one, Unreadable)], iter(())
    if readable:
        vectors, now = np.array([vector for vector, _ in readable]), snapshots.contents()
        snapshot = (now.count >= FEWEST_FOR_A_CENTRE or now.state.model) and snapshots.current()
        model = snapshot.ranker.model if snapshot else encoder.blank_model(vectors)
        values, width = consensus(model.features(vectors)), vectors.shape[1]
        if FEWEST_WITH_PARTS <= len(readable) <= MOST_WITH_PARTS:
            codes = parts.read([record for _, record in readable], width)
            values = with_parts(values, codes, width) if parts.present(codes).all() else values
        scores = iter(values.tolist())
    return [one if isinstance(one, Unreadable) else next(scores) for one in found]


def _by_codebook(decoder: Decoder, hits: list[Hit]) -> list[float | Unreadable]:
    from likewise.encoders.words import SIDE, describe
    from likewise.indexing.encoding import try_decode
    from likewise.search.reranking.visual_words import rerank_by_codebook

    found = []
    for hit in hits:
        picture = try_decode(decoder, hit.path, SIDE) if hit.path else Unreadable("it has no file")
        found.append(picture if isinstance(picture, Unreadable) else describe(picture.pixels))
    scores = iter(
        rerank_by_codebook([one for one in found if not isinstance(one, Unreadable)]).tolist()
    )
    return [one if isinstance(one, Unreadable) else next(scores) for one in found]
