"""The chance that an image's description, or its writing, meets a request's words."""

from collections.abc import Callable

import numpy as np

from likewise.arrays import Floats
from likewise.ranking.pool import Pool
from likewise.ranking.query import Mentions, Text
from likewise.ranking.words import Words

#: The chance that what is said of a picture, or typed, means what it seems to.
TRUE = 0.95
#: Each further term that a text holds makes a coincidence this much less likely.
COINCIDENCE = 0.6
#: No reading of a request is ever quite ruled out.
LEAST = 1e-3
#: Words in a picture are also a hint at what it shows: they multiply its odds by up to this.
HINT = 200


class Texts:
    """A term that the encoder can see is weak evidence, and one that it cannot see is strong."""

    def __init__(
        self, mentions: Mentions, words: Words | None, words_of: Callable[[Text], Words]
    ) -> None:
        self.source, self._holders, self._drawn, terms, self._name = mentions
        # A text is idle if pictures show the words, and the pictures that have it do not.
        shown = words.if_present(self._drawn) if words else np.zeros(0)
        idle = words.presence * (1 - shown.sum() / (len(shown) + 1)) if words else 0
        self._reliability = TRUE * float(1 - idle * COINCIDENCE ** (terms - 1))
        self._rest = words_of(name.rest) if (name := self._name) and name.rest else None
        #: The chance that looks alone can meet the words. They cannot meet a described name, unless
        #: its own pictures show it, as a brand's cartons do.
        self.seen = 1.0
        if name and self.source == "description":
            seen = np.median(words_of(name.text)(self._drawn)) if name.text else 0
            self.seen = max(float(seen), LEAST)

    def added_to(self, met: Floats, pool: Pool) -> Floats:
        ratio = 1 + (HINT - 1) * self._holders(pool) ** 2 * (self.source == "writing")
        return either(ratio * met / (1 - met + ratio * met), self(pool))

    def __call__(self, pool: Pool) -> Floats:
        """The text holds all the words, or it holds the name and the picture shows the rest."""
        if not self._name:
            return self._reliability * self._holders(pool)
        named = self._name.holders(pool)
        return TRUE * (
            either(self._holders(pool), named * self._rest(pool)) if self._rest else named
        )

    def best(self, pool: Pool) -> float:
        return max(float(self(images).max(initial=0)) for images in (pool, self._drawn))


def either(first: Floats, second: Floats) -> Floats:
    """The chance of at least one of two independent things."""
    return np.asarray(first + second - first * second)
