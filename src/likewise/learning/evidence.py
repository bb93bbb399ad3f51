"""The training data of `learn`: the log's searches and marks, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from likewise.common.arrays import Floats, Ints
from likewise.encoders import Encoder
from likewise.ranking.images.model import Model
from likewise.text.phrasing import gist


class MarkedSearch(NamedTuple):
    """One user's marks in one search. Images are row numbers into the evidence's vectors."""

    user: str
    text: str | None
    like: list[int]
    unlike: list[int]
    yes: list[int]
    no: list[int]
    #: The number of its last mark in the log.
    number: int = 0
    #: From 0 to 1: how far its marks count.
    trust: float = 1.0
    #: A hash of the search's id, which keeps it in the same cross-validation fold as the log grows.
    fold_key: int = 0
    #: Whether it stands for a query's clicks, in which nobody has marked anything.
    is_clicks: bool = False

    @property
    def phrase(self) -> str:
        """The gist of a search by words alone. Beside an example, words mean something else."""
        return "" if self.like or self.unlike else gist(self.text or "")

    @property
    def wanted(self) -> list[int]:
        return self.like + self.yes

    @property
    def unwanted(self) -> list[int]:
        return self.unlike + self.no


@dataclass(frozen=True)
class Evidence:
    #: The marked images and examples, and a fair sample of the collection at the rows `sample`.
    vectors: Floats
    sample: Ints
    searches: Sequence[MarkedSearch]
    phrases: dict[str, Floats] = field(default_factory=dict)

    def blank(self, encoder: Encoder) -> Model:
        """The model that knows nothing of the searches."""
        return encoder.blank_model(self.vectors[self.sample])

    def only(self, positions: Ints) -> Self:
        return replace(self, searches=[self.searches[position] for position in positions])

    @cached_property
    def wanted(self) -> sparse.csr_array:
        """(searches, images): 1 for an example or a yes."""
        return self._matrix([search.wanted for search in self.searches])

    @cached_property
    def unwanted(self) -> sparse.csr_array:
        return self._matrix([search.unwanted for search in self.searches])

    @cached_property
    def trust(self) -> Floats:
        return np.array([search.trust for search in self.searches], np.float32)

    def _matrix(self, rows: list[list[int]]) -> sparse.csr_array:
        starts = np.cumsum([0, *map(len, rows)])
        columns = np.fromiter((image for row in rows for image in row), np.int64, starts[-1])
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, starts), shape=(len(rows), len(self.vectors)))


def at_most(items: Ints, count: int) -> Ints:
    """All the items, or a fixed random draw of them, in their order."""
    if len(items) <= count:
        return items
    return items[np.sort(np.random.default_rng(0).choice(len(items), count, replace=False))]


def grouping(groups: Ints, weights: Floats) -> sparse.csr_array:
    """The matrix that sums weighted rows by group. Group -1 is left out."""
    members = np.flatnonzero(groups >= 0)
    shape = groups.max(initial=-1) + 1, len(groups)
    return sparse.csr_array((weights[members], (groups[members], members)), shape=shape)
