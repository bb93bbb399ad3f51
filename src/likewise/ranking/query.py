"""The input of a ranker: a search's words, examples, marks and conditions, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, looked_up
from likewise.ranking.images.pool import OUTSIDE, Pool


class Text(NamedTuple):
    vector: Floats
    #: The scale and bias that turn a cosine into log odds, if the encoder was trained so.
    logit: tuple[float, float] | None = None
    #: The logarithm of how much common language lies near it. That of a usual noun is 0.
    generality: float = 0
    #: The vectors of common nouns, and the places of those that are kinds of a broad word.
    nouns: Floats | None = None
    kinds: Sequence[int] = ()


LOOKUPS = "description", "writing", "quotation", "all terms", "file", "images"


class Lookup(NamedTuple):
    """What was looked for in the images' texts, so that it can be looked for in later images."""

    #: One of `LOOKUPS`.
    kind: str
    keys: tuple[str, ...]
    weights: tuple[float, ...] = ()


class Listed(NamedTuple):
    """A chance for some rows, in rising order. It is 0 for all others."""

    rows: Ints
    chances: Floats
    #: None if it is about these very images.
    lookup: Lookup | None = None

    def __call__(self, pool: Pool) -> Floats:
        return looked_up(self.rows, self.chances, pool.rows).astype(float)


class Name(NamedTuple):
    """The proper names in a request, which no picture need show."""

    holders: Listed
    #: The photos without a caption that were shot at the same time as those.
    occasion: Listed
    #: The name alone, and the request without it. None if there is nothing for an encoder to read.
    text: Text | None
    rest: Text | None


class Mentions(NamedTuple):
    """The images whose descriptions, or else whose writing, hold any of a request's terms."""

    #: "description" or "writing".
    source: str
    #: The chance that each image's text says all that the request does.
    holders: Listed
    #: A fair draw of the images that hold most of it, and how many terms it has.
    drawn: Pool
    terms: int
    name: Name | None = None


class Unwanted(NamedTuple):
    """Words for what must not show, and the rows whose descriptions hold them."""

    text: Text | None
    described: Listed


class Condition(NamedTuple):
    """Quoted writing, or a file's name."""

    met: Listed
    #: The chance that an image which seems to fail it is wanted all the same.
    doubt: float
    #: Whether an image that meets it is wanted, whatever it shows.
    is_enough: bool = False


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
    #: The box of each example that was cut from an image of the collection, by that image's row.
    origins: dict[int, tuple[float, float, float, float]] = field(default_factory=dict)
    #: The things that the words list, if there are several.
    clauses: Sequence[Text] = ()
    mentions: Sequence[Mentions] = ()
    without: Sequence[Unwanted] = ()
    conditions: Sequence[Condition] = ()

    @property
    def wanted(self) -> Bools:
        return self.verdicts > 0

    @property
    def own(self) -> int:
        """How many of the images are the search's own."""
        return len(self.verdicts) - self.recalled

    @property
    def is_example(self) -> Bools:
        """Its own wanted examples, and those from outside that the recalled searches had."""
        places = np.arange(len(self.verdicts))
        return np.asarray(self.wanted & ((places < self.examples) | (self.images.rows == OUTSIDE)))
