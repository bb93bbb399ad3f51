"""All that a search has been told, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints
from likewise.ranking.pool import Pool


class Text(NamedTuple):
    vector: Floats
    #: The scale and bias that turn a cosine into log odds, if the encoder was trained so.
    logit: tuple[float, float] | None = None


class Mentions(NamedTuple):
    """How far descriptions hold some words. Images that are not listed hold none."""

    #: In rising order.
    rows: Ints
    #: From 0 to 1 for each row: how far it holds all the words, and the names among them.
    of_words: Floats
    of_names: Floats
    #: The share of the words that are names.
    names: float
    #: The names alone, to tell whether the encoder knows them.
    text_of_names: Text | None
    #: A fair draw of the images that hold the most.
    witnesses: Pool
    #: The rows without a caption that were shot at the same time as those.
    occasion: Ints
    #: From 0 to 1: how far this collection's descriptions are to be believed.
    soundness: float

    @property
    def of_either(self) -> Floats:
        return np.maximum(self.of_words, self.of_names)


class Unwanted(NamedTuple):
    """Words for what must not show, and the rows whose descriptions hold them."""

    text: Text | None
    rows: Ints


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
    mentions: Mentions | None = None
    without: Unwanted | None = None

    @property
    def has_words(self) -> bool:
        return self.text is not None or self.mentions is not None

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
