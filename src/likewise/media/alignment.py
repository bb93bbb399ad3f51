"""Align two pictures by local features, and test whether they are the same photograph.

A copy is only ever scaled, turned, mirrored and cut, so all its detail falls into place at once.
A second shot of the same scene has parallax or movement, and some of its detail does not.

OpenCV is imported where it is used, since every search loads this module and few compare pictures.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from likewise.common.arrays import Floats, unit

#: Pictures are compared with at most about so many pixels, and described with at least so many.
MOST_PIXELS, FEWEST_PIXELS = 200_000, 40_000
FEATURES, FEWEST_MATCHES = 600, 5
#: Lowe's ratio test: a match must be nearer than this share of the runner-up's distance.
DISTINCT = 0.85
#: The overlap must be this share of one picture, and is judged in about so many cells.
OVERLAP, CELLS = 0.4, 100
#: A cell counts in full if its detail varies by so many grey levels in both pictures.
TEXTURED = 4.0
#: This share of the cells is judged. The rest may lie under a caption or a logo.
MOST_CELLS = 0.85
#: The least correlation of the worst judged cell and of the median cell. WITHIN applies if one
#: picture lies inside the other. SHIFTED is stricter, since partial overlap suggests a second shot.
WITHIN, SHIFTED = (0.65, 0.94), (0.94, 0.98)
SLACK = 0.01
#: Two pictures may be copies if their `glance` vectors have a higher cosine than this.
AT_A_GLANCE = 0.8

Grey = NDArray[np.uint8]


class Features(NamedTuple):
    grey: Grey
    points: Floats
    descriptors: Grey

    @classmethod
    def of(cls, picture: Image.Image) -> Self:
        import cv2

        pixels = picture.width * picture.height
        grey = scaled(np.asarray(picture.convert("L")), min(MOST_PIXELS / pixels, 1) ** 0.5)
        enlarged = max(FEWEST_PIXELS / pixels, 1) ** 0.5
        sift = cv2.SIFT.create(FEATURES, contrastThreshold=0.02, enable_precise_upscale=True)
        found, descriptors = sift.detectAndCompute(scaled(grey, enlarged), None)
        points = (np.array([point.pt for point in found]).reshape(-1, 2) + 0.5) / enlarged - 0.5
        return cls(grey, points, np.array(descriptors if found else [], np.uint8).reshape(-1, 128))

    def mirrored(self) -> "Features":
        """In a mirror, a descriptor's rows change places and its angles run the other way."""
        descriptors = self.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        points = self.points * (-1, 1) + (self.grey.shape[1] - 1, 0)
        return Features(self.grey[:, ::-1], points, descriptors.reshape(-1, 128))


def glance(grey: Grey) -> Floats:
    """A few numbers that resizing, recolouring and a mirror hardly change."""
    import cv2

    small = cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
    return unit((small + small[:, ::-1] - 2 * small.mean()).ravel())


class Fit(NamedTuple):
    """How one picture lies on another."""

    #: How well their detail correlates.
    likeness: float
    #: The affine map from the first to the second, where each is a square of side 1.
    placing: Floats


def fit(first: Features, second: Features) -> Fit | None:
    """None unless most of their detail agrees."""
    mirror = np.array([(-1, 0, 1), (0, 1, 0), (0, 0, 1)])
    for one, turn in ((first, np.eye(3)), (first.mirrored(), mirror)):
        for placing in _placings(one, second):
            if found := _agreement(one.grey, second.grey, placing):
                square = np.vstack([placing, (0, 0, 1)]) @ to_pixels(one.grey) @ turn
                return Fit(found, np.linalg.inv(to_pixels(second.grey)) @ square)
    return None


def to_pixels(grey: Grey) -> Floats:
    """The map from a square of side 1 to a picture's pixels, whose middles are whole numbers."""
    return np.array([(grey.shape[1], 0, -0.5), (0, grey.shape[0], -0.5), (0, 0, 1)])


def _placings(first: Features, second: Features) -> Iterator[Floats]:
    """Affine maps that may take the first picture to the second."""
    import cv2

    if min(len(first.points), len(second.points)) >= FEWEST_MATCHES:
        ours, theirs = (unit(np.sqrt(one.descriptors, dtype=np.float32)) for one in (first, second))
        near = ours @ theirs.T
        best, each = near.argmax(1), np.arange(len(near))
        closest, near[each, best] = near[each, best], -1
        kept = 1 - closest <= DISTINCT**2 * (1 - near.max(1))
        if np.count_nonzero(kept) >= FEWEST_MATCHES:
            pairs = first.points[kept], second.points[best[kept]]
            placing, fits = cv2.estimateAffinePartial2D(*pairs, ransacReprojThreshold=2)
            if placing is not None and len(np.unique(best[kept][fits[:, 0] > 0])) >= FEWEST_MATCHES:
                yield placing
    # Corner to corner, for a picture that is stretched, or too smooth to have features.
    sizes = np.divide(second.grey.shape, first.grey.shape)[::-1]
    whole = np.c_[np.diag(sizes), (sizes - 1) / 2]
    if glance(first.grey) @ glance(second.grey) > AT_A_GLANCE:
        yield whole


def _agreement(first: Grey, second: Grey, placing: Floats) -> float:
    if (laid := _aligned(first, second, placing)) is None:
        return 0.0
    *both, overlap, is_within = laid
    ours, theirs = (_detail(one, overlap) for one in both)
    side = max(round((overlap.sum() / CELLS) ** 0.5), 6)

    def by_cell(values: Floats) -> Floats:
        rows, columns = (np.arange(0, length, side) for length in values.shape)
        return np.add.reduceat(np.add.reduceat(values, rows), columns, 1).ravel() / side**2

    powers = by_cell(ours**2), by_cell(theirs**2)
    # Detail that only one has counts against them, but less, since highlights may be burnt out.
    weights = np.minimum(np.sqrt(np.sqrt(powers[0] * powers[1])) / TEXTURED, 1) ** 2
    if weights.sum() < 1:
        return 0.0
    correlations = by_cell(ours * theirs) / np.sqrt(powers[0] * powers[1] + 1e-6)
    shares = 1 - MOST_CELLS, 0.5
    low, middle = np.quantile(correlations, shares, weights=weights, method="inverted_cdf")
    agrees = np.greater_equal((low, middle), WITHIN if is_within else SHIFTED).all()
    return float(middle) if agrees else 0.0


def _aligned(
    first: Grey, second: Grey, placing: Floats
) -> tuple[Floats, Floats, Floats, bool] | None:
    """Both in the coarser one's frame; 1 where they overlap; whether one lies within the other."""
    import cv2

    if not 1 / 64 < (scale := abs(np.linalg.det(placing[:, :2])) ** 0.5) < 64:
        return None
    if scale > 1.001:
        return _aligned(second, first, np.linalg.inv(np.vstack([placing, (0, 0, 1)]))[:2])
    size = second.shape[::-1]
    whole = cv2.warpAffine(np.ones(first.shape, np.float32), placing, size)
    if (share := whole.sum() / min(second.size, first.size * scale**2)) < OVERLAP:
        return None
    blurred = cv2.GaussianBlur(
        first.astype(np.float32), (0, 0), 0.45 * (1.01 / scale**2 - 1) ** 0.5
    )
    overlap = cv2.erode((whole > 0.99).astype(np.float32), np.ones((3, 3), np.uint8))
    return (
        np.asarray(cv2.warpAffine(blurred, placing, size)),
        second.astype(np.float32),
        np.asarray(overlap),
        share > 1 - SLACK,
    )


def _detail(grey: Floats, overlap: Floats) -> Floats:
    """A difference of Gaussians, which removes both compression noise and smooth shading."""
    import cv2

    fine, coarse = (
        cv2.GaussianBlur(grey * overlap, (0, 0), width)
        / (cv2.GaussianBlur(overlap, (0, 0), width) + 1e-6)
        for width in (0.8, 2.4)
    )
    return np.asarray((fine - coarse) * overlap)


def scaled(grey: Grey, factor: float) -> Grey:
    import cv2

    size = [max(round(length * factor), 1) for length in grey.shape[1::-1]]
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(grey, size, interpolation=method), np.uint8)
