"""What a codebook is, and the plain one that k-means gives."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from likewise.common.arrays import Floats, Ints
from likewise.learners import constraints
from likewise.learners.constraints import Constraints, InvalidInputError

DESCRIPTORS_PER_WORD = 40
RIDGE = 1.0  # λ in the paper


class Quantiser(Protocol):
    def histogram(self, descriptors: Floats, *, soft: bool) -> Floats: ...


class Vocabulary(NamedTuple):
    #: (words, width): C̃ in the paper, transposed.
    centres: Floats
    #: (width, dimensions), orthonormal: U in the paper.
    basis: Floats

    def nearest(self, descriptors: Floats) -> Ints:
        words = self.centres @ self.basis
        nearest: Ints = (descriptors @ self.basis @ words.T - (words**2).sum(1) / 2).argmax(1)
        return nearest

    def histogram(self, descriptors: Floats, *, soft: bool) -> Floats:
        """A descriptor votes for its nearest word or, if soft, by a ridge regression on all."""
        if not soft:
            counts = np.bincount(self.nearest(descriptors), minlength=len(self.centres))
            return counts / len(descriptors)
        words = self.centres @ self.basis
        gram = words.T @ words + RIDGE * np.eye(words.shape[1])
        return words @ np.linalg.solve(gram, descriptors.mean(0) @ self.basis)


class Codebook(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An image is an (n, width) array of descriptors. `assignment` is "hard" or "soft"."""

    def __init__(self, n_words: int = 500, *, assignment: str = "hard") -> None:
        self.n_words = n_words
        self.assignment = assignment

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Quantiser:
        raise NotImplementedError

    def fit(
        self, images: Sequence[Floats], y: ArrayLike | None = None, pairs: ArrayLike | None = None
    ) -> Self:
        """`y` is each image's class or, with (n, 2) `pairs` of image numbers, +1 or -1 for each."""
        if self.assignment not in ("hard", "soft"):
            raise InvalidInputError(f"Unknown assignment {self.assignment!r}. Use hard or soft.")
        if not len(images) or any(np.ndim(image) != 2 or not len(image) for image in images):
            raise InvalidInputError("Give at least one image, each an array of descriptors.")
        means, given = np.array([image.mean(0) for image in images], np.float64), None
        if y is not None:
            given = constraints.read(*(means, y, None) if pairs is None else (pairs, y, means))
        self.quantiser_ = self._learn(images, given)
        return self

    def transform(self, images: Sequence[Floats]) -> Floats:
        check_is_fitted(self)
        soft = self.assignment == "soft"
        return np.array([self.quantiser_.histogram(image, soft=soft) for image in images])

    def _sample(self, images: Sequence[Floats]) -> tuple[Floats, Ints]:
        """Enough descriptors to place the words, and the image that each is from."""
        rng, each = np.random.default_rng(0), DESCRIPTORS_PER_WORD * self.n_words // len(images) + 1
        parts = [rng.permutation(image)[:each] for image in images]
        return np.concatenate(parts), np.arange(len(parts)).repeat(list(map(len, parts)))


class KMeansCodebook(Codebook):
    """The conventional codebook. It takes no notice of labels."""

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Vocabulary:
        sample, _ = self._sample(images)
        return cluster(sample, np.eye(sample.shape[1], dtype=sample.dtype), self.n_words)


def cluster(sample: Floats, basis: Floats, n_words: int, start: Floats | None = None) -> Vocabulary:
    """Cluster in the subspace, and lift each centre to the mean of its full descriptors."""
    count, basis = min(n_words, len(sample)), basis.astype(sample.dtype)
    first = "random" if start is None else start @ basis
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # flat pictures
        kmeans = KMeans(count, init=first, n_init=1, max_iter=12, random_state=0).fit(
            sample @ basis
        )
    sums = np.zeros((count, sample.shape[1]), sample.dtype)
    np.add.at(sums, kmeans.labels_, sample)
    sizes = np.bincount(kmeans.labels_, minlength=count).clip(1)
    return Vocabulary((sums / sizes[:, None]).astype(sample.dtype), basis)
