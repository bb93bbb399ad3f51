"""Reorder another engine's list by what its pictures show."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from likewise import limits
from likewise.arrays import Floats
from likewise.catalogue import Catalogue, names
from likewise.errors import LikewiseError
from likewise.ranking.model import Model
from likewise.ranking.rerank import consensus
from likewise.search.hit import Hit

FEWEST_FOR_A_CENTRE = 200

logger = logging.getLogger(__name__)


def rerank(
    catalogue: Catalogue, items: Sequence[object], method: str, near: Path | None
) -> list[tuple[int, Hit]]:
    """Every item, with its position in `items`. Those that cannot be read come last."""
    if method not in ("auto", "codebook"):
        raise LikewiseError(f"Unknown method {method!r}. Use auto or codebook.")
    limits.at_most(len(items), limits.RERANK_ITEMS, "items to rerank")
    given = [names.as_name(item) for item in items]
    ids = names.find(catalogue.store, given, near)
    images = catalogue.store.images.by_id(ids.values())
    hits = [
        Hit.of(images[ids[name]], 0, 0)
        if name in ids
        else Hit(name, names.local_path(name, near), 0, 0)
        for name in given
    ]
    rows = [images[ids[name]].row if name in ids else None for name in given]
    outcomes = _by_codebook(catalogue, hits) if method == "codebook" else None
    outcomes = outcomes or _by_model(catalogue, hits, rows)
    scores = {place: s for place, s in enumerate(outcomes) if not isinstance(s, str)}
    low, high = min([0, *scores.values()]), max([1e-6, *scores.values()])
    ranked = [
        (place, replace(hits[place], score=score, relevance=(score - low) / (high - low)))
        for place, score in sorted(scores.items(), key=lambda pair: -pair[1])
    ]
    for place, outcome in enumerate(outcomes):
        if isinstance(outcome, str):
            logger.warning("%r goes last: %s.", given[place], outcome)
            ranked.append((place, replace(hits[place], score=low - 1)))
    return ranked


def _by_model(catalogue: Catalogue, hits: list[Hit], rows: list[int | None]) -> list[float | str]:
    view = catalogue.view()
    inside = {place: row for place, row in enumerate(rows) if row is not None}
    outside = {p: hit.path for p, hit in enumerate(hits) if p not in inside and hit.path}
    found: dict[int, Floats | str] = dict.fromkeys(range(len(hits)), "it is not indexed now")
    found.update(zip(inside, view.vectors(np.array(list(inside.values()), int)), strict=True))
    if catalogue.encoder.reads_pictures:
        found.update(zip(outside, catalogue.encode(list(outside.values())), strict=True))
    readable = [vector for vector in found.values() if not isinstance(vector, str)]
    scores = iter(())
    if readable:
        vectors = np.array(readable)
        if view.count >= FEWEST_FOR_A_CENTRE or (view.count and view.state.model):
            model = view.ranker.model
        else:
            model = Model.blank(vectors, mixed_units=catalogue.encoder.mixed_units)
        scores = iter(consensus(model.features(vectors)).tolist())
    return [one if isinstance(one, str) else next(scores) for one in found.values()]


def _by_codebook(catalogue: Catalogue, hits: list[Hit]) -> list[float | str]:
    from likewise.encoders.words import SIDE, describe
    from likewise.indexing.encoding import try_decode
    from likewise.ranking.visual_words import rerank_by_codebook

    found = []
    for hit in hits:
        picture = try_decode(catalogue.decoder, hit.path, SIDE) if hit.path else "it has no file"
        found.append(picture if isinstance(picture, str) else describe(picture.pixels))
    scores = iter(rerank_by_codebook([one for one in found if not isinstance(one, str)]).tolist())
    return [one if isinstance(one, str) else next(scores) for one in found]
