"""Codebooks, which turn a picture's local descriptors into a histogram of visual words."""

from likewise.learners.codebook.base import Codebook, KMeansCodebook, Vocabulary
from likewise.learners.codebook.discriminative import DiscriminativeCodebook
from likewise.learners.codebook.forest import ERCF, Forest

__all__ = [
    "CODEBOOKS",
    "ERCF",
    "Codebook",
    "DiscriminativeCodebook",
    "Forest",
    "KMeansCodebook",
    "Vocabulary",
]

CODEBOOKS: dict[str, type[Codebook]] = {
    "kmeans": KMeansCodebook,
    "ercf": ERCF,
    "discriminative": DiscriminativeCodebook,
}
