"""List the picture files under a folder, whatever else is there."""

import os
import stat
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from likewise.indexing.excluding import Excluded, is_not_for_photos
from likewise.media.formats import (
    AMBIGUOUS_SUFFIXES,
    RAW_SUFFIXES,
    SUFFIXES,
    VIDEO_SUFFIXES,
    suffix,
)
from likewise.media.picture import Stamp
from likewise.media.sidecars import SIDECAR_SUFFIXES, Sidecars

_PASSED_FILES = ("._", ".trashed-", ".pending-")
CACHE_TAG = "CACHEDIR.TAG"

Entries = dict[str, os.DirEntry[str]]


@dataclass
class Listing:
    """The pictures under some folders. Each folder is listed once, however it is linked."""

    files: dict[str, Stamp] = field(default_factory=dict)
    #: For the pictures that have any.
    sidecars: dict[str, dict[str, Stamp]] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)
    #: The videos that were skipped because the `video` extra is not installed.
    videos_left: set[str] = field(default_factory=set)
    #: How many files of each other suffix were passed over, sidecars apart.
    others: Counter[str] = field(default_factory=Counter)
    #: How many were left out because Google Takeout says that they were in the trash.
    trashed: int = 0
    patterns_used: set[str] = field(default_factory=set)
    _visited: set[tuple[int, int]] = field(default_factory=set)
    _reads_raw: bool = field(default_factory=lambda: find_spec("rawpy") is not None)
    _reads_video: bool = field(default_factory=lambda: find_spec("av") is not None)

    def walk(self, root: str, exclude: Iterable[str] = ()) -> None:
        excluded, folders = Excluded(root, exclude), deque([root])
        while folders:
            entries = self._entries(folders.popleft())
            sidecars = Sidecars(entries)
            for entry in entries.values():
                if excluded(entry.path):
                    continue
                try:
                    if entry.is_symlink() and _is_anothers(entry):
                        self.problems.append((entry.path, "a link to what its maker does not own"))
                    elif not entry.is_dir():
                        self._add(entry, entries, sidecars)
                    elif is_not_for_photos(entry.path):
                        continue
                    elif entry.is_symlink():  # last, so that a folder goes by its real name
                        folders.append(entry.path)
                    else:
                        folders.appendleft(entry.path)
                except OSError as error:
                    reason = "broken link" if entry.is_symlink() else error.strerror
                    self.problems.append((entry.path, str(reason)))
        self.patterns_used |= excluded.used

    def _entries(self, folder: str) -> Entries:
        try:
            status = os.stat(folder)  # noqa: PTH116 - pathlib would double a rescan's time
            if (status.st_dev, status.st_ino) in self._visited:
                return {}
            if status.st_ino:  # some network file systems number every folder 0
                self._visited.add((status.st_dev, status.st_ino))
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError as error:
            self.problems.append((folder, f"cannot read the folder: {error.strerror}"))
            return {}
        if CACHE_TAG in entries:
            return {}
        return dict(sorted(entries.items()))

    def _add(self, entry: os.DirEntry[str], beside: Entries, sidecars: Sidecars) -> None:
        ending = suffix(entry.name)
        if entry.name.startswith(_PASSED_FILES):
            return
        if ending not in SUFFIXES or (ending in AMBIGUOUS_SUFFIXES and _is_text(entry)):
            if ending not in SIDECAR_SUFFIXES and not entry.name.startswith("."):
                self.others[ending] += 1
            return
        status = entry.stat()
        if not stat.S_ISREG(status.st_mode):
            self.problems.append((entry.path, "not a regular file"))
        elif ending in RAW_SUFFIXES and not self._reads_raw:
            self.problems.append((entry.path, "camera RAW needs the 'raw' extra"))
        elif ending in VIDEO_SUFFIXES and not self._reads_video:
            self.videos_left.add(entry.path)
        else:
            self.files[entry.path] = Stamp.of(status)
            for sidecar in (beside[name] for name in sidecars.of(entry.name)):
                with suppress(OSError):
                    stamp = Stamp.of(sidecar.stat())
                    self.sidecars.setdefault(entry.path, {})[sidecar.path] = stamp


def _is_text(entry: os.DirEntry[str]) -> bool:
    if not entry.is_file():
        return True
    with Path(entry).open("rb") as file:
        return b"\0" not in file.read(256)


def _is_anothers(link: os.DirEntry[str]) -> bool:
    """Whoever may write in a shared folder could link to a private one, and see its photos."""
    maker = link.stat(follow_symlinks=False).st_uid
    return maker not in (0, link.stat().st_uid) and maker != os.getuid()
