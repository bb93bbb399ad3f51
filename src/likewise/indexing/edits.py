"""Decide whether a changed file is an edit of the same photo, or a different photo."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from likewise.common.arrays import unit
from likewise.encoders import Encoder
from likewise.errors import UnreadableImageError
from likewise.indexing.encoding import Encoding
from likewise.media import sketch
from likewise.media.decoder_pool import Decoder
from likewise.ranking.images.model import Model
from likewise.ranking.images.sample import SAMPLE, draw
from likewise.records.results import ImageInfo
from likewise.store import Store

#: Sketches that are less alike than this are of different photos.
UNLIKE = sketch.ALIKE
#: Sketches that are at least this alike are of a photo and its edit.
ALIKE = 0.75
#: If the cameras' times differ, the sketches must be this alike.
NEARLY_SAME = 0.9
#: Where the sketches leave it open, the centred vectors must have this cosine.
NEAR = 0.5
DAY = 86_400


class EditDetector:
    def __init__(self, store: Store, encoder: Encoder, decoder: Decoder) -> None:
        self._store, self._encoder, self._decoder = store, encoder, decoder

    def is_edit(self, old: ImageInfo, path: Path, new: Encoding) -> bool:
        before, after = self._store.images.sketch(old.id), new.details.sketch
        likeness = sketch.likeness(before, after) if before and after else None
        if old.description.taken is not None and (taken := self._taken(path)) is not None:
            if taken != old.description.taken:
                return likeness is not None and likeness >= NEARLY_SAME
            if taken % DAY:  # a date with no time of day proves nothing
                return True
        if likeness is None or UNLIKE <= likeness < ALIKE:
            return self._is_near(old, new)
        return likeness >= ALIKE

    def _taken(self, path: Path) -> float | None:
        """By the file alone, since a sidecar may be left over from the picture before."""
        with suppress(UnreadableImageError):
            return self._decoder.describe(path, []).taken
        return None

    def _is_near(self, old: ImageInfo, new: Encoding) -> bool:
        if not len(vectors := self._store.rows.vectors([old.id])[1]):
            return False
        first, second = unit(self._model.centred(np.vstack([vectors, new.vector])))
        return bool(first @ second >= NEAR)

    @cached_property
    def _model(self) -> Model:
        sample = self._store.vectors.get(draw(self._store.rows.stored(), SAMPLE))
        return self._encoder.blank_model(sample)
