"""The pairs of images that are worth comparing pixel by pixel. No file is opened to find them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from likewise.arrays import Bools, Ints
from likewise.machine import workers
from likewise.media import sketch
from likewise.progress import Progress
from likewise.search.snapshot import Snapshot
from likewise.store import Store
from likewise.store.database import batches

#: An image's copies are looked for among so many of its nearest. They look for it in turn.
NEAREST = 6
#: A neighbour stands out if it is under this share as far away as the farthest of so many.
STANDS_OUT, CROWD = 0.45, 14
AT_ONCE = 200

Pairs = set[tuple[int, int]]


def suspects(
    store: Store, snapshot: Snapshot, rows: Sequence[int], among: Bools, progress: Progress
) -> Pairs:
    """Near neighbours whose sketches fit, or which stand out. The lower row of a pair is first."""

    def of(batch: Sequence[int]) -> Pairs:
        near, standing_out = _neighbours(store, snapshot, np.array(batch), among)
        return standing_out | _fitting(store, near - standing_out)

    found = Pairs()
    with workers() as pool:
        for number, pairs in enumerate(pool.map(of, batches(rows, AT_ONCE)), 1):
            found |= {(min(pair), max(pair)) for pair in pairs}
            progress("Finding candidates", min(number * AT_ONCE, len(rows)), len(rows))
    return found


def _neighbours(store: Store, snapshot: Snapshot, rows: Ints, among: Bools) -> tuple[Pairs, Pairs]:
    ranker = snapshot.ranker
    images = ranker.pool(store.vectors.get(rows))
    shortlists = snapshot.candidates.neighbours(images, CROWD + 1, among)
    others = np.unique(np.concatenate(shortlists))
    theirs = ranker.likeness.looks(ranker.pool(store.vectors.get(others)))
    near, standing_out = Pairs(), Pairs()
    for row, look, its in zip(
        rows.tolist(), ranker.likeness.looks(images), shortlists, strict=True
    ):
        if len(its := its[its != row]):
            distances = 1 - theirs[np.searchsorted(others, its)] @ look
            nearest = np.argsort(distances)[:NEAREST]
            near |= {(row, other) for other in its[nearest].tolist()}
            close = nearest[distances[nearest] < STANDS_OUT * distances.max()]
            standing_out |= {(row, other) for other in its[close].tolist()}
    return near, standing_out


def _fitting(store: Store, pairs: Pairs) -> Pairs:
    """An image without a sketch may fit any."""
    sketches = store.images.sketches({row for pair in pairs for row in pair})
    found, others = {pair for pair in pairs if not sketches.keys() >= {*pair}}, defaultdict(list)
    for row, other in pairs - found:
        others[row].append(other)
    for row, its in others.items():
        fits = sketch.may_be_copies(sketches[row], [sketches[other] for other in its])
        found |= {(row, other) for other, does in zip(its, fits, strict=True) if does}
    return found
