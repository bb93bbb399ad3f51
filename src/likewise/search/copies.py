"""The same photograph in other files. Vectors propose candidates, and geometry confirms them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from likewise.arguments import as_name
from likewise.arrays import Floats, Ints, top
from likewise.errors import NotFoundError
from likewise.indexing.active import ActiveEncoder
from likewise.indexing.folders import real_path
from likewise.machine import workers
from likewise.media.formats import RAW_SUFFIXES, suffix
from likewise.media.overlay import Features
from likewise.media.picture import Source
from likewise.media.thumbnails import THUMBNAIL_BOX
from likewise.progress import Progress, tracked
from likewise.ranking import parts
from likewise.records import Hit, ImageInfo
from likewise.search.examiner import Examiner
from likewise.search.examples import as_source, resolve
from likewise.search.snapshot import Snapshot
from likewise.store import Store
from likewise.store.database import batches

#: So many images are looked at closely, by their wholes and as many by their parts: for one
#: picture, and for each picture of a collection, whose copies look for it in turn.
CANDIDATES, CANDIDATES_OF_EACH = 25, 4
#: Parts are scored for so many of the nearest wholes.
SHORTLIST = 300


def copies(
    store: Store,
    encoder: ActiveEncoder,
    snapshot: Snapshot | None,
    picture: Callable[[str], bytes],
    given: object,
) -> list[Hit]:
    """Of an image of the collection, its other files count. Of a picture from outside, all do."""
    examiner = Examiner(picture)
    source, own, same = as_source(given), list[Hit](), set[str]()
    found = resolve(store, encoder, given)
    if isinstance(found, str):
        [image], [vector] = store.images.by_id([found]).values(), store.rows.vectors([found])[1]
        if not image.paths:
            raise NotFoundError(f"The image {found!r} has no file now, to compare others with.")
        meant = image.paths[0] if isinstance(source, Path) and as_name(given) == found else source
        own, same = [hit for hit in _files(image) if not _is_at(hit, meant)], {found}
        judge: Callable[[ImageInfo], float] = partial(examiner.between, image)
    else:
        vector, whole = found[0], encoder.picture(source, min(THUMBNAIL_BOX))
        judge = partial(examiner.against, Features.of(whole))
    rows = _candidates(snapshot, vector, CANDIDATES) if snapshot else np.zeros(0, int)
    images = [one for one in store.rows.images(rows).values() if one.id not in same]
    with workers() as pool:
        judged = zip(images, pool.map(judge, images), strict=True)
        return best_first(own + [h for one, score in judged if score for h in _files(one, score)])


def duplicates(
    store: Store, snapshot: Snapshot | None, picture: Callable[[str], bytes], progress: Progress
) -> list[list[Hit]]:
    """Each group has a hit for each of its files. The largest group comes first."""
    if snapshot is None:
        return []
    examiner = Examiner(picture)
    count, rows = snapshot.state.rows, np.flatnonzero(snapshot.visible)
    images = {row: image for row, image in store.rows.images(rows).items() if image.paths}
    pairs = [
        (row, other)
        for row, vector in _with_vectors(store, list(images), progress)
        for other in _candidates(snapshot, vector, CANDIDATES_OF_EACH + 1).tolist()
        if other != row and other in images
    ]
    graph = _graph(pairs, count)
    # In this order, an image's candidates come soon after it, while their features are kept.
    order = [row for row in reverse_cuthill_mckee(graph, True).tolist() if row in images]

    def confirmed(row: int) -> list[tuple[int, int]]:
        others = (other for other in graph[[row]].indices.tolist() if other > row)
        return [(row, other) for other in others if examiner.between(images[row], images[other])]

    with workers() as pool:
        found = zip(tracked(order, "Comparing", progress), pool.map(confirmed, order), strict=True)
        labels = connected_components(_graph([p for _, its in found for p in its], count))[1]
    groups: dict[int, list[Hit]] = {}
    for row, image in images.items():
        groups.setdefault(labels[row], []).extend(_files(image))
    return sorted((best_first(g) for g in groups.values() if len(g) > 1), key=len, reverse=True)


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    """The most pixels, then a RAW file, then the most bytes."""

    def worth(hit: Hit) -> tuple[int, bool, int]:
        size = 0
        with suppress(OSError):
            size = hit.paths[0].stat().st_size
        return (hit.width or 0) * (hit.height or 0), suffix(hit.paths[0].name) in RAW_SUFFIXES, size

    return sorted(hits, key=worth, reverse=True)


def _files(image: ImageInfo, score: float = 1) -> list[Hit]:
    return [Hit.of(replace(image, paths=(path,)), score, 1) for path in image.paths]


def _is_at(hit: Hit, source: Source) -> bool:
    return isinstance(source, Path) and real_path(source) == real_path(hit.paths[0])


def _candidates(snapshot: Snapshot, vector: Floats, count: int) -> Ints:
    """A crop is near a part of its original, and any other copy is near the whole."""
    ranker, visible = snapshot.ranker, snapshot.visible
    look = ranker.likeness.looks(image := ranker.pool(vector[None]))[0]
    pool = snapshot.candidates.near(image, SHORTLIST, visible)
    wholes = ranker.likeness.looks(pool) @ look
    found = top(wholes, count)
    if ranker.uses_parts:
        found = np.union1d(found, top(parts.products(pool.parts, look).max(1), count))
    return pool.rows[found]


def _with_vectors(
    store: Store, rows: list[int], progress: Progress
) -> Iterator[tuple[int, Floats]]:
    vectors = (one for batch in batches(rows) for one in store.vectors.get(np.array(batch)))
    return zip(tracked(rows, "Finding candidates", progress), vectors, strict=True)


def _graph(pairs: list[tuple[int, int]], count: int) -> sparse.csr_array:
    ends = np.array(pairs, np.int32).reshape(-1, 2).T
    one_way = sparse.csr_array((np.ones(len(pairs)), tuple(ends)), shape=(count, count))
    return one_way + one_way.T
