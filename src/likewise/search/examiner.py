"""Whether two of a collection's images are one photograph."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import numpy as np
from PIL import Image

from likewise.arrays import Floats
from likewise.errors import LikewiseError
from likewise.media.formats import RAW_SUFFIXES, VIDEO_SUFFIXES, suffix
from likewise.media.overlay import Features, glance, likeness
from likewise.records import Hit, ImageInfo

FEATURES_KEPT = 600
#: Two pictures whose cameras' clocks differ, but by less than this, are two shots.
SHOTS_SECONDS = 600


class Examiner:
    """Compares images by their thumbnails."""

    def __init__(self, thumbnail: Callable[[str], bytes]) -> None:
        self._thumbnail = thumbnail

    def features(self, id_: str) -> Features | None:
        with suppress(LikewiseError):
            return _features(self._thumbnail(id_))
        return None

    def glance(self, id_: str) -> Floats:
        grey = np.zeros((1, 1), np.uint8)
        with suppress(LikewiseError):
            (image := Image.open(io.BytesIO(self._thumbnail(id_)))).draft("L", (16, 16))
            grey = np.asarray(image.convert("L"))
        return glance(grey)

    def against(self, features: Features | None, image: ImageInfo | Hit) -> float:
        theirs = None if _is_video(image) else self.features(image.id)
        return likeness(features, theirs) if features and theirs else 0.0

    def between(self, first: ImageInfo | Hit, second: ImageInfo | Hit) -> float:
        """How sure it is that they are copies, or 0."""
        if _is_video(first) or 0 < seconds_apart(first, second) < SHOTS_SECONDS:
            return 0.0
        return 1.0 if is_pair(first, second) else self.against(self.features(first.id), second)


@lru_cache(FEATURES_KEPT)
def _features(thumbnail: bytes) -> Features:
    return Features.of(Image.open(io.BytesIO(thumbnail)))


def seconds_apart(first: ImageInfo | Hit, second: ImageInfo | Hit) -> float:
    """By their cameras' clocks."""
    ours, theirs = first.description.taken, second.description.taken
    return np.inf if ours is None or theirs is None else abs(ours - theirs)


def is_pair(first: ImageInfo | Hit, second: ImageInfo | Hit) -> bool:
    """Whether one is a camera's RAW file, and the other its JPEG. A lens profile bends that."""
    return any(
        ours.with_suffix("") == theirs.with_suffix("")
        and (suffix(ours.name) in RAW_SUFFIXES) != (suffix(theirs.name) in RAW_SUFFIXES)
        for ours in first.paths
        for theirs in second.paths
    )


def _is_video(image: ImageInfo | Hit) -> bool:
    """One frame does not make two videos the same."""
    return any(suffix(path.name) in VIDEO_SUFFIXES for path in image.paths)
