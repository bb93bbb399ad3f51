"""Ridge regression against a background: images that nobody has marked count as a weak no."""

from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, Memo, no_memo


class Votes(NamedTuple):
    """What a regression is asked: to give these features these scores."""

    features: Floats
    targets: Floats
    weights: Floats

    def plus(self, other: "Votes") -> "Votes":
        return Votes(*map(np.concatenate, zip(self, other, strict=True)))


class Fit(NamedTuple):
    #: A row for each vote: its share of the probe, whose product with features is a score.
    shares: Floats
    #: The score that each vote's image would get if that vote were left out.
    left_out: Floats


class Ridge:
    def __init__(
        self, background: Floats, weights: Floats, memo: Memo = no_memo, name: str = "ridge"
    ) -> None:
        self._rows = background * np.sqrt(weights)[:, None]
        self._is_wide = background.shape[1] > len(background)
        self._inverse = memo(name, self._inverted)

    def _inverted(self) -> Floats:
        gram = self._rows @ self._rows.T if self._is_wide else self._rows.T @ self._rows
        return np.linalg.inv(gram + np.eye(len(gram), dtype=np.float32))

    def discount(self, features: Floats) -> Floats:
        """Shrink the directions in which the whole collection varies."""
        if self._is_wide:  # Woodbury's identity
            discounted: Floats = features - features @ self._rows.T @ self._inverse @ self._rows
            return discounted
        return features @ self._inverse

    def fit(self, votes: Votes, discounted: Floats | None = None) -> Fit:
        """`discounted` is the `discount` of the votes' features, if the caller has it."""
        features, targets, weights = votes
        count, width = features.shape
        discounted = self.discount(features) if discounted is None else discounted
        if count <= width:
            inverse = np.linalg.inv(discounted @ features.T + np.diag(1 / weights))
            parts, own = inverse @ targets, inverse.diagonal()
        else:  # the same two, from a matrix that does not grow with the votes
            weighted = discounted.T * weights
            solved = np.linalg.solve(weighted @ features + np.eye(width), weighted)
            parts = weights * (targets - features @ (solved @ targets))
            own = weights * (1 - np.einsum("ij,ji->i", features, solved))
        parts = parts.astype(np.float32)
        return Fit(discounted * parts[:, None], targets - parts / own)
