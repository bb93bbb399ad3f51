"""Where in a picture the thing is, from the scores of its parts."""

import numpy as np

from likewise.common.arrays import Floats
from likewise.ranking.images import parts
from likewise.ranking.images.pool import Pool

WHOLE = 0.0, 0.0, 1.0, 1.0
#: The whole picture is the reason if it stands out by this share of what its best part does.
AS_GOOD = 0.8
#: A part's neighbours are those within about this squared distance. In choosing the first part,
#: their scores count this much, and the logarithm of its area this much.
NEAR, SUPPORT, SIZE = 0.02, 0.5, 0.4
#: A part joins the box if it lies within this gap of it, and stands out by this share of what the
#: first part does. That is tried so many times.
GAP, JOINING, STEPS = 0.02, 0.75, 4


def boxes(images: Pool, probe: Floats, usual_part: Floats, usual_whole: Floats) -> Floats:
    """(images, 4), for images that have parts.

    A speck of plain background often echoes a thing, so the box starts from a sizeable part whose
    neighbours also score well. A thing is many parts, so it then grows over those that touch it.
    """
    scores = images.part_products(probe) - usual_part @ probe
    places = parts.boxes(images.parts).astype(np.float32)
    lows, highs = places[..., :2], places[..., 2:]
    middles, areas = (lows + highs) / 2, (highs - lows).prod(2).clip(1e-4)
    near = np.exp(-np.square(middles[:, :, None] - middles[:, None]).sum(3) / NEAR)
    own = (scores - scores.max(1, keepdims=True)) / scores.std(1, keepdims=True).clip(1e-9)
    support = np.log(np.einsum("nij,nj->ni", near, np.exp(own)))
    first = (own + SUPPORT * support + SIZE * np.log(areas)).argmax(1)

    inside = np.arange(parts.PARTS) == first[:, None]
    fits = scores > JOINING * scores[inside][:, None]
    overlaps = np.asarray((lows[:, :, None] < highs[:, None] + GAP).all(3))
    touches = overlaps & overlaps.transpose(0, 2, 1)
    for _ in range(STEPS):
        inside = inside | (fits & (touches & inside[:, None]).any(2))
    kept = inside[..., None]
    found = np.hstack([lows.min(1, where=kept, initial=1), highs.max(1, where=kept, initial=0)])
    is_whole = (images.vectors - usual_whole) @ probe > AS_GOOD * scores.max(1)
    return np.where(is_whole[:, None], WHOLE, found)
