"""What a learner learns from: points, and which pairs of them are alike or not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from likewise.common.arrays import Floats, Ints
from likewise.errors import LikewiseError

PARTNERS = 20  # pairs of each kind drawn for a point, when they come from class labels


class InvalidInputError(LikewiseError, ValueError):
    """Pairs, labels or settings that a learner cannot use."""


class Constraints(NamedTuple):
    points: Floats
    #: Each (n, 2): row numbers into `points`.
    similar: Ints
    dissimilar: Ints

    def differences(self, pairs: Ints) -> Floats:
        return self.points[pairs[:, 0]] - self.points[pairs[:, 1]]

    def graph(self, pairs: Ints) -> sparse.csr_array:
        """The symmetric adjacency matrix of these pairs, without loops."""
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        ends = np.concatenate([pairs, pairs[:, ::-1]]).T
        size = len(self.points)
        return sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))

    def chunklets(self) -> tuple[Ints, Floats, Ints]:
        """Groups joined by chains of similar pairs: each point's group, their means and sizes."""
        edges = np.ones(len(self.similar)), tuple(self.similar.T)
        links = sparse.csr_array(edges, shape=(len(self.points),) * 2)
        _, group = connected_components(links, directed=False)
        sizes = np.bincount(group)
        members = sparse.csc_array((1 / sizes[group], group, np.arange(len(group) + 1)))
        return group, members @ self.points, sizes


def as_numbers(values: ArrayLike, what: str) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"The {what} must be a regular array of numbers.") from error
    if not np.isfinite(array).all():
        raise InvalidInputError(f"The {what} hold NaN or infinity. Remove those rows.")
    return array


def as_rows(values: ArrayLike, count: int) -> Ints:
    rows = as_numbers(values, "row numbers")
    if ((rows < 0) | (rows >= count) | (rows % 1 != 0)).any():
        raise InvalidInputError(f"Row numbers must be whole numbers from 0 to {count - 1}.")
    return rows.astype(np.intp)


def read(pairs: ArrayLike, y: ArrayLike, table: Floats | None) -> Constraints:
    """Constraints from pairs of vectors, pairs of rows of `table`, or points with class labels."""
    given, labels = as_numbers(pairs, "pairs"), np.asarray(y)
    if labels.ndim != 1 or given.shape[:1] != labels.shape or not len(labels):
        raise InvalidInputError("Give one label for each pair, and at least one pair.")
    if given.ndim == 2 and table is None:
        return Constraints(given, *pairs_from_labels(labels))
    if given.ndim == 3 and given.shape[1] == 2:
        points, rows = _distinct(given.reshape(-1, given.shape[2]))
    elif given.shape[1:] == (2,) and table is not None:
        points, rows = table, as_rows(given, len(table))
    else:
        raise InvalidInputError(
            f"Pairs must be (n, 2, d), or (n, 2) rows of the preprocessor, not {given.shape}."
        )
    if not np.isin(labels, (1, -1)).all():
        raise InvalidInputError("Label each pair +1 (similar) or -1 (dissimilar).")
    rows = rows.reshape(-1, 2)
    return Constraints(points, rows[labels == 1], rows[labels == -1])


def pairs_from_labels(labels: NDArray[np.generic]) -> tuple[Ints, Ints]:
    """A fixed draw of pairs within and across classes, linear in the number of points."""
    rng = np.random.default_rng(0)
    classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)[1:]
    order, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    first = np.repeat(np.arange(len(labels)), PARTNERS)
    inside = order[starts[classes[first]] + rng.integers(sizes[classes[first]])]
    anywhere = rng.integers(len(labels), size=len(first))
    return (
        np.column_stack([first, inside])[first != inside],
        np.column_stack([first, anywhere])[classes[first] != classes[anywhere]],
    )


def _distinct(vectors: Floats) -> tuple[Floats, Ints]:
    seen: dict[bytes, int] = {}
    rows = np.array([seen.setdefault(vector.tobytes(), len(seen)) for vector in vectors])
    return vectors[np.unique(rows, return_index=True)[1]], rows
