"""Keep folder filters working when the folder that they name is moved or moved back."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from likewise.common.messages import displayed
from likewise.store import Store
from likewise.store.library.filter_folders import Anchors

logger = logging.getLogger(__name__)


def anchor_folders(store: Store) -> None:
    """Note some images of each folder that is gone, before their old paths are forgotten."""
    gone = _gone(store)
    found = {folder: store.folders.anchors(folder) for folder in gone}
    if new := {folder: its for folder, its in found.items() if its and its != gone[folder]}:
        store.folders.keep(new)


def follow_folders(store: Store) -> None:
    moves = {old: new for old, its in _gone(store).items() if (new := _place(store, old, its))}
    back = {one for one, its in store.folders.left().items() if _holds(store, one, its)}
    for old, new in store.folders.move(moves, back) if moves or back else ():
        logger.warning("Tags and searches in %s now look in %s.", displayed(old), displayed(new))


def _holds(store: Store, folder: str, anchors: Anchors) -> bool:
    """Whether most of these images are in it. A new folder of the same name is another folder."""
    images = store.images.by_id(anchors).values()
    inside = sum(any(path.is_relative_to(folder) for path in image.paths) for image in images)
    return 2 * inside > len(anchors)


def _gone(store: Store) -> dict[str, Anchors]:
    """A folder that is only empty has not moved."""
    roots = store.files.roots()
    return {
        folder: anchors
        for folder, anchors in store.folders.watched().items()
        if not (_is_within(folder, roots) and os.path.isdir(folder))  # noqa: PTH112
    }


def _is_within(folder: str, roots: Iterable[str]) -> bool:
    return any(map(Path(folder).is_relative_to, roots))


def _place(store: Store, old: str, anchors: Anchors) -> str | None:
    """The folder that most of these images are in now, each as deep as it was."""
    # A file that is still on record has not moved. It may be on a disk that is not plugged in.
    awaited = store.folders.anchors(old) if _is_within(old, store.files.roots()) else {}
    votes = Counter(
        folder
        for image in store.images.by_id(anchors.keys() - awaited.keys()).values()
        for folder in {p.parents[min(anchors[image.id], len(p.parents) - 1)] for p in image.paths}
    )
    likely = [folder for folder, count in votes.items() if 2 * count > len(anchors)]
    best = max(likely, key=lambda one: (votes[one], one.name == Path(old).name), default=None)
    return None if best in (None, Path(old)) else str(best)
