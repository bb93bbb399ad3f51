"""Reorder another engine's list by what its pictures show."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from likewise.common import limits
from likewise.common.arguments import as_name
from likewise.common.arrays import Floats, sigmoid
from likewise.common.messages import some_of
from likewise.context import Context
from likewise.errors import LikewiseError, Unreadable
from likewise.ranking.images import parts
from likewise.ranking.images.pool import OUTSIDE
from likewise.ranking.lists.consensus import (
    FEWEST_WITH_PARTS,
    MOST_WITH_PARTS,
    consensus,
    with_parts,
)
from likewise.records.results import Hit, ImageInfo
from likewise.search.reranking.by_query import Listed, ListQuery, odds_by_query
from likewise.store import names

FEWEST_FOR_A_CENTRE = 200

logger = logging.getLogger(__name__)


def rerank(
    context: Context,
    items: Sequence[object],
    method: str,
    query: ListQuery | None,
    near: Path | None,
    *,
    paths: bool,
) -> list[tuple[int, Hit]]:
    """Every item, with its position in `items`. Without `paths`, no name is taken for a file's.

    One that has no picture keeps its place, or without a query comes last.
    """
    if method not in ("auto", "codebook"):
        raise LikewiseError(f"Unknown method {method!r}. Use auto or codebook.")
    if query and method != "auto":
        raise LikewiseError("The codebook takes no query. Leave one of them out.")
    given = [as_name(item) for item in items]
    images = _images(context, given, near, paths=paths)
    files = [
        names.local_path(name, near) if paths and name not in images else None for name in given
    ]
    if method == "codebook":
        pictures = [images.get(name) or file for name, file in zip(given, files, strict=True)]
        faults, scores = _by_codebook(context, pictures)
    else:
        faults, listed = _listed(context, given, images, files)
        scores = np.zeros(0)
        if listed:
            scores = odds_by_query(context, query, listed) if query else _by_looks(context, listed)
    low, high = scores.min(initial=0), scores.max(initial=1e-6)
    chances = sigmoid(scores) if query else (scores - low) / (high - low)

    def hit(place: int, score: float, relevance: float) -> tuple[int, Hit]:
        image, unknown = images.get(name := given[place]), place in faults
        if image:
            return place, Hit.of(image, score, relevance, unknown=unknown)
        return place, Hit(name, files[place], float(score), float(relevance), unknown=unknown)

    places = [place for place in range(len(given)) if place not in faults]
    ranked = [hit(places[n], scores[n], chances[n]) for n in np.argsort(-scores, kind="stable")]
    for place, fault in faults.items():
        if query:  # with a neighbour's score, so that sorting by scores keeps the order
            ranked.insert(place, hit(place, ranked[max(place - 1, 0)][1].score if ranked else 0, 0))
        else:
            ranked.append(hit(place, low - 1, 0))
            if paths:
                logger.warning("%r goes last: %s.", given[place], fault.reason)
    if query and faults and paths:
        logger.warning("Left in place, with no picture: %s.", some_of([given[n] for n in faults]))
    return ranked


def _images(
    context: Context, given: list[str], near: Path | None, *, paths: bool
) -> dict[str, ImageInfo]:
    """By the names that were given."""
    images = context.store.images.by_id(filter(limits.is_text, given))
    if paths and (others := [name for name in given if name not in images]):
        ids = names.find(context.store, others, near)
        found = context.store.images.by_id(ids.values())
        images |= {name: found[id_] for name, id_ in ids.items()}
    return images


def _listed(
    context: Context, given: list[str], images: dict[str, ImageInfo], files: list[Path | None]
) -> tuple[dict[int, Unreadable], Listed | None]:
    """Why some places have no vector, and the others. Files from outside are encoded."""
    store, known = context.store, [images.get(name) for name in given]
    rows = {n: one.row for n, one in enumerate(known) if one and one.row is not None}
    stored = np.array([*rows.values()], int)
    vectors = dict(zip(rows, store.vectors.get(stored), strict=True))
    records: dict[int, bytes | None] = {}
    if len(given) <= MOST_WITH_PARTS:
        records = dict(zip(rows, store.row_records.get("parts", stored), strict=True))
    faults = {n: Unreadable("it is not indexed now") for n in range(len(given)) if n not in rows}
    outside = {place: file for place in faults if (file := files[place])}
    if outside and context.encoder().reads_pictures:
        faults |= dict.fromkeys(outside, Unreadable("No such file"))
        outside = {place: file for place, file in outside.items() if os.path.lexists(file)}
        for place, one in zip(outside, context.encoder.encodings([*outside.values()]), strict=True):
            if isinstance(one, Unreadable):
                faults[place] = one
            else:
                del faults[place]
                vectors[place], records[place] = one.vector, one.parts
    if not (places := sorted(vectors)):
        return faults, None
    table, its = np.array([vectors[n] for n in places]), [records.get(n) for n in places]
    has_parts = any(its) and len(given) <= MOST_WITH_PARTS
    return faults, Listed(
        [image.id if (image := known[n]) else given[n] for n in places],
        np.array([rows.get(n, OUTSIDE) for n in places]),
        table,
        parts.read(its, table.shape[1]) if has_parts else None,
    )


def _by_looks(context: Context, items: Listed) -> Floats:
    now, vectors, codes = context.snapshots.contents(), items.vectors, items.parts
    snapshot = (now.count >= FEWEST_FOR_A_CENTRE or now.state.model) and context.snapshots.current()
    model = snapshot.ranker.model if snapshot else context.encoder().blank_model(vectors)
    scores = consensus(model.features(vectors))
    if codes is not None and len(codes) >= FEWEST_WITH_PARTS and parts.present(codes).all():
        return with_parts(scores, codes, vectors.shape[1])
    return scores


def _by_codebook(
    context: Context, pictures: list[ImageInfo | Path | None]
) -> tuple[dict[int, Unreadable], Floats]:
    from likewise.encoders.words import SIDE, describe
    from likewise.indexing.encoding import try_decode
    from likewise.search.reranking.visual_words import rerank_by_codebook

    faults, described = {}, []
    file: Path | bytes | None
    for place, one in enumerate(pictures):
        if isinstance(one, ImageInfo):
            file = one.paths[0] if one.paths else context.store.items.jpeg(one.id)
        else:
            file = one
        picture = try_decode(context.decoder, file, SIDE) if file else Unreadable("it has no file")
        if isinstance(picture, Unreadable):
            faults[place] = picture
        else:
            described.append(describe(picture.pixels))
    return faults, rerank_by_codebook(described)
