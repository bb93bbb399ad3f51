"""A learner only finds `components_`. Everything else follows from them here."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import roc_auc_score
from sklearn.utils.validation import check_is_fitted

from likewise.common.arrays import Floats, Ints
from likewise.learners import constraints
from likewise.learners.constraints import Constraints, InvalidInputError, as_numbers, as_rows


class PairLearner(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a linear map, after which Euclidean distance respects the given pairs.

    `n_components` is the width of the result. `preprocessor` is an array of points, which
    lets pairs be given as row numbers.
    """

    #: The kinds of pair that it cannot do without.
    needs: ClassVar[tuple[str, ...]] = ("similar", "dissimilar")

    def __init__(
        self, n_components: int | None = None, *, preprocessor: ArrayLike | None = None
    ) -> None:
        self.n_components = n_components
        self.preprocessor = preprocessor

    def _learn(self, given: Constraints) -> Floats:
        """The rows of the map, most useful first."""
        raise NotImplementedError

    def fit(self, pairs: ArrayLike, y: ArrayLike) -> Self:
        """Learn from pairs labelled +1 or -1, or from (n, d) points with class labels."""
        given = constraints.read(pairs, y, self._table())
        width = given.points.shape[1]
        wanted = width if self.n_components is None else self.n_components
        if not isinstance(wanted, int | np.integer) or not 1 <= wanted <= width:
            raise InvalidInputError(f"n_components must be from 1 to {width}, not {wanted!r}.")
        for kind in self.needs:
            if not len(getattr(given, kind)):
                raise InvalidInputError(f"{type(self).__name__} needs at least one {kind} pair.")
        found = self._learn(given)[:wanted]
        if self.n_components is not None:  # the data may span fewer directions than were asked for
            found = np.pad(found, ((0, wanted - len(found)), (0, 0)))
        self.components_: Floats = found
        self.n_features_in_ = width
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self._vectors(X, 2) @ self.components_.T

    def get_mahalanobis_matrix(self) -> Floats:
        check_is_fitted(self)
        return self.components_.T @ self.components_

    def pair_distance(self, pairs: ArrayLike) -> Floats:
        ends = self._vectors(pairs, 3)
        if ends.shape[1] != 2:
            raise InvalidInputError(f"A pair has two members, not {ends.shape[1]}.")
        distance: Floats = np.linalg.norm((ends[:, 0] - ends[:, 1]) @ self.components_.T, axis=1)
        return distance

    def pair_score(self, pairs: ArrayLike) -> Floats:
        """Higher for pairs that are more alike."""
        return -self.pair_distance(pairs)

    def decision_function(self, pairs: ArrayLike) -> Floats:
        return self.pair_score(pairs)

    def score(self, pairs: ArrayLike, y: ArrayLike) -> float:
        """The chance that a similar pair is closer than a dissimilar one."""
        given = constraints.read(pairs, y, self._table())
        ends: Ints = np.concatenate([given.similar, given.dissimilar])
        is_similar = np.arange(len(ends)) < len(given.similar)
        return float(roc_auc_score(is_similar, self.pair_score(given.points[ends])))

    def _table(self) -> Floats | None:
        if self.preprocessor is None:
            return None
        table = as_numbers(self.preprocessor, "preprocessor's rows")
        if table.ndim != 2:
            raise InvalidInputError("The preprocessor must be an (n, d) array of points.")
        return table

    def _vectors(self, given: ArrayLike, axes: int) -> Floats:
        check_is_fitted(self)
        array = as_numbers(given, "points")
        if array.ndim == axes - 1 and (table := self._table()) is not None:
            array = table[as_rows(array, len(table))]
        if array.ndim != axes or array.shape[-1] != self.n_features_in_:
            raise InvalidInputError(
                f"Expected {axes} axes, the last of length {self.n_features_in_}: {array.shape}."
            )
        return array


def whitener(scatter: Floats, shrinkage: float) -> Floats:
    """The inverse square root of a scatter matrix, with a share of its mean variance added."""
    variances, axes = np.linalg.eigh(scatter)
    floor = max(shrinkage, 1e-12) * (variances.mean() if variances.mean() > 0 else 1)
    root: Floats = (axes / np.sqrt(variances.clip(0) + floor)) @ axes.T
    return root


def by_variance(components: Floats, points: Floats) -> Floats:
    """The same distance, from rows in the order of how much they spread the points."""
    mapped = (points - points.mean(0)) @ components.T
    rotated: Floats = np.linalg.eigh(mapped.T @ mapped)[1][:, ::-1].T @ components
    return rotated
