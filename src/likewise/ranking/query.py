"""All that a search has been told, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats
from likewise.ranking.pool import Pool


class Text(NamedTuple):
    vector: Floats
    #: The scale and bias that turn a cosine into log odds, if the encoder was trained so.
    logit: tuple[float, float] | None = None


@dataclass(frozen=True)
class Query:
    #: The examples, then the images marked in this search, then those that memory recalls.
    images: Pool
    #: From 1, for an example or a yes, to -1, for a no. Memory's may lie between.
    verdicts: Floats
    examples: int
    recalled: int = 0
    text: Text | None = None
    user: str | None = None
    #: Where a yes pointed, by its place among the images.
    boxes: Mapping[int, Sequence[float]] = field(default_factory=dict)

    @property
    def wanted(self) -> Bools:
        return self.verdicts > 0

    @property
    def weights(self) -> Floats:
        return np.abs(self.verdicts)

    @property
    def own(self) -> int:
        """How many of the images are the search's own."""
        return len(self.verdicts) - self.recalled

    @property
    def is_mark(self) -> Bools:
        return np.arange(len(self.verdicts)) >= self.examples
