"""Reads the words in pictures, whichever way they are turned.

A change to what it reads needs a new `READER_VERSION`, so that `index` reads pictures again.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np
from PIL import Image

from likewise.common.arrays import Floats
from likewise.common.machine import Once
from likewise.encoders.base import Encoder
from likewise.encoders.ocr import Networks, Pixels, Reading, sides_of
from likewise.records.results import Box, Line, pack_lines
from likewise.text import alphabets

#: Detection runs on a small copy first, and on a large one only if that shows any text.
FIRST_PASS_PIXELS, SECOND_PASS_PIXELS = 300_000, 1_600_000
#: A small picture is enlarged towards so many pixels, and to no more than twice its own.
FEWEST_PIXELS = 150_000
LEAST_HEIGHT = 8
#: The confidence that a line needs in a picture whose alphabet is known, in doubt, and unknown.
LEGIBLE, ALONE, SURE = 0.5, 0.8, 0.9
#: So many of the longest lines tell which way a picture is turned.
VOTERS = 3
#: Some words can be read upside down, so the expected way's confidence is multiplied by this.
FAVOUR = 1.15
#: With fewer of the recogniser's steps to a letter than this, letters are lost, as on a sign that
#: is seen from the side. Such a line is stretched.
CROWDED, STRETCH = 2.5, 1.6
#: With more steps to a letter than this, the recogniser has skipped letters that it does not know.
SKIPPING = 12
#: A picture is in another alphabet if this share of its writing plainly is.
FOREIGN = 1 / 3
#: A picture may be a page if this share of it is within so many of 256 tones of its median.
PAPER, PAPER_TONES = 0.5, 24


class Reader(Encoder):
    """OCR as an `Encoder`, so that indexing can run it. Its vectors are only placeholders."""

    name, side = "reader", 1400

    def __init__(self) -> None:
        super().__init__()
        self._networks = Once(Networks)

    def load(self) -> None:
        self._networks()

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        return np.ones((len(pictures), 1), np.float32)

    def records(self, picture: Image.Image) -> Mapping[str, bytes]:
        return {"writing": pack_lines(self.read(picture))}

    def read(self, picture: Image.Image) -> list[Line]:
        """From the top of the writing to its bottom."""
        pixels = np.ascontiguousarray(np.asarray(picture)[..., ::-1])
        outlines = sorted(self._detect(pixels), key=lambda one: -sides_of(one).max())

        @cache
        def spell(line: int, turn: int, stretch: float) -> Reading:
            return self._networks().recognise(pixels, np.roll(outlines[line], -turn, 0), stretch)

        votes = np.ones(4)
        for line, corners in enumerate(outlines[:VOTERS]):
            for turn in _turns(corners):
                votes[turn] += _worth(spell(line, turn, 1))
        votes[0] *= FAVOUR
        readings = [
            _best(partial(spell, line), max(_turns(corners), key=votes.__getitem__))
            for line, corners in enumerate(outlines)
        ]
        texts = _legible(readings, outlines)
        return [
            Line(texts[line], _box(outlines[line] / picture.size))
            for line in _reading_order(outlines, int(votes.argmax()))
            if texts[line]
        ]

    def _detect(self, pixels: Pixels) -> list[Floats]:
        detect = self._networks().detect
        found = detect(pixels, FEWEST_PIXELS, FIRST_PASS_PIXELS)
        if pixels[..., 0].size > FIRST_PASS_PIXELS and (found or self._is_turned_page(pixels)):
            found = detect(pixels, SECOND_PASS_PIXELS, SECOND_PASS_PIXELS)
        return [one for one in found if sides_of(one).min() >= LEAST_HEIGHT]

    def _is_turned_page(self, pixels: Pixels) -> bool:
        """In a small copy, the detector misses fine print that lies on its side."""
        green = pixels[::7, ::7, 1]
        return bool(np.mean(abs(green - np.median(green)) < PAPER_TONES) > PAPER) and bool(
            self._networks().detect(np.rot90(pixels), FEWEST_PIXELS, FIRST_PASS_PIXELS)
        )


def _turns(corners: Floats) -> Sequence[int]:
    """The numbers of clockwise quarter turns that writing of this outline may have."""
    width, height = sides_of(corners)
    return (0, 2) if width > 1.5 * height else (1, 3) if height > 1.5 * width else range(4)


def _best(spell: Callable[[int, float], Reading], turn: int) -> Reading:
    """A line as it is read with this turn, unless it reads better upside down or stretched."""
    best = spell(turn, 1)
    if FAVOUR * best.confidence < SURE and (turned := spell((turn + 2) % 4, 1)).confidence > SURE:
        return turned
    if best.confidence < SURE and best.steps < CROWDED:
        return max(best, spell(turn, STRETCH), key=_worth)
    return best


def _worth(reading: Reading) -> float:
    return len(reading.text) * reading.confidence * (reading.confidence > LEGIBLE)


def _legible(readings: Sequence[Reading], outlines: Sequence[Floats]) -> list[str]:
    """The text of each line, or nothing where it is likely to be nonsense.

    A blurred line and one in an unknown alphabet are both read with doubt. The picture's other
    lines tell which it is.
    """
    texts = [alphabets.without_greek(one.text) for one in readings]
    lines = list(zip(texts, readings, strict=True))
    is_unknown = [text != one.text or one.steps > SKIPPING for text, one in lines]
    lengths = np.array([sides_of(one).max() for one in outlines])
    sure = [text for text, one in lines if one.confidence > SURE]
    is_foreign = lengths @ is_unknown > FOREIGN * lengths.sum()
    has_chinese = any(map(alphabets.has_chinese, sure))
    is_known = any(map(alphabets.is_known, sure)) or len(sure) > 2 / 3 * len(lines)

    def least(text: str) -> float:
        if is_foreign:
            return np.inf if alphabets.may_be_other(text) else SURE
        if alphabets.has_chinese(text) and not has_chinese:
            return SURE
        return LEGIBLE if is_known else ALONE

    return [text if one.confidence > least(text) else "" for text, one in lines]


def _reading_order(outlines: Sequence[Floats], turn: int) -> list[int]:
    """Lines whose middles are within half a line's height are one row, read from its left."""
    middles = [complex(*corners.mean(0)) * (-1j) ** turn for corners in outlines]
    rows, row = dict[int, float](), -np.inf
    for line in sorted(range(len(outlines)), key=lambda line: middles[line].imag):
        if middles[line].imag > row + sides_of(outlines[line]).min() / 2:
            row = middles[line].imag
        rows[line] = row
    return sorted(rows, key=lambda line: (rows[line], middles[line].real))


def _box(corners: Floats) -> Box:
    x0, y0, x1, y1 = np.r_[corners.min(0), corners.max(0)].clip(0, 1).round(3).tolist()
    return x0, y0, x1, y1
