"""Which images must stay together when a set is split: copies, and the shots of a burst."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from likewise.common.arrays import as_mask
from likewise.common.machine import workers
from likewise.common.progress import Progress, tracked
from likewise.context import Context
from likewise.copies.candidate_pairs import candidate_pairs
from likewise.copies.pair_comparison import PairComparer
from likewise.media.shots import BURST_SECONDS
from likewise.records.results import Hit


def split_groups(context: Context, hits: Sequence[Hit], progress: Progress) -> list[int]:
    """A group number for each hit. Copies and shots of a burst share one, transitively."""
    store, snapshot = context.store, context.snapshots.current()
    if not (hits and snapshot):
        return []
    rows = store.rows.of(hit.id for hit in hits)
    place_of = {rows[hit.id]: place for place, hit in enumerate(hits) if hit.id in rows}
    among = as_mask(np.array(list(place_of)), snapshot.state.rows)
    known = {pair for pair in store.copies.found() if place_of.keys() >= {*pair}}
    pairs = sorted(candidate_pairs(store, snapshot, sorted(place_of), among, progress) - known)
    comparer = PairComparer(context)

    def are_copies(pair: tuple[int, int]) -> bool:
        return comparer.are_one_scene(hits[place_of[pair[0]]], hits[place_of[pair[1]]])

    with workers() as pool:
        verdicts = pool.map(are_copies, pairs)
        each = zip(tracked(pairs, "Comparing", progress), verdicts, strict=True)
        known |= {pair for pair, is_so in each if is_so}
    links = [*((place_of[first], place_of[second]) for first, second in known), *_bursts(hits)]
    ends = tuple(np.array(links, int).reshape(-1, 2).T)
    graph = sparse.coo_array((np.ones(len(links)), ends), (len(hits), len(hits)))
    return list(connected_components(graph, directed=False)[1])


def _bursts(hits: Sequence[Hit]) -> Iterator[tuple[int, int]]:
    """Pairs of consecutive shots in a burst. Dates without a time of day are ignored."""
    shots = sorted(
        (hit.description.camera or "", taken, place)
        for place, hit in enumerate(hits)
        if (taken := hit.description.taken) is not None and taken % 86_400
    )
    for _, its in groupby(shots, lambda shot: shot[0]):
        for (_, earlier, first), (_, later, second) in pairwise(its):
            if later - earlier <= BURST_SECONDS:
                yield first, second
