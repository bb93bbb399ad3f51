"""Whether two pictures that fit each other differ anywhere, if only in one digit or one blink.

They are compared at the resolution of the coarser. Compression and resizing leave a little
difference at every edge, so a spot counts if it stands out from what the other edges show.
Where it is unclear whether compression explains a spot, neither picture holds the other.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, unit
from likewise.media.alignment import Grey, scaled, to_pixels
from likewise.media.picture import Details, Picture

#: Pictures are compared with at least so many pixels on the shorter side, if they have them.
SIDE = 1400
#: A spot's error is measured in usual errors. It is in doubt above DOUBT, and differs above SURE.
DOUBT, SURE = 2.75, 6
#: The usual error, in grey levels, has ROUNDING added and counts up to NOISIEST, so that heavy
#: compression excuses no more than moderate compression does. In chroma, HUE_LEVELS are added.
ROUNDING, NOISIEST, HUE_LEVELS = 0.3, 3, 6
#: Gradients, in grey levels a pixel, are blank below BLANK and an edge above EDGE. An edge may be
#: misaligned by SHIFT pixels.
BLANK, EDGE, SHIFT = 1, 3, 0.3
#: In pixels: what is left out at a border, and the width beyond which a difference is shading.
MARGIN, SHADING = 3, 15
#: A picture is in colour if its chroma varies by COLOURED levels. It is as colourful as another if
#: it has AS_COLOURED of the other's variation.
COLOURED, AS_COLOURED = 4, 0.5
#: A picture is as sharp as another at this share of its resolution.
AS_SHARP = 0.97
#: A picture is an enlargement if its spectrum's reflection correlates by more than this.
REFLECTED = 0.45
#: JPEG's blocks reflect a spectrum elsewhere by about this share of what they do at its top.
BLOCKS = 0.7
DOCUMENT_SHARE = 0.6


class Comparison(NamedTuple):
    #: Whether they surely differ. In doubt, this and both of the others are false.
    differs: bool
    #: Whether the first shows all that the second does, as sharply and in as many colours.
    first_holds: bool
    second_holds: bool


def compare(first: Picture, second: Picture, placing: Floats) -> Comparison:
    """`placing` is the affine map from the first to the second, as `overlay.fit` finds it."""
    import cv2

    areas = [one.details.width * one.details.height for one in (first, second)]
    scale = abs(np.linalg.det(placing) * areas[1] / areas[0]) ** 0.5
    ours, theirs = (np.asarray(one.pixels.convert("YCbCr")) for one in (first, second))
    if is_turned := abs(np.linalg.det(_mapping(ours, placing, theirs))) > 1.001:
        ours, theirs, placing = theirs, ours, np.linalg.inv(placing)
    ours = scaled(ours, _scale_down_factor(_mapping(ours, placing, theirs)))
    fine, coarse = (np.ascontiguousarray(one[..., 0]) for one in (ours, theirs))
    mapping = _refined(fine, coarse, _mapping(fine, placing, coarse))
    # An edit that keeps the size moves nothing, and a fitted map would add errors of its own.
    corners = np.array([(x, y, 1) for x in (0, fine.shape[1]) for y in (0, fine.shape[0])]).T
    if fine.shape == coarse.shape and np.abs(mapping @ corners - corners).max() < 1:
        mapping = np.eye(3)
    shared = _inside(fine, mapping, coarse)
    size = coarse.shape[::-1]
    laid = np.asarray(cv2.warpAffine(ours, mapping[:2], size, flags=cv2.INTER_CUBIC), np.uint8)
    has_colours, is_repainted = _colours(laid[shared], theirs[shared])
    is_whole = (
        not _has_detail_outside(coarse, shared),
        not _has_detail_outside(fine, _inside(coarse, np.linalg.inv(mapping), fine)),
    )
    holds = np.logical_and(has_colours, is_whole)[:: -1 if is_turned else 1]
    is_sharp = np.array([1 / scale, scale]) >= AS_SHARP
    if holds.all() and not is_sharp.all():
        larger, smaller = (first, second) if is_sharp[0] else (second, first)
        is_sharp ^= reflection(larger, smaller.details) > REFLECTED
    holds &= is_sharp
    inner = cv2.erode(shared.view("u1"), np.ones((2 * MARGIN + 1,) * 2), borderValue=0) > 0
    worst = np.inf if is_repainted else _worst_grey(laid[..., 0].copy(), coarse, inner)
    holds &= worst <= DOUBT and _worst_hue(laid, theirs, inner, has_colours) <= DOUBT
    return Comparison(worst > SURE, *holds.tolist())


def reflection(picture: Picture, smaller: Details) -> float:
    """Up to 1: how clearly a picture was enlarged from that size, and so has no detail of its own.

    Interpolation reflects a spectrum about the highest frequency that the source could hold. In a
    true photograph, the frequencies on the two sides of that one are unrelated.
    """
    grey = np.asarray(picture.pixels.convert("L"), "f4")
    sides = sorted((smaller.height, smaller.width), reverse=grey.shape[0] > grey.shape[1])
    found = []
    for every, side in zip((grey.T, grey), sides, strict=True):
        lines, length = every[:: len(every) // 200 + 1], every.shape[1]
        if (count := min(side // 8, length - side)) < 4:
            return 0
        below, above = _bands(lines, side, count)
        shared = -np.mean(below * above)
        # A JPEG's blocks reflect its spectrum about each eighth. The last shows how much.
        if min(8 * side % length, -8 * side % length) < 8:
            blocks = _bands(lines[:, : length // 8 * 8], length // 8 * 7, count)
            shared -= BLOCKS * max(-float(np.mean(blocks[0] * blocks[1])), 0)
        found.append(float(shared / (below.std() * above.std() + 1e-6)))
    return min(found)


def _bands(lines: Floats, middle: int, count: int) -> list[Floats]:
    """The spectra of the lines' slopes, outward from a frequency: downward, and upward."""
    from scipy.fft import dct

    length = lines.shape[1]
    spectra = dct(lines, norm="ortho") * np.sin(np.arange(length) * np.pi / 2 / length)
    steps = np.arange(1, min(count, length - middle))
    return [spectra[:, middle - steps], spectra[:, middle + steps]]


def _mapping(first: Grey, placing: Floats, second: Grey) -> Floats:
    return np.asarray(to_pixels(second) @ placing @ np.linalg.inv(to_pixels(first)))


def _scale_down_factor(mapping: Floats) -> float:
    return min(float(np.linalg.norm(mapping[:2, :2], 2)), 1)


def _colours(*pixels: Grey) -> tuple[Bools, bool]:
    """Whether each has as many colours as the other, and if both have, whether they disagree."""
    hues = [one[:: len(one) // 10_000 + 1, 1:].astype("f4") for one in pixels]
    first, second = ((one - one.mean(0)).ravel() for one in hues)
    spreads = np.array([first.std(), second.std()])
    has_colours = (spreads >= AS_COLOURED * spreads[::-1]) | (spreads[::-1] < COLOURED)
    is_telling = has_colours.all() and spreads.min() >= COLOURED
    return has_colours, bool(is_telling and unit(first) @ unit(second) < AS_COLOURED)


def _refined(first: Grey, second: Grey, mapping: Floats) -> Floats:
    """Refine the map by optical flow, since one found on thumbnails is some pixels out."""
    import cv2

    laid = cv2.warpAffine(first, mapping[:2], second.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    inside = _inside(first, mapping, second)
    laid = cv2.LUT(laid, _tone_curve(laid[inside].astype("u1"), second[inside]).astype(np.uint8))
    corners = cv2.goodFeaturesToTrack(laid, 300, 0.01, min(laid.shape) / 30, mask=inside.view("u1"))
    if corners is None or len(corners) < 10:
        return mapping
    moved = cv2.calcOpticalFlowPyrLK(laid, second, corners, corners.copy(), maxLevel=2)[0]
    nudge = cv2.estimateAffine2D(corners, moved, ransacReprojThreshold=0.5)[0]
    return mapping if nudge is None else np.asarray(np.vstack([nudge, (0, 0, 1)]) @ mapping)


def _inside(first: Grey, mapping: Floats, second: Grey) -> Bools:
    import cv2

    return np.asarray(cv2.warpAffine(np.ones_like(first), mapping[:2], second.shape[::-1]), bool)


def _tone_curve(source: Grey | Floats, target: Grey | Floats) -> Floats:
    """Histogram matching: the lookup table that gives `source` the grey levels of `target`."""
    ours, theirs = (
        np.bincount(one.astype("u1").ravel(), minlength=256) for one in (source, target)
    )
    levels = np.searchsorted(theirs.cumsum(), ours.cumsum() - ours / 2)
    return np.asarray(levels.clip(0, 255), np.float32)


def _gradient_magnitude(grey: Floats) -> Floats:
    import cv2

    return np.asarray(cv2.magnitude(*(cv2.Sobel(grey, -1, x, 1 - x) for x in (0, 1))) / 8)


def _has_detail_outside(grey: Grey, shared: Bools) -> bool:
    """Whether there is anything to see beyond the shared area. A plain frame is nothing."""
    import cv2

    near = cv2.dilate(shared.view("u1"), np.ones((4 * MARGIN + 1,) * 2)) > 0
    return bool(np.count_nonzero(_gradient_magnitude(_smooth(grey))[~near] > EDGE) > MARGIN**2)


def _smooth(grey: Grey | Floats) -> Floats:
    import cv2

    return np.asarray(cv2.GaussianBlur(grey.astype("f4"), (0, 0), 1))


def _worst_hue(first: Grey, second: Grey, shared: Bools, has_colours: Bools) -> float:
    """The largest local difference in chroma that no change of the whole picture's tint explains.

    The chroma of each is predicted from the other, unless that has fewer colours.
    """
    import cv2

    halved = (
        np.asarray(cv2.pyrDown(one))[shared[::2, ::2]] for one in map(_smooth, (first, second))
    )
    worst, pair = 0.0, list(halved)
    for source, target in compress((pair, pair[::-1]), has_colours & shared[::2, ::2].any()):
        known = np.c_[source, np.ones(len(source), "f4")]
        tint = np.linalg.lstsq(known[::5], target[::5, 1:])[0]
        gap = np.linalg.norm(known @ tint - target[:, 1:], axis=1)
        worst = max(worst, float(gap.max() / (HUE_LEVELS + np.quantile(gap, 0.9))))
    return worst


def _worst_grey(first: Grey, second: Grey, shared: Bools) -> float:
    """The largest local difference, in usual errors at edges.

    An edit may have clipped either picture's tones, before or after resizing. So the histograms
    are matched in all four ways, and only those with a small error at the edges are used.
    """
    import cv2

    found = []
    for source, other in ((first, second), (second, first)):
        smooth, target = _smooth(source), _smooth(other)
        slope = np.minimum(_gradient_magnitude(smooth), _gradient_magnitude(target))
        # The middle of a thin line is level, so a spot is allowed the slope of its neighbours.
        is_edge, allowed = slope[shared] > EDGE, SHIFT * cv2.dilate(slope, np.ones((3, 3)))[shared]
        # Resizing softens all edges alike, which shows as a multiple of the Laplacian.
        softening = unit(np.asarray(cv2.Laplacian(target, -1), "f4")[shared])
        for toned in (
            _smooth(np.asarray(cv2.LUT(source, _tone_curve(source[shared], other[shared])), "f4")),
            cv2.LUT(smooth.astype("u1"), _tone_curve(smooth[shared], target[shared])) + smooth % 1,
        ):
            gap = (toned - target) * shared
            gap = (gap - cv2.blur(gap, (SHADING, SHADING)))[shared]
            gap = np.abs(gap - gap @ softening * softening)
            usual = np.quantile(gap[is_edge], 0.9) if is_edge.any() else 0
            found.append((usual, (gap - allowed).max(initial=0)))
    least = min(found)[0]
    fitting = ((usual, most) for usual, most in found if usual <= 2 * least)
    return float(min(most / (ROUNDING + min(usual, NOISIEST)) for usual, most in fitting))


def is_document(thumbnail: Grey) -> bool:
    """Whether it is mostly blank or of one tone, as forms, screens and charts are."""
    tones = np.convolve(np.bincount(thumbnail.ravel()), np.ones(SHADING)) / thumbnail.size
    blank_share = (_gradient_magnitude(thumbnail.astype("f4")) < BLANK).mean()
    return bool(max(tones.max(), blank_share) > DOCUMENT_SHARE)
