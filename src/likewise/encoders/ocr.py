"""PaddleOCR's two networks, as the RapidOCR package ships them.

One marks where lines of text are (Liao and others, 2020), and the other spells each line. They run
on our own runtime, so nothing of that package is run, and nothing is downloaded.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from likewise.common.arrays import Floats
from likewise.encoders.neural.session import open_session
from likewise.errors import LikewiseError

if TYPE_CHECKING:
    from cv2.typing import MatLike
    from onnxruntime import InferenceSession

#: In the order blue, green, red.
Pixels = NDArray[np.uint8]

#: The detector's confidence thresholds, for a pixel and for a line.
PIXEL_THRESHOLD, LINE_THRESHOLD = 0.3, 0.5
#: The detector marks the core of a line, which is widened by this times area over perimeter.
WIDENING = 1.6
HEIGHT, LONGEST_LINE = 48, 6400


class Reading(NamedTuple):
    text: str
    #: The probability of this spelling, as a geometric mean over its letters. It is 0 for no word.
    confidence: float
    #: How many of the recogniser's steps there are to a letter or a digit.
    steps: float


class Networks:
    def __init__(self) -> None:
        spec = find_spec("rapidocr")
        folder = Path(spec.origin).with_name("models") if spec and spec.origin else Path("missing")
        files = [folder / f"PP-OCRv6_{kind}_small.onnx" for kind in ("det", "rec")]
        if not all(map(Path.is_file, files)):
            raise LikewiseError("The models that read writing are missing. Install Likewise again.")
        self._detector, self._recogniser = (
            open_session(file, "cpu", varied_shapes=True) for file in files
        )
        letters = self._recogniser.get_modelmeta().custom_metadata_map["character"]
        self._letters = ["", *letters.removesuffix("\n").split("\n"), " "]

    def detect(self, pixels: Pixels, least: int, most: int) -> list[Floats]:
        """The four corners of each line, clockwise from its top left."""
        import cv2

        size = np.array(pixels.shape[1::-1])
        scale = (np.clip(size.prod(), min(least, 2 * size.prod()), most) / size.prod()) ** 0.5
        seen = 32 * np.maximum(np.rint(size * scale / 32), 1).astype(int)
        way = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        [[[chances]]] = _run(self._detector, cv2.resize(pixels, seen, interpolation=way))
        cores = cv2.dilate((chances > PIXEL_THRESHOLD).astype(np.uint8), np.ones((2, 2), np.uint8))
        count, labels, extents, _ = cv2.connectedComponentsWithStats(cores)
        found = []
        for label, (x, y, width, height, _) in zip(range(1, count), extents[1:], strict=True):
            inside = labels[y : y + height, x : x + width] == label
            middle, sides, angle = cv2.minAreaRect(np.argwhere(inside)[:, ::-1] + (x, y))
            if (
                min(sides) >= 2
                and chances[y : y + height, x : x + width][inside].mean() > LINE_THRESHOLD
            ):
                wider = np.add(sides, WIDENING * np.prod(sides) / sum(sides))
                corners = cv2.boxPoints((middle, wider.tolist(), angle)) * size / seen
                edges = np.roll(corners, -1, 0) - corners
                top = (edges[:, 0] / np.linalg.norm(edges, axis=1)).argmax()
                found.append(np.roll(corners, -top, 0).astype(np.float32))
        return found

    def recognise(self, pixels: Pixels, corners: Floats, stretch: float = 1) -> Reading:
        """The line that runs from the first corner to the second."""
        import cv2

        width, height = sides_of(corners)
        length = min(round(stretch * HEIGHT * width / height), LONGEST_LINE)
        # Twice as large at first, since warping alone would drop the thin strokes of large letters.
        frame = 2 * np.array([(0, 0), (length, 0), (length, HEIGHT), (0, HEIGHT)], np.float32)
        warp = cv2.getPerspectiveTransform(corners, frame)
        line = cv2.warpPerspective(
            pixels, warp, (2 * length, 2 * HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
        line = cv2.resize(line, (length, HEIGHT), interpolation=cv2.INTER_AREA)
        [[chances]] = _run(self._recogniser, line)
        # Greedy CTC decoding: collapse repeated letters, and drop the blanks.
        best = chances.argmax(1)
        kept = (best > 0) & (best != np.r_[0, best[:-1]])
        text = " ".join("".join(self._letters[n] for n in best[kept]).split())
        if (letters := sum(map(str.isalnum, text))) < 2:
            return Reading("", 0, len(best))
        confidence = np.exp(np.log(chances.max(1)).sum() / letters)
        return Reading(text, float(confidence), len(best) / letters)


def sides_of(corners: Floats) -> Floats:
    """An outline's width and height."""
    return np.asarray(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1))


def _run(session: "InferenceSession", pixels: "MatLike") -> list[Floats]:
    batch = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
    return list(session.run(None, {session.get_inputs()[0].name: batch}))
