"""The CPSL paper's 510 numbers for colour, texture and shape. It needs no download."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from likewise.common.arrays import Floats
from likewise.encoders.base import Encoder

SIDE = 128
EDGE_THRESHOLD = 11  # of 255, as in MPEG-7's edge histogram
ROOT_TWO = np.sqrt(2)
#: Over a block of 2 x 2: vertical, horizontal, both diagonals, and no direction.
EDGE_FILTERS = np.array(
    [
        [1, -1, 1, -1],
        [1, 1, -1, -1],
        [ROOT_TWO, 0, 0, -ROOT_TWO],
        [0, ROOT_TWO, -ROOT_TWO, 0],
        [2, -2, -2, 2],
    ]
)


class Classic(Encoder):
    name = "classic"
    preprocessing = f"bicubic to {SIDE} on the longer side"
    width = 510
    side = SIDE
    mixed_units = True

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        return np.array([_describe(picture) for picture in pictures], np.float32)


def _describe(picture: Image.Image) -> Floats:
    width, height = (max(round(side * SIDE / max(picture.size)), 8) for side in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BICUBIC)
    luma = np.asarray(picture.convert("L"), np.float32)
    return np.concatenate(
        [colour_moments(picture), colour_histogram(picture), weber(luma), edge_directions(luma)]
    )


def colour_moments(picture: Image.Image) -> Floats:
    """The mean, spread and skew of L, u and v."""
    luv = cv2.cvtColor(np.asarray(picture, np.float32) / 255, cv2.COLOR_RGB2Luv).reshape(-1, 3)
    deviations = luv - luv.mean(0, np.float64)
    skew = np.cbrt((deviations * deviations * deviations).mean(0))
    return np.concatenate([luv.mean(0), deviations.std(0), skew])


def colour_histogram(picture: Image.Image) -> Floats:
    """8 hues by 8 saturations by 4 values."""
    hue, saturation, value = np.asarray(picture.convert("HSV"), int).reshape(-1, 3).T
    bins = hue // 32 * 32 + saturation // 32 * 4 + value // 64
    return np.bincount(bins, minlength=256) / len(bins)


def weber(luma: Floats) -> Floats:
    """Weber local descriptors: 30 steps of a pixel's contrast with its ring, by 8 orientations."""
    ring = np.array([[1, 1, 1], [1, -8, 1], [1, 1, 1]], np.float32)
    excitation = np.arctan(cv2.filter2D(luma, -1, ring) / (luma + 1)) / np.pi + 0.5
    orientation = np.arctan2(*np.gradient(luma)) / (2 * np.pi)
    bins = (excitation * 30).astype(int).clip(0, 29) * 8 + np.round(orientation * 8).astype(int) % 8
    shares: Floats = np.bincount(bins.ravel(), minlength=240) / bins.size
    return shares


def edge_directions(luma: Floats) -> Floats:
    """The share of blocks whose strongest edge is of each of five kinds."""
    rows, columns = luma.shape[0] // 2, luma.shape[1] // 2
    blocks = luma[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2).swapaxes(1, 2)
    strength = np.abs(blocks.reshape(-1, 4) @ EDGE_FILTERS.T)
    edges = strength.argmax(1)[strength.max(1) > EDGE_THRESHOLD]
    return np.bincount(edges, minlength=5) / len(strength)
