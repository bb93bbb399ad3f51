"""Which folders a run covers, and what has changed in them."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from likewise.common.arguments import as_path
from likewise.errors import LikewiseError, NotFoundError
from likewise.indexing.excluding import Excluded, as_stored
from likewise.indexing.walk import Listing
from likewise.media.picture import Stamp
from likewise.store.library.files import FileStore, as_prefix


@dataclass(frozen=True)
class Changes:
    new: dict[str, Stamp]
    edited: dict[str, Stamp]
    gone: set[str]
    #: Unchanged files whose sidecars have changed, or that were never described.
    undescribed: list[str]
    unchanged: int
    listing: Listing


def real_path(path: str | os.PathLike[str]) -> str:
    """With each name as the disk spells it, which may be with its accents apart."""
    real = Path(os.path.realpath(as_path(path)))
    found = Path(real.anchor)
    for name in real.parts[1:]:
        spellings = (found / one for one in (name, normalize("NFC", name), normalize("NFD", name)))
        found = next(filter(os.path.lexists, spellings), found / name)
    return os.path.realpath(found)


def register(
    store: FileStore, folders: Sequence[str | os.PathLike[str]], exclude: Sequence[str] | None
) -> list[str]:
    """Remember the folders as roots, and return them; all the roots, if none is named.

    A root that has gone is no error, since its disk may only be unplugged.
    """
    if any(isinstance(folder, str) and not folder.strip() for folder in folders):
        raise LikewiseError("A folder's name is blank. Name the folder that holds the photos.")
    named = [real_path(folder) for folder in folders]
    for root, awaited in store.retired_roots().items():
        if any(map(os.path.isfile, awaited)) or (root in named and os.path.isdir(root)):  # noqa: PTH112
            store.retire_root(root, None)
    known = store.roots()
    named = named or list(known)
    for folder in named:
        if folder not in known and not os.path.isdir(folder):  # noqa: PTH112 - never raises
            raise LikewiseError(f"{folder} is not a folder. Name the folder that holds the photos.")
    for pattern in exclude or ():
        if not isinstance(pattern, str) or "\0" in pattern:
            raise LikewiseError(f"{pattern!r} is not a pattern to exclude.")
    for folder in named:
        if folder not in known or exclude is not None:
            store.set_root(folder, list(map(as_stored, exclude or ())))
    return named


@contextmanager
def retiring_roots(store: FileStore) -> Iterator[None]:
    """Retire each root that is gone, if its last files are moved or purged within this block.

    It is a root again, with its patterns, when one of those files is back.
    """
    gone = {root: store.any_under(root) for root in store.roots() if not os.path.lexists(root)}
    yield
    for root, awaited in gone.items():
        if not store.any_under(root):
            store.retire_root(root, awaited)


def survey(
    store: FileStore, folders: Sequence[str], leave_out: Callable[[Listing], None]
) -> Changes:
    roots, listing = store.roots(), Listing()
    # Inner roots go first. A folder is listed once, so each is walked with its own patterns.
    for root in sorted(roots, reverse=True):
        if any(Path(root).is_relative_to(folder) for folder in folders):
            outer = [other for other in roots if other != root and Path(root).is_relative_to(other)]
            steps = [str(step) for step in (Path(root), *Path(root).parents)]
            is_excluded = any(
                Excluded(other, roots[other])(step)
                for other in outer
                for step in steps
                if len(step) > len(other)
            )
            if root in folders or not is_excluded:
                listing.walk(root, [pattern for one in (*outer, root) for pattern in roots[one]])
    leave_out(listing)
    known = dict(file for folder in folders for file in store.stamps(folder))
    new, edited, undescribed = {}, {}, []
    for path, stamp in listing.files.items():
        before, sidecars = known.pop(path, (None, None))
        if before is None:
            new[path] = stamp
        elif before != stamp:
            edited[path] = stamp
        elif sidecars != sidecars_checksum(listing.sidecars.get(path, {})):
            undescribed.append(path)
    return Changes(
        new,
        edited,
        known.keys() - listing.videos_left,
        undescribed,
        len(listing.files) - len(new) - len(edited) - len(undescribed),
        listing,
    )


def sidecars_checksum(sidecars: dict[str, Stamp]) -> int:
    return zlib.crc32(ascii(sidecars).encode()) if sidecars else 0


def remove(store: FileStore, given: str | os.PathLike[str]) -> int:
    """Stop indexing a folder, and hide the images that only it holds. Counts those."""
    folder, roots = real_path(given), store.roots()
    if folder not in roots and folder not in store.retired_roots():
        outer = next((root for root in roots if Path(folder).is_relative_to(root)), None)
        raise NotFoundError(
            f"{folder} is within {outer}. Index that with --exclude, to leave a part of it out."
            if outer
            else f"{folder} is not one of the collection's folders."
        )
    others = tuple(as_prefix(root) for root in roots if root != folder)
    hidden = store.lose(path for path, _ in store.stamps(folder) if not path.startswith(others))
    store.drop_root(folder)
    return hidden
