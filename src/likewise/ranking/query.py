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


class Name(NamedTuple):
    """The part of a request that may mean what descriptions say, whatever pictures show."""

    #: For each row of the mentions, the share of the name's terms that it holds.
    shares: Floats
    #: How many terms it has, how many of those descriptions write with a capital, and whether it
    #: is a proper name.
    terms: int
    capitals: int
    is_proper: bool
    #: The name alone, and the request without it. None if there is nothing for an encoder to read.
    text: Text | None
    rest: Text | None
    #: A fair draw of the images that hold it.
    holders: Pool
    #: The rows without a caption that were shot at the same time as those.
    occasion: Ints


class Mentions(NamedTuple):
    """The images whose descriptions hold any of a request's terms."""

    #: In rising order.
    rows: Ints
    #: The share of the terms that each holds, where a rare term counts for more.
    shares: Floats
    name: Name


class Unwanted(NamedTuple):
    """Words for what must not show, and the rows whose descriptions hold them."""

    text: Text | None
    rows: Ints


class Written(NamedTuple):
    """The images in which any of a request's terms can be read."""

    #: In rising order.
    rows: Ints
    #: The share of the terms that each holds, where a rare term counts for more.
    shares: Floats
    #: Whether any term is no plain word, as a brand's name is not.
    is_proper: bool = False
    #: The rows that hold its rarest name, and the request without that name.
    named: Ints = np.zeros(0, int)
    rest: Text | None = None


class Condition(NamedTuple):
    """Something that a request says of an image, such as its date."""

    #: In rising order, those that may meet it; and the chance that each does.
    rows: Ints
    chances: Floats
    #: The chance that the request does not mean it.
    doubt: float
    #: Whether an image that meets all conditions is wanted, whatever it shows.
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
    mentions: Mentions | None = None
    without: Sequence[Unwanted] = ()
    #: The box of each example that was cut from an image of the collection, by that image's row.
    origins: dict[int, tuple[float, float, float, float]] = field(default_factory=dict)
    #: The things that the words list, if there are several.
    clauses: Sequence[Text] = ()
    writing: Written | None = None
    conditions: Sequence[Condition] = ()

    @property
    def has_words(self) -> bool:
        return any(one is not None for one in (self.text, self.mentions, self.writing))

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
