"""Leave Live Photos' clips, and files from Google Photos' trash, out of indexing.

Finding that out means opening files, and every rescan needs it. So the answers are cached.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict, TypeVar, cast

from likewise.common import limits
from likewise.common.machine import replacing, workers
from likewise.errors import UnreadableImageError
from likewise.indexing.walk import Listing
from likewise.media import names, sketch
from likewise.media.decoder_pool import Decoder
from likewise.media.describing.takeout import is_trashed
from likewise.media.formats import is_video, suffix
from likewise.media.picture import Stamp
from likewise.media.shots import is_live_pair
from likewise.records.results import Description

T = TypeVar("T")
#: A longer clip is a video of its own, and no Live Photo.
LONGEST_SECONDS = 6


def leave_out(listing: Listing, decoder: Decoder, cache: Path) -> None:
    answers = _Answers(cache / "left-out.json")
    trashed = {
        path
        for path, sidecars in listing.sidecars.items()
        for name, stamp in sidecars.items()
        if suffix(name) == "json" and answers.get(_says_trashed, [name], [stamp])
    }
    folders = defaultdict[str, list[str]](list)
    for path in listing.files:
        folders[path.rpartition(os.sep)[0]].append(path)
    live = _LivePhotos(listing, decoder, answers)
    clips = [clip for paths in folders.values() for clip in live.clips(paths)]
    listing.trashed = len(trashed)
    for path in {*trashed, *clips}:
        del listing.files[path]
    answers.save()


def _says_trashed(name: str) -> bool:
    with suppress(ValueError, RecursionError):
        if (path := Path(name)).is_file() and path.stat().st_size <= limits.SIDECAR_BYTES:
            return is_trashed(path.read_bytes())
    return False


class _Answers:
    """What functions have given for some files, for as long as those files stay as they are."""

    def __init__(self, file: Path) -> None:
        self._file, self._has_news = file, False
        self._known: dict[str, tuple[str, object]] = {}
        with suppress(OSError, ValueError, TypeError):
            self._known = {key: (its, answer) for key, its, answer in json.loads(file.read_bytes())}

    def get(self, ask: Callable[..., T], paths: list[str], stamps: list[Stamp]) -> T | None:
        """None if a file cannot be read now."""
        key, version = "\0".join([*paths, ask.__name__]), repr(list(map(tuple, stamps)))
        if key not in self._known or self._known[key][0] != version:
            try:
                self._known[key], self._has_news = (version, ask(*paths)), True
            except (UnreadableImageError, OSError):
                return None
        return cast(T, self._known[key][1])  # the key names the function that gave it

    def save(self) -> None:
        if self._has_news:
            kept = [(k, *v) for k, v in self._known.items() if os.path.lexists(k.split("\0")[0])]
            with suppress(OSError), replacing(self._file) as scratch:
                scratch.write_text(json.dumps(kept))


class _Origin(TypedDict):
    """The part of a description that pairs a clip with a still. It is cached as JSON."""

    taken: float | None
    camera: str | None
    identifier: str | None


class _LivePhotos:
    """A Live Photo is a still and a short clip in one folder."""

    def __init__(self, listing: Listing, decoder: Decoder, answers: _Answers) -> None:
        self._stamps, self._decoder, self._answers = listing.files, decoder, answers

    def clips(self, paths: list[str]) -> Iterator[str]:
        """Those of one folder's files that are the clips of its stills."""
        films = [path for path in paths if suffix(path) in ("mov", "mp4")]
        stills = defaultdict[str, list[str]](list)
        for path in (path for path in paths if films and not is_video(path)):
            stills[names.shot(Path(path).name)].append(path)
        if not stills:
            return
        with workers() as pool:
            namesakes = (stills.get(names.shot(Path(film).name), []) for film in films)
            found = dict(zip(films, pool.map(self._is_of_any, films, namesakes), strict=True))
            yield from (film for film in films if found[film])
            strays = {f: self._described(f).identifier for f in films if found[f] is False}
            if any(strays.values()):  # an export has renamed them
                every = [path for its in stills.values() for path in its]
                known = {one.identifier for one in pool.map(self._described, every)} - {None}
                yield from (film for film, identifier in strays.items() if identifier in known)

    def _is_of_any(self, film: str, stills: list[str]) -> bool | None:
        """None if it is too long to be any still's."""
        if not 0 < (self._ask(self._seconds, film) or 0) <= LONGEST_SECONDS:
            return None
        verdicts = ((s, is_live_pair(self._described(s), self._described(film))) for s in stills)
        return any(
            self._ask(self._look_alike, film, s) if verdict is None else verdict
            for s, verdict in verdicts
        )

    def _described(self, path: str) -> Description:
        origin = self._ask(self._origin, path)
        return Description(**origin) if origin else Description()

    def _ask(self, ask: Callable[..., T], *paths: str) -> T | None:
        return self._answers.get(ask, list(paths), [self._stamps[path] for path in paths])

    def _seconds(self, film: str) -> float:
        return self._decoder.seconds(Path(film))

    def _origin(self, path: str) -> _Origin:
        said = self._decoder.describe(Path(path), [])
        return {"taken": said.taken, "camera": said.camera, "identifier": said.identifier}

    def _look_alike(self, *paths: str) -> bool:
        pictures = (self._decoder.decode(Path(path), 8 * sketch.SIDE) for path in paths)
        return sketch.look_alike(*(picture.pixels for picture in pictures))
