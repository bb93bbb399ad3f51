"""What a walk leaves out: what the user has excluded, and other programs' own files."""

import os
import re
from collections.abc import Iterable
from fnmatch import translate
from pathlib import Path
from unicodedata import normalize

_NOT_PHOTOS = re.compile(
    # Trash, and what NAS systems and archivers keep beside the pictures.
    r"/(\.[^/]*|@eaDir|@__thumb|@Recycle|#recycle|#snapshot|\$RECYCLE\.BIN|RECYCLER|__MACOSX"
    r"|System Volume Information|lost\+found"
    # In the libraries of Apple Photos, iPhoto, Aperture, Lightroom and Capture One, only originals.
    r"|[^/]*\.(photos?library|migratedphotolibrary|aplibrary|cocatalog)/(?!(originals|masters)$)[^/]*"
    r"|[^/]*\.lrlibrary/[^/]+/(?!originals$)[^/]*"
    # The previews of Lightroom, Capture One, Luminar, PhotoPrism, Shotwell and Immich.
    r"|[^/]*\.(lrdata|lrcat-data)|CaptureOne/Cache|PreviewCache|cache/thumbnails|storage/sidecar"
    r"|shotwell/thumbs|(thumbs|encoded-video)/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$",
    re.IGNORECASE,
)


def is_not_for_photos(folder: str) -> bool:
    return bool(_NOT_PHOTOS.search(folder.replace(os.sep, "/")))


def as_stored(pattern: str) -> str:
    """The pattern as the collection keeps it. A path becomes absolute, to mean the same later."""
    is_path = re.match(r"~|\.\.?[/\\]", pattern) or os.path.isabs(pattern)  # noqa: PTH117
    full = os.path.realpath(os.path.expanduser(pattern))  # noqa: PTH111 - never raises
    return (
        full
        if is_path and (pattern[0] == "~" or ".." in pattern or os.path.lexists(full))
        else pattern
    )


class Excluded:
    """The paths under a root whose last parts fit one of some shell patterns.

    A `*` takes in folders too, unlike git's. Collections keep their patterns, and a narrower
    reading would bring in photos that someone has excluded. A pattern may also be a path that
    starts at the root's own name, or above it.
    """

    def __init__(self, root: str, patterns: Iterable[str]) -> None:
        self._root_length = len(root.rstrip(os.sep))
        steps = _plain(Path(root).as_posix()).strip("/").split("/")
        starts = ["/".join(steps[n:]) + "/" for n in range(len(steps))]
        self._expressions = {
            given: _expression(given, starts) for given in patterns if given.strip("/")
        }
        #: The patterns that have matched something.
        self.used: set[str] = set()

    def __call__(self, path: str) -> bool:
        if not self._expressions:
            return False
        within = _plain(path[self._root_length :])
        fitting = {given for given, one in self._expressions.items() if one.match(within)}
        self.used |= fitting
        return bool(fitting)


def _expression(given: str, starts: list[str]) -> re.Pattern[str]:
    def either(pattern: str) -> str:
        """Matches as a pattern or literally, since a folder may be called "[old]"."""
        return f"(?:{translate(pattern)}|{re.escape(pattern)}\\Z)"

    pattern = _plain(given).removeprefix("./").strip("/")
    anchored = [
        f"/{either(pattern[len(start) :])}" for start in starts if pattern.startswith(start)
    ]
    return re.compile("|".join([f"(?s:.*/)?{either(pattern)}", *anchored]))


def _plain(path: str) -> str:
    """A Mac stores an accent apart from its letter, and a keyboard does not."""
    return normalize("NFC", path.replace(os.sep, "/"))
