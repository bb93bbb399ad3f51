"""Find the copies of one given picture."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from likewise.common.arguments import as_name
from likewise.common.arrays import Floats, Ints, top
from likewise.common.machine import workers
from likewise.context import Context
from likewise.copies.pair_comparison import PairComparer
from likewise.errors import NotFoundError
from likewise.indexing.folders import real_path
from likewise.media import differences
from likewise.media.alignment import Features
from likewise.media.formats import is_raw
from likewise.media.picture import Source
from likewise.media.thumbnails import THUMBNAIL_BOX
from likewise.records.results import Hit, ImageInfo
from likewise.retrieval.examples import as_source, resolve
from likewise.retrieval.snapshot import Snapshot

#: The number of candidates to compare that are found by whole vectors, and again by parts.
CANDIDATES = 25
#: Parts are scored for so many of the nearest wholes.
SHORTLIST = 300


def copies(context: Context, given: object) -> list[Hit]:
    """The files that hold copies of a picture, the best first, without the given file itself."""
    store, snapshot, comparer = context.store, context.snapshots.current(), PairComparer(context)
    source, own, same = as_source(given), list[Hit](), set[str]()
    found = resolve(store, context.encoder, given)
    if isinstance(found, str):
        [image], [vector] = store.images.by_id([found]).values(), store.rows.vectors([found])[1]
        if not image.paths:
            raise NotFoundError(f"The image {found!r} has no file now, to compare others with.")
        meant = image.paths[0] if isinstance(source, Path) and as_name(given) == found else source
        own, same = [hit for hit in files_of(image) if not _is_at(hit, meant)], {found}
        judge: Callable[[ImageInfo], float] = partial(comparer.likeness, image)
    else:
        vector, decoded = found[0], partial(context.decoder.decode, source)
        features = Features.of(decoded(min(THUMBNAIL_BOX)).pixels)
        judge = partial(comparer.against, features, cache(partial(decoded, differences.SIDE)))
    rows = candidates(snapshot, vector, CANDIDATES) if snapshot else np.zeros(0, int)
    images = [one for one in store.rows.images(rows).values() if one.id not in same]
    with workers() as pool:
        judged = zip(images, pool.map(judge, images), strict=True)
        return best_first(own + [h for one, score in judged if score for h in files_of(one, score)])


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=file_quality, reverse=True)


def file_quality(hit: Hit) -> tuple[bool, bool, int, bool, int]:
    """A file before a link to one; then a RAW file, the most pixels, a date, and the most bytes."""
    [path], size = hit.paths, 0
    with suppress(OSError):
        size = path.stat().st_size
    pixels, is_dated = (hit.width or 0) * (hit.height or 0), hit.description.taken is not None
    return bool(size) and not path.is_symlink(), is_raw(path.name), pixels, is_dated, size


def files_of(image: ImageInfo, score: float = 1) -> list[Hit]:
    return [Hit.of(replace(image, paths=(path,)), score, 1) for path in image.paths]


def _is_at(hit: Hit, source: Source) -> bool:
    return isinstance(source, Path) and real_path(source) == real_path(hit.paths[0])


def candidates(snapshot: Snapshot, vector: Floats, count: int) -> Ints:
    """A crop is near a part of its original, and any other copy is near the whole."""
    ranker, visible = snapshot.ranker, snapshot.visible
    look = ranker.likeness.looks(image := ranker.pool(vector[None]))[0]
    pool = snapshot.candidates.near(image, SHORTLIST, visible)
    wholes = ranker.likeness.looks(pool) @ look
    found = top(wholes, count)
    if ranker.uses_parts:
        found = np.union1d(found, top(pool.part_products(look).max(1), count))
    return pool.rows[found]
