"""Whether two pictures that fit each other differ anywhere, if only in one digit or one blink.

They are compared at the resolution of the coarser. Compression and resizing leave a little
difference at every edge, so a spot counts if it stands out from what the other edges show.
"""

from typing import Any, NamedTuple

import numpy as np

from likewise.arrays import Floats, unit
from likewise.media.overlay import Grey, scaled, to_pixels
from likewise.media.picture import Picture

#: Pictures are compared with at least so many pixels on the shorter side, if they have them.
SIDE = 1400
#: A spot differs past so many grey levels, and so many times what is usual at an edge beyond that.
LEVELS, TIMES_USUAL = 4, 4
#: A slope of so many grey levels a pixel is blank, or an edge. An edge may shift so many pixels.
BLANK, EDGE, SHIFT = 1, 3, 0.7
#: In pixels: what is left out at a border, and the width beyond which a difference is shading.
MARGIN, SHADING = 3, 15
#: A picture has colours if they vary by so many levels, and as many as another at this share.
COLOURED, AS_COLOURED = 4, 0.5
#: A picture is as sharp as another at this share of its resolution.
AS_SHARP = 0.97
MOSTLY = 0.6


class Comparison(NamedTuple):
    differs: bool
    #: Whether the first shows all that the second does, as sharply and in as many colours.
    first_holds: bool
    second_holds: bool


def compare(first: Picture, second: Picture, placing: Floats) -> Comparison:
    """`placing` is that of their `Fit`."""
    import cv2

    areas = [one.details.width * one.details.height for one in (first, second)]
    scale = abs(np.linalg.det(placing) * areas[1] / areas[0]) ** 0.5
    ours, theirs = (np.asarray(one.pixels.convert("YCbCr")) for one in (first, second))
    if is_turned := abs(np.linalg.det(_mapping(ours, placing, theirs))) > 1.001:
        ours, theirs, placing = theirs, ours, np.linalg.inv(placing)
    ours = scaled(ours, _shrinking(_mapping(ours, placing, theirs)))
    fine, coarse = (np.ascontiguousarray(one[..., 0]) for one in (ours, theirs))
    mapping = _refined(fine, coarse, _mapping(fine, placing, coarse))
    shared = _inside(fine, mapping, coarse)
    laid = cv2.warpAffine(ours, mapping[:2], coarse.shape[::-1], flags=cv2.INTER_CUBIC)
    has_colours, is_repainted = _colours(laid[shared], theirs[shared])
    is_whole = (
        not _has_more(coarse, shared),
        not _has_more(fine, _inside(coarse, np.linalg.inv(mapping), fine)),
    )
    holds = np.logical_and(has_colours, is_whole)[:: -1 if is_turned else 1]
    holds &= np.array([1 / scale, scale]) >= AS_SHARP
    differs = is_repainted or _strangeness(np.array(laid[..., 0], np.uint8), coarse, shared) > 1
    return Comparison(differs, *holds.tolist())


def _mapping(first: Grey, placing: Floats, second: Grey) -> Floats:
    return np.asarray(to_pixels(second) @ placing @ np.linalg.inv(to_pixels(first)))


def _shrinking(mapping: Floats) -> float:
    return min(float(np.linalg.norm(mapping[:2, :2], 2)), 1)


def _colours(*pixels: Grey) -> tuple[Any, bool]:
    """Whether each has as many colours as the other, and if both have, whether they disagree."""
    hues = [one[:: len(one) // 10_000 + 1, 1:].astype("f4") for one in pixels]
    first, second = ((one - one.mean(0)).ravel() for one in hues)
    spreads = np.array([first.std(), second.std()])
    has_colours = (spreads >= AS_COLOURED * spreads[::-1]) | (spreads[::-1] < COLOURED)
    is_telling = has_colours.all() and spreads.min() >= COLOURED
    return has_colours, bool(is_telling and unit(first) @ unit(second) < AS_COLOURED)


def _refined(first: Grey, second: Grey, mapping: Floats) -> Floats:
    """A placing that was found on thumbnails is some pixels out at this size."""
    import cv2

    laid = cv2.warpAffine(first, mapping[:2], second.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    inside = _inside(first, mapping, second)
    laid = cv2.LUT(laid, _tones(laid[inside], second[inside]).astype(np.uint8))
    corners = cv2.goodFeaturesToTrack(laid, 300, 0.01, min(laid.shape) / 30, mask=inside.view("u1"))
    if corners is None or len(corners) < 10:
        return mapping
    moved = cv2.calcOpticalFlowPyrLK(laid, second, corners, corners.copy(), maxLevel=2)[0]
    nudge = cv2.estimateAffine2D(corners, moved, ransacReprojThreshold=0.5)[0]
    return mapping if nudge is None else np.asarray(np.vstack([nudge, (0, 0, 1)]) @ mapping)


def _inside(first: Grey, mapping: Floats, second: Grey) -> Any:
    import cv2

    return cv2.warpAffine(np.ones_like(first), mapping[:2], second.shape[::-1]) > 0


def _tones(source: Any, target: Any) -> Any:
    """The rising curve that gives one picture the other's grey levels."""
    ours, theirs = (
        np.bincount(one.astype("u1").ravel(), minlength=256) for one in (source, target)
    )
    return np.searchsorted(theirs.cumsum(), ours.cumsum() - ours / 2).clip(0, 255).astype("f4")


def _slope(grey: Floats) -> Floats:
    import cv2

    return np.asarray(cv2.magnitude(*(cv2.Sobel(grey, -1, x, 1 - x) for x in (0, 1))) / 8)


def _has_more(grey: Grey, shared: Any) -> bool:
    """Whether there is anything to see beyond the shared area. A plain frame is nothing."""
    import cv2

    near = cv2.dilate(shared.view("u1"), np.ones((4 * MARGIN + 1,) * 2)) > 0
    return bool(np.count_nonzero(_slope(_smooth(grey))[~near] > EDGE) > MARGIN**2)


def _smooth(grey: Any) -> Floats:
    import cv2

    return np.asarray(cv2.GaussianBlur(grey.astype("f4"), (0, 0), 1))


def _strangeness(first: Grey, second: Grey, shared: Any) -> float:
    """Of the spot that differs most. Past 1, compression does not explain it.

    An edit may have burnt out either picture's tones, before it was resized or after. Of those
    four ways to give one the other's tones, those count that leave little at the edges.
    """
    import cv2

    shared = cv2.erode(shared.view("u1"), np.ones((2 * MARGIN + 1,) * 2), borderValue=0) > 0
    found = []
    for source, other in ((first, second), (second, first)):
        smooth, target = _smooth(source), _smooth(other)
        slope = np.minimum(_slope(smooth), _slope(target))[shared]
        for toned in (
            _smooth(cv2.LUT(source, _tones(source[shared], other[shared]))),
            cv2.LUT(smooth.astype("u1"), _tones(smooth[shared], target[shared])) + smooth % 1,
        ):
            gap = (toned - target) * shared
            gap = np.abs(gap - cv2.blur(gap, (SHADING, SHADING)))[shared]
            usual = np.quantile(gap[slope > EDGE], 0.9) if (slope > EDGE).any() else 0
            found.append((usual, (gap - SHIFT * slope).max(initial=0)))
    least = min(found)[0]
    fitting = ((usual, most) for usual, most in found if usual <= 2 * least)
    return float(min(most / (LEVELS + TIMES_USUAL * usual) for usual, most in fitting))


def is_document(thumbnail: Grey) -> bool:
    """Whether it is mostly blank or of one tone, as forms, screens and charts are."""
    tones = np.convolve(np.bincount(thumbnail.ravel()), np.ones(SHADING)) / thumbnail.size
    return bool(max(tones.max(), (_slope(thumbnail.astype("f4")) < BLANK).mean()) > MOSTLY)
