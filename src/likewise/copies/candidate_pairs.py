"""The pairs of images that are worth comparing pixel by pixel. No file is opened to find them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np

from likewise.common.arrays import Bools
from likewise.common.machine import workers
from likewise.common.progress import Progress
from likewise.media import sketch
from likewise.retrieval.snapshot import Snapshot
from likewise.store import Store
from likewise.store.databases.base import batches

#: How many of an image's nearest neighbours are considered as its copies.
NEAREST = 6
#: A neighbour stands out if it is under this share as far away as the farthest of so many.
STANDS_OUT, CROWD = 0.45, 14
AT_ONCE = 200

T = TypeVar("T")
Pairs = set[tuple[int, int]]


def candidate_pairs(
    store: Store, snapshot: Snapshot, rows: Sequence[int], among: Bools, progress: Progress
) -> Pairs:
    """Near neighbours whose sketches fit, or which stand out. The lower row of a pair is first."""
    partners, found = defaultdict[int, set[int]](set), Pairs()
    with workers() as pool:
        batched = pool.map(partial(_neighbours, store, snapshot, among), batches(rows, AT_ONCE))
        for near, standing_out in _tracked(batched, len(rows), "Finding candidates", progress):
            found |= standing_out
            for row, other in near - standing_out:
                partners[row].add(other)
                partners[other].add(row)
        # Cropping a sketch in every way is the slow part, so each meets all its partners at once.
        batched_fits = pool.map(partial(_fitting, store), batches([*partners.items()], AT_ONCE))
        for fitting in _tracked(batched_fits, len(partners), "Comparing sketches", progress):
            found |= fitting
    return {(min(pair), max(pair)) for pair in found}


def _tracked(results: Iterable[T], count: int, stage: str, progress: Progress) -> Iterator[T]:
    """Each result is that of a batch of the `count` images."""
    for number, result in enumerate(results, 1):
        yield result
        progress(stage, min(number * AT_ONCE, count), count)


def _neighbours(
    store: Store, snapshot: Snapshot, among: Bools, rows: Sequence[int]
) -> tuple[Pairs, Pairs]:
    ranker = snapshot.ranker
    images = ranker.pool(store.vectors.get(np.array(rows)))
    shortlists = snapshot.candidates.neighbours(images, CROWD + 1, among)
    others = np.unique(np.concatenate(shortlists))
    theirs = ranker.likeness.looks(ranker.pool(store.vectors.get(others)))
    near, standing_out = Pairs(), Pairs()
    for row, look, its in zip(rows, ranker.likeness.looks(images), shortlists, strict=True):
        if len(its := its[its != row]):
            distances = 1 - theirs[np.searchsorted(others, its)] @ look
            nearest = np.argsort(distances)[:NEAREST]
            near |= {(row, other) for other in its[nearest].tolist()}
            close = nearest[distances[nearest] < STANDS_OUT * distances.max()]
            standing_out |= {(row, other) for other in its[close].tolist()}
    return near, standing_out


def _fitting(store: Store, partners: Sequence[tuple[int, set[int]]]) -> Pairs:
    """An image without a sketch may fit any."""
    sketches = store.images.sketches({one for row, its in partners for one in (row, *its)})
    found = Pairs()
    for row, its in partners:
        if row not in sketches:
            found |= {(row, other) for other in its}
        elif others := [other for other in its if other in sketches]:
            fits = sketch.may_hold(sketches[row], [sketches[other] for other in others])
            found |= {(row, other) for other in compress(others, fits)}
    return found
