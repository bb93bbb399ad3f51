"""From a vector for each of a picture's tokens to a few parts that follow its things."""

from functools import cache
from math import isqrt

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import label
from scipy.spatial.distance import squareform

from likewise.common.arrays import Bools, Floats, unit
from likewise.encoders.base import Regions

PARTS = 36
#: One token alone is noisy, so it is averaged with others. These say how fast another's weight
#: falls with its cosine, and with its squared distance in the picture.
COSINE_DECAY, DISTANCE_DECAY = 4.0, 60.0


def merge(tokens: Floats) -> Regions:
    """`tokens` are the rows of a square grid."""
    centres, apart = _grid(side := isqrt(len(tokens)))
    tokens = unit(tokens)
    own = unit(tokens - tokens.mean(0))
    blend = np.exp(COSINE_DECAY * (own @ own.T - 1) - DISTANCE_DECAY * apart)
    tokens = blend / blend.sum(1, keepdims=True) @ tokens
    own = unit(tokens - tokens.mean(0))
    distances = np.sqrt((2 - 2 * own @ own.T + apart).clip(0))
    tree = linkage(squareform(distances, checks=False), "ward")
    group = fcluster(tree, PARTS, "maxclust") - 1
    members = np.eye(group.max() + 1, dtype=np.float32)[group].T
    shown = np.array([_largest_piece(one.reshape(side, side)).ravel() for one in members], "f4")
    shown /= shown.sum(1, keepdims=True)
    middles = shown @ centres
    # The box with the same middle and spread as those tokens.
    halves = np.sqrt(3 * (shown @ centres**2 - middles**2).clip(0) + centres[0] ** 2)
    return Regions(
        unit(members @ tokens), np.hstack([middles - halves, middles + halves]).clip(0, 1)
    )


def _largest_piece(member: Floats) -> Bools:
    """The largest connected component. Stray background tokens would distort a part's box."""
    pieces = label(member, np.ones((3, 3)))[0]
    return np.asarray(pieces == np.bincount(pieces.ravel(), member.ravel()).argmax())


@cache
def _grid(side: int) -> tuple[Floats, Floats]:
    """Each token's middle, and the squared distances between them."""
    centres = ((np.indices((side, side)).reshape(2, -1).T[:, ::-1] + 0.5) / side).astype(np.float32)
    return centres, np.square(centres[:, None] - centres).sum(2)
