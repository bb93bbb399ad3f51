"""The chance that an image's description, or its writing, meets a request's words."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats
from likewise.ranking.images.pool import Pool
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Listed, Mentions, Text

#: The chance that what is said of a picture, or typed, means what it seems to.
TRUE = 0.95
#: Each further term that a text holds makes a coincidence this much less likely.
COINCIDENCE = 0.6
#: No reading of a request is ever quite ruled out.
LEAST = 1e-3
#: Words in a picture are also a hint at what it shows: they multiply its odds by up to this.
HINT = 200


class Texts(NamedTuple):
    """A term that the encoder can see is weak evidence, and one that it cannot see is strong."""

    source: str
    holders: Listed
    reliability: float
    #: The chance that looks alone can meet the words. They cannot meet a described name, unless
    #: its own pictures show it, as a brand's cartons do.
    seen: float = 1
    #: The images that a name in the request holds for, and what the rest of the request must show.
    named: tuple[Listed, ...] = ()
    rest: Words | None = None

    @classmethod
    def fit(
        cls, mentions: Mentions, words: Words | None, words_of: Callable[[Text], Words]
    ) -> Self:
        source, holders, drawn, terms, name = mentions
        # `idle` is the chance that some pictures show the words, but not those with this text.
        shown = words.if_present(drawn) if words else np.zeros(0)
        idle = words.presence * (1 - shown.sum() / (len(shown) + 1)) if words else 0
        reliability = TRUE * float(1 - idle * COINCIDENCE ** (terms - 1))
        if name is None:
            return cls(source, holders, reliability)
        seen = 1.0
        if source == "description":
            seen = max(float(np.median(words_of(name.text)(drawn))) if name.text else 0, LEAST)
        rest = name.rest and words_of(name.rest)
        return cls(source, holders, reliability, seen, (name.holders, name.occasion), rest)

    def added_to(self, met: Floats, pool: Pool) -> Floats:
        ratio = 1 + (HINT - 1) * self.holders(pool) ** 2 * (self.source == "writing")
        return either(ratio * met / (1 - met + ratio * met), self(pool))

    def __call__(self, pool: Pool) -> Floats:
        """The text holds all the words, or it holds the name and the picture shows the rest."""
        if not self.named:
            return self.reliability * self.holders(pool)
        named = np.max([one(pool) for one in self.named], 0)
        return TRUE * (either(self.holders(pool), named * self.rest(pool)) if self.rest else named)


def either(first: Floats, second: Floats) -> Floats:
    """The chance of at least one of two independent things."""
    return np.asarray(first + second - first * second)
