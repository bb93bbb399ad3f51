"""Find groups of duplicate files, in which all but the first can safely be deleted."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from likewise.common.arguments import Name
from likewise.common.machine import workers
from likewise.common.progress import Progress
from likewise.context import Context
from likewise.copies.candidate_pairs import Pairs, candidate_pairs
from likewise.copies.finding import best_first, file_quality, files_of
from likewise.copies.origins import originality
from likewise.copies.pair_comparison import PairComparer
from likewise.errors import LikewiseError
from likewise.exchange.pictures import intact_file
from likewise.records.results import Hit, ImageInfo
from likewise.store import names
from likewise.store.databases.base import batches

SAVED_AT_ONCE = 100


def compare_new(context: Context, progress: Progress) -> Pairs:
    """Compare each new image with similar ones. The results are stored unless read-only.

    In each returned pair of rows, the first picture contains all that the second shows.
    """
    store, found = context.store, Pairs()
    if (snapshot := context.snapshots.current()) is None:
        return found
    todo = sorted({*np.flatnonzero(snapshot.visible).tolist()} - store.copies.compared())
    links = candidate_pairs(store, snapshot, todo, snapshot.visible, progress)
    ends, count = np.array(list(links), np.int32).reshape(-1, 2).T, snapshot.state.rows
    graph = sparse.csr_array((np.ones(len(links)), tuple(ends)), shape=(count, count))
    graph += graph.T
    # In this order, an image's candidates come soon after it, while their features are kept.
    order = reverse_cuthill_mckee(graph, True)
    order = order[np.isin(order, todo)].tolist()
    comparer, done = PairComparer(context), set[int]()
    with workers() as pool:
        for rows in batches(order, SAVED_AT_ONCE):
            pairs = []
            for row in rows:
                others = graph.indices[graph.indptr[row] : graph.indptr[row + 1]].tolist()
                pairs += [(row, other) for other in others if other not in done]
                done.add(row)
            images = store.rows.images(np.unique(pairs).astype(int))
            new = Pairs().union(*pool.map(partial(_judged, comparer, images), pairs))
            unread = {row for row, image in images.items() if image.id in comparer.unread}
            if not store.database.read_only:
                store.copies.add([row for row in rows if row not in unread], new)
            found |= new
            progress("Comparing", len(done), len(order))

    def confirm(pair: tuple[int, int]) -> bool:
        new = _judged(comparer, store.rows.images(np.array(pair)), pair)
        if new and not store.database.read_only:
            store.copies.add([], new)
        found.update(new)
        return pair in new

    groups(context, found, confirm)
    return found


def _judged(
    comparer: PairComparer, images: Mapping[int, ImageInfo], pair: tuple[int, int]
) -> Pairs:
    if not all(row in images and images[row].paths for row in pair):
        return set()
    holds = comparer.holds(images[pair[0]], images[pair[1]])
    return {one for one, is_so in zip((pair, pair[::-1]), holds, strict=True) if is_so}


def groups(
    context: Context, unsaved: Pairs, confirm: Callable[[tuple[int, int]], bool] = lambda _: False
) -> list[list[Hit]]:
    """The groups of duplicates, with a hit for each intact file. The largest group is first.

    A chain of likenesses would join two pictures through a poor copy that could be of either.
    So a group is one image and its direct copies. Indirect ones must pass `confirm`.
    """
    store, held = context.store, defaultdict[int, set[int]](set)
    for holder, copy in store.copies.found() | unsaved:
        held[holder].add(copy)
    rows = {*held, *store.copies.rows_with_several_files()}.union(*held.values())
    known = store.rows.images(np.array(sorted(rows), int))
    images = {row: now for row, image in known.items() if (now := _as_it_is(context, image)).paths}
    files = {row: best_first(files_of(image)) for row, image in images.items()}
    reach = {row: _reached(row, held) & images.keys() for row in images}
    peers = {row: {one for one in its if row in reach[one]} for row, its in reach.items()}
    original = originality(files, peers, store.images.sketches(images))
    comparer, taken, found = PairComparer(context), set[int](), []

    def preference(row: int) -> tuple[object, ...]:
        stands_alone, is_raw, *rest = file_quality(files[row][0])
        return stands_alone, len(reach[row]), is_raw, original[row], *rest

    for leader in sorted(images, key=preference, reverse=True):
        if leader in taken or files[leader][0].paths[0].is_symlink():
            continue
        members = [leader]
        for row in sorted(reach[leader] - taken - {leader}, key=preference, reverse=True):
            is_apart = any(comparer.are_apart(images[row], images[one]) for one in members)
            if not is_apart and (row in held[leader] or confirm((leader, row))):
                members.append(row)
        taken.update(members)
        found.append([hit for row in members for hit in files[row]])
    return sorted((group for group in found if len(group) > 1), key=len, reverse=True)


def _as_it_is(context: Context, image: ImageInfo) -> ImageInfo:
    """Without the files that have gone or changed since they were indexed."""
    singly = (intact_file(context.store, replace(image, paths=(path,))) for path in image.paths)
    return replace(image, paths=tuple(filter(None, singly)))


def _reached(row: int, held: Mapping[int, set[int]]) -> set[int]:
    found, fresh = {row}, {row}
    while fresh := set[int]().union(*(held.get(one, ()) for one in fresh)) - found:
        found |= fresh
    return found


def deny(context: Context, image: Name, of: list[Name]) -> int:
    """Record that an image is no copy of those in `of`, or by default of any in its group."""
    id_, *others = names.require(context.store, [image, *of])
    if id_ in others:
        raise LikewiseError("Those files have the very same bytes, so they are one image.")
    if not others:
        ids = ({hit.id for hit in group} for group in groups(context, set()))
        others = [other for group in ids if id_ in group for other in group - {id_}]
    if not others:
        raise LikewiseError(
            "It is in no group with another image. Name the one that it is no copy of."
        )
    context.store.copies.deny(id_, others)
    return len({*others})
