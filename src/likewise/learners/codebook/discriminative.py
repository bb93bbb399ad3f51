"""Discriminative codebook learning for Web image search (Tian and Lu, 2012)."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Literal

import numpy as np

from likewise.common.arrays import Floats
from likewise.learners.codebook.base import RIDGE, Codebook, Vocabulary, cluster
from likewise.learners.constraints import Constraints, InvalidInputError

Objective = Callable[[Floats], tuple[float, Floats]]


class DiscriminativeCodebook(Codebook):
    """Words in a subspace in which dissimilar images' histograms differ, and similar ones' agree.

    It alternates `n_rounds` times between the subspace, of `n_components` dimensions, and the
    words. `similar_weight` is α in the paper; "balanced" gives the two kinds of pair equal weight
    in all. `objective` is "exact", equation (6), or "approximate", equation (8).
    """

    def __init__(
        self,
        n_words: int = 500,
        *,
        assignment: str = "hard",
        n_components: int = 32,
        similar_weight: float | Literal["balanced"] = "balanced",
        objective: str = "exact",
        n_rounds: int = 2,
        max_iter: int = 500,
    ) -> None:
        super().__init__(n_words, assignment=assignment)
        self.n_components = n_components
        self.similar_weight = similar_weight
        self.objective = objective
        self.n_rounds = n_rounds
        self.max_iter = max_iter

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Vocabulary:
        if given is None or not len(given.dissimilar):
            raise InvalidInputError("A discriminative codebook needs at least one dissimilar pair.")
        if self.objective not in OBJECTIVES:
            raise InvalidInputError(
                f"Unknown objective {self.objective!r}. Use exact or approximate."
            )
        weight = self.similar_weight
        if weight == "balanced":
            weight = len(given.dissimilar) / max(len(given.similar), 1)
        elif not isinstance(weight, Real):
            raise InvalidInputError(f"similar_weight is a number or 'balanced', not {weight!r}.")
        # A soft histogram is linear in an image's mean descriptor, so those are all that is needed.
        apart, together = given.differences(given.dissimilar), given.differences(given.similar)
        contrast = apart.T @ apart - weight * together.T @ together

        sample, _ = self._sample(images)
        width = sample.shape[1]
        vocabulary = cluster(sample, np.eye(width), self.n_words)
        start = np.random.default_rng(0).normal(size=(width, min(self.n_components, width)))
        basis = np.linalg.qr(start)[0]
        for _ in range(self.n_rounds):
            words = vocabulary.centres.T.astype(np.float64) @ vocabulary.centres
            basis = ascend(OBJECTIVES[self.objective](words, contrast), basis, self.max_iter)
            vocabulary = cluster(sample, basis, self.n_words, vocabulary.centres)
        return vocabulary


def exact(words: Floats, contrast: Floats, basis: Floats) -> tuple[float, Floats]:
    """Equation (6) and its gradient. `words` is C̃C̃ᵀ, `contrast` is XLXᵀ and `basis` is U."""
    gram, spread = basis.T @ words @ basis, basis.T @ contrast @ basis
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))
    by_spread, shrunk = inverse @ gram @ inverse, inverse @ spread @ inverse
    by_gram = shrunk - inverse @ gram @ shrunk - shrunk @ gram @ inverse
    gradient = 2 * (contrast @ basis @ by_spread + words @ basis @ by_gram)
    return float((by_spread * spread).sum()), gradient


def approximate(
    words: Floats, contrast: Floats, inverse: Floats, basis: Floats
) -> tuple[float, Floats]:
    """Equation (8), which projects `inverse`, (C̃C̃ᵀ + λI)⁻¹, in place of inverting a projection."""
    gram, spread, shrink = (basis.T @ matrix @ basis for matrix in (words, contrast, inverse))
    by_spread, by_gram = shrink @ gram @ shrink, shrink @ spread @ shrink
    half = spread @ shrink @ gram
    gradient = (
        contrast @ basis @ by_spread + words @ basis @ by_gram + inverse @ basis @ (half + half.T)
    )
    return float((by_spread * spread).sum()), 2 * gradient


OBJECTIVES: dict[str, Callable[[Floats, Floats], Objective]] = {
    "exact": lambda words, contrast: partial(exact, words, contrast),
    "approximate": lambda words, contrast: partial(
        approximate, words, contrast, np.linalg.inv(words + RIDGE * np.eye(len(words)))
    ),
}


def ascend(objective: Objective, basis: Floats, max_iter: int) -> Floats:
    """Algorithm 1: step up the gradient, and make the basis orthonormal again by QR.

    The paper gives no step size. Here it grows after a success and halves after a failure.
    """
    (value, gradient), step = objective(basis), 0.1
    for _ in range(max_iter):
        tangent = gradient - basis @ (basis.T @ gradient)
        if step < 1e-4 or not (length := np.linalg.norm(tangent)):
            break
        tried = np.linalg.qr(basis + step / length * tangent)[0]
        if (outcome := objective(tried))[0] > value:
            basis, (value, gradient), step = tried, outcome, step * 1.2
        else:
            step /= 2
    return basis
