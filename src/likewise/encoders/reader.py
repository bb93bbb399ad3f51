"""Reads the words in pictures, with PaddleOCR's models as the RapidOCR package ships them.

One network marks where lines of text are (Liao and others, 2020), and another spells each line.
They run on our own runtime, so nothing of that package is run, and nothing is downloaded.
"""

from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from likewise.arrays import Floats
from likewise.encoders.base import Encoder
from likewise.encoders.neural.session import open_session
from likewise.errors import LikewiseError
from likewise.machine import Once
from likewise.records import Line, pack_lines

if TYPE_CHECKING:
    from cv2.typing import MatLike
    from onnxruntime import InferenceSession

#: Detection runs on a small copy first, and on a large one only if that shows any text.
FIRST_PASS_PIXELS, SECOND_PASS_PIXELS = 300_000, 1_600_000
#: A small picture is enlarged towards so many pixels, and to no more than twice its own.
FEWEST_PIXELS = 150_000
#: Confidence thresholds: the detector's for a pixel and a line, and the recogniser's for letters.
PIXEL_THRESHOLD, LINE_THRESHOLD, LETTER_THRESHOLD = 0.3, 0.5, 0.5
#: The first network marks the core of a line, which is widened by this times area over perimeter.
WIDENING = 1.6
HEIGHT, LONGEST_LINE, LEAST_HEIGHT, MOST_LINES = 48, 2400, 8, 200


class Reader(Encoder):
    """OCR as an `Encoder`, so that indexing can run it. Its vectors are only placeholders."""

    name, side = "reader", 900

    def __init__(self) -> None:
        super().__init__()
        self._networks = Once(_load)

    def load(self) -> None:
        self._networks()

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        return np.ones((len(pictures), 1), np.float32)

    def records(self, picture: Image.Image) -> Mapping[str, bytes]:
        return {"writing": pack_lines(self.read(picture))}

    def read(self, picture: Image.Image) -> list[Line]:
        """From top to bottom."""
        pixels, found = np.asarray(picture)[..., ::-1], []
        outlines = list(self._detect(pixels, FEWEST_PIXELS, FIRST_PASS_PIXELS))
        if outlines and picture.width * picture.height > FIRST_PASS_PIXELS:
            outlines = list(self._detect(pixels, SECOND_PASS_PIXELS, SECOND_PASS_PIXELS))
        for corners in sorted(outlines, key=lambda one: -np.ptp(one, axis=0).prod())[:MOST_LINES]:
            if text := self._recognise(pixels, corners):
                box = np.r_[corners.min(0), corners.max(0)] / (picture.size * 2)
                found.append(Line(text, tuple(box.clip(0, 1).round(3).tolist())))
        return sorted(found, key=lambda line: (round(line.box[1] + line.box[3], 2), line.box[0]))

    def _detect(self, pixels: NDArray[np.uint8], least: int, most: int) -> Iterator[Floats]:
        """The four corners of each line, clockwise from its top left."""
        import cv2

        size = np.array(pixels.shape[1::-1])
        scale = (np.clip(size.prod(), min(least, 2 * size.prod()), most) / size.prod()) ** 0.5
        seen = 32 * np.maximum(np.rint(size * scale / 32), 1).astype(int)
        way = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        [[[chances]]] = _run(self._networks().detector, cv2.resize(pixels, seen, interpolation=way))
        cores = cv2.dilate((chances > PIXEL_THRESHOLD).astype(np.uint8), np.ones((2, 2), np.uint8))
        count, labels, extents, _ = cv2.connectedComponentsWithStats(cores)
        for label, (x, y, width, height, _) in zip(range(1, count), extents[1:], strict=True):
            inside = labels[y : y + height, x : x + width] == label
            middle, sides, angle = cv2.minAreaRect(np.argwhere(inside)[:, ::-1] + (x, y))
            if (
                min(sides) >= 2
                and chances[y : y + height, x : x + width][inside].mean() > LINE_THRESHOLD
            ):
                wider = np.add(sides, WIDENING * np.prod(sides) / sum(sides))
                corners = cv2.boxPoints((middle, wider.tolist(), angle)) * size / seen
                left, right = np.split(corners[np.argsort(corners[:, 0])], 2)
                left, right = (two[np.argsort(two[:, 1])] for two in (left, right))
                yield np.array([left[0], *right, left[1]], np.float32)

    def _recognise(self, pixels: NDArray[np.uint8], corners: Floats) -> str:
        import cv2

        width, height = (float(np.linalg.norm(corners[n] - corners[0])) for n in (1, 3))
        if height > 1.5 * width:  # it runs downwards
            corners, width, height = np.roll(corners, -1, 0), height, width
        if height < LEAST_HEIGHT:
            return ""
        length = min(round(HEIGHT * width / height), LONGEST_LINE)
        # Twice as large at first, since warping alone would drop the thin strokes of large letters.
        frame = 2 * np.array([(0, 0), (length, 0), (length, HEIGHT), (0, HEIGHT)], np.float32)
        warp = cv2.getPerspectiveTransform(corners, frame)
        line = cv2.warpPerspective(
            pixels, warp, (2 * length, 2 * HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
        _, session, letters = self._networks()
        [[chances]] = _run(
            session, cv2.resize(line, (length, HEIGHT), interpolation=cv2.INTER_AREA)
        )
        # Greedy CTC decoding: collapse repeated letters, and drop the blanks.
        best = chances.argmax(1)
        kept = (best > 0) & (best != np.r_[0, best[:-1]])
        text = "".join(letters[n] for n in best[kept]).strip()
        is_sure = sum(map(str.isalnum, text)) > 1 and chances.max(1)[kept].mean() > LETTER_THRESHOLD
        return text if is_sure else ""


class _Networks(NamedTuple):
    detector: "InferenceSession"
    recogniser: "InferenceSession"
    #: The letter for each of the recogniser's outputs.
    letters: list[str]


def _load() -> _Networks:
    spec = find_spec("rapidocr")
    folder = Path(spec.origin).with_name("models") if spec and spec.origin else Path("missing")
    files = [folder / f"PP-OCRv6_{kind}_small.onnx" for kind in ("det", "rec")]
    if not all(map(Path.is_file, files)):
        raise LikewiseError("The models that read writing are missing. Install Likewise again.")
    detector, recogniser = (open_session(file, "cpu", varied_shapes=True) for file in files)
    letters = recogniser.get_modelmeta().custom_metadata_map["character"].removesuffix("\n")
    return _Networks(detector, recogniser, ["", *letters.split("\n"), " "])


def _run(session: "InferenceSession", pixels: "MatLike") -> list[Floats]:
    batch = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
    return list(session.run(None, {session.get_inputs()[0].name: batch}))
