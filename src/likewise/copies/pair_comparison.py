"""Compare two images by their pixels, to decide whether they are the same photograph."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial

import numpy as np
from PIL import Image

from likewise.common.arrays import Floats
from likewise.context import Context
from likewise.errors import LikewiseError
from likewise.media import differences, shots, sketch
from likewise.media.alignment import Features, fit, glance
from likewise.media.formats import is_raw, is_video
from likewise.media.picture import Picture
from likewise.records.results import Hit, ImageInfo

FEATURES_KEPT, PICTURES_KEPT = 600, 8

Known = ImageInfo | Hit


class PairComparer:
    """Aligns two thumbnails, and opens the files only where that is not enough.

    A file that cannot be read now is no copy of anything, and is noted in `unread`.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._closely = lru_cache(PICTURES_KEPT)(partial(context.pixels, side=differences.SIDE))
        self.unread: set[str] = set()

    @cached_property
    def _denied(self) -> set[tuple[str, str]]:
        return self._context.store.copies.denied()

    def glance(self, id_: str) -> Floats:
        grey = np.zeros((1, 1), np.uint8)
        with suppress(LikewiseError):
            (image := Image.open(io.BytesIO(self._context.picture(id_)))).draft("L", (16, 16))
            grey = np.asarray(image.convert("L"))
        return glance(grey)

    def are_apart(self, first: Known, second: Known) -> bool:
        """Whether a user, or the cameras' timestamps, say that they are different photographs."""
        return (first.id, second.id) in self._denied or (
            shots.are_two_shots(first.description, second.description)
            and not self._is_raw_pair(first, second)
        )

    def is_pair(self, first: Known, second: Known) -> bool:
        """Whether they are a RAW file and its JPEG. Lens correction keeps them from aligning."""
        return (first.id, second.id) not in self._denied and self._is_raw_pair(first, second)

    def likeness(self, first: Known, second: Known) -> float:
        """How sure it is that they are copies, or 0. One may have a caption or a logo on it."""
        if _is_video(first) or self.are_apart(first, second):
            return 0.0
        if self.is_pair(first, second):
            return 1.0
        features = self._features(first.id)
        return self.against(features, partial(self._closely, first.id), second) if features else 0.0

    def are_one_scene(self, first: Known, second: Known) -> bool:
        """Whether the two pictures can be aligned, whatever was written on it or edited."""
        if not (first.paths and second.paths):
            return False
        ours, theirs = self._features(first.id), self._features(second.id)
        return bool(ours and theirs and fit(ours, theirs)) or self._is_raw_pair(first, second)

    def against(self, features: Features, closely: Callable[[], Picture], image: Known) -> float:
        """As `likeness`, for any picture."""
        theirs = None if _is_video(image) else self._features(image.id)
        if not (theirs and (found := fit(features, theirs))):
            return 0.0
        if differences.is_document(features.grey) and differences.is_document(theirs.grey):
            with suppress(LikewiseError):
                seen = differences.compare(closely(), self._closely(image.id), found.placing)
                return 0.0 if seen.differs else found.likeness
            return 0.0
        return found.likeness

    def holds(self, first: Known, second: Known) -> tuple[bool, bool]:
        """Whether nothing would be lost if the second were deleted; and if the first were."""
        if _is_video(first) or _is_video(second):
            return False, False
        if self._is_raw_pair(first, second):
            return is_raw(first.paths[0].name), is_raw(second.paths[0].name)
        if shots.are_two_shots(first.description, second.description):
            return False, False
        ours, theirs = self._features(first.id), self._features(second.id)
        if ours and theirs and (found := fit(ours, theirs)):
            try:
                pictures = self._closely(first.id), self._closely(second.id)
            except LikewiseError:
                self.unread |= {first.id, second.id}
            else:
                seen = differences.compare(*pictures, found.placing)
                return (False, False) if seen.differs else (seen.first_holds, seen.second_holds)
        return False, False

    def _is_raw_pair(self, first: Known, second: Known) -> bool:
        if _is_video(first) or _is_video(second):
            return False
        verdicts = {
            shots.is_raw_pair((ours, first.description), (theirs, second.description))
            for ours in first.paths
            for theirs in second.paths
        }
        if True in verdicts or None not in verdicts:
            return True in verdicts
        with suppress(LikewiseError):
            thumbnails = (self._context.picture(image.id) for image in (first, second))
            return sketch.look_alike(*(Image.open(io.BytesIO(one)) for one in thumbnails))
        return False

    def _features(self, id_: str) -> Features | None:
        with suppress(LikewiseError):
            return _features(self._context.picture(id_))
        self.unread.add(id_)
        return None


@lru_cache(FEATURES_KEPT)
def _features(thumbnail: bytes) -> Features:
    return Features.of(Image.open(io.BytesIO(thumbnail)))


def _is_video(image: Known) -> bool:
    """One frame does not make two videos the same."""
    return any(is_video(path.name) for path in image.paths)
