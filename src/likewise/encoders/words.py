"""A bag of visual words, on dense SIFT descriptors. Its codebook is fitted to the collection."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from likewise.common.arrays import Floats, unit
from likewise.encoders.base import Encoder, Marks
from likewise.errors import LikewiseError
from likewise.learners.codebook import CODEBOOKS, Forest, Vocabulary

SIDE = 192
STEP = 8
KEYPOINT_SIZE = 4  # OpenCV describes a patch six times as wide
PAIRED = 20  # of a search's wanted images, and of its unwanted ones


def describe(picture: Image.Image, longest: int = SIDE) -> Floats:
    """A unit SIFT descriptor for each point of a grid, with the picture scaled to `longest`."""
    size = [max(round(side * longest / max(picture.size)), 2 * STEP) for side in picture.size]
    grey = np.asarray(ImageOps.grayscale(picture).resize((size[0], size[1])))
    grid = product(*(range(STEP, side - STEP + 1, STEP) for side in size))
    points = [cv2.KeyPoint(x, y, KEYPOINT_SIZE, 0) for x, y in grid]
    return unit(np.asarray(cv2.SIFT.create().compute(grey, points)[1], np.float32))


class VisualWords(Encoder):
    name = "words"
    preprocessing = f"dense SIFT every {STEP} of {SIDE} pixels"
    side = SIDE

    _quantiser: Vocabulary | Forest | None = None
    _soft = False

    @property
    def needs_fitting(self) -> bool:
        return self._quantiser is None

    def fit(
        self, pictures: Iterable[Image.Image | None], searches: Sequence[Marks], **settings: Any
    ) -> None:
        """`codebook` is kmeans, ercf or discriminative, and `assignment` is hard or soft."""
        kind, assignment = settings.pop("codebook", "kmeans"), settings.pop("assignment", "hard")
        if kind not in CODEBOOKS or settings:
            raise LikewiseError(f"Choose a codebook ({', '.join(CODEBOOKS)}) and an assignment.")
        if kind != "kmeans" and not searches:
            raise LikewiseError(f"The {kind} codebook learns from the log. Mark some hits first.")
        images = {place: describe(one) for place, one in enumerate(pictures) if one is not None}
        if not images:
            return
        row = {place: row for row, place in enumerate(images)}
        pairs: dict[tuple[int, int], int] = {}
        for marks in searches:
            wanted, unwanted = ([row[i] for i in side if i in row][:PAIRED] for side in marks)
            pairs |= dict.fromkeys(combinations(wanted, 2), 1)
            pairs |= dict.fromkeys(product(wanted, unwanted), -1)
        codebook = CODEBOOKS[kind](assignment=assignment)
        codebook.fit(list(images.values()), list(pairs.values()) or None, list(pairs))
        self.restore(codebook.quantiser_._asdict() | {"soft": assignment == "soft"})  # type: ignore[attr-defined]

    def arrays(self) -> dict[str, Any]:
        return self._quantiser._asdict() | {"soft": self._soft} if self._quantiser else {}

    def restore(self, arrays: dict[str, Any]) -> None:
        kind = Forest if "roots" in arrays else Vocabulary
        self._quantiser = kind(*(arrays[name] for name in kind._fields))
        self._soft = bool(arrays["soft"])

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        if self._quantiser is None:
            raise LikewiseError("The words encoder has no codebook yet. Index some photos first.")
        histograms = [self._quantiser.histogram(describe(one), soft=self._soft) for one in pictures]
        # The square root keeps a few frequent words from deciding everything.
        return np.asarray(histograms if self._soft else np.sqrt(histograms), np.float32)
