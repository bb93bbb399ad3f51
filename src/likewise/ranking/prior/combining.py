"""`Prior`, which combines words, texts, conditions and looks into one chance per image."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from likewise.common.arrays import Floats, logit, sigmoid
from likewise.ranking.images.pool import Pool
from likewise.ranking.prior.looks import Looks
from likewise.ranking.prior.texts import LEAST, TRUE, Texts, either
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Condition, Listed

#: In a search by words alone, the weights of the words' log odds and of the looks, and a constant.
WORDS, LOOKS, LEAN = 0.75, 7.5, 0.3
#: Where words list several things, the phrase as a whole has this power, and each thing the rest.
WHOLE = 0.35
#: A listed thing need not be the subject of its picture, so its log odds are raised by this.
BESIDE = 5.0


@dataclass(frozen=True, eq=False)
class Prior:
    """The chances of a request's clauses multiply. Texts are other ways to meet its words.

    Beside a yes or an example, the words may be a mere label, such as "house brand".
    """

    words: Words | None
    clauses: tuple[Words, ...]
    texts: tuple[Texts, ...]
    conditions: tuple[Condition, ...]
    #: What must not show, and the images whose descriptions hold it.
    without: tuple[tuple[Words | None, Listed], ...]
    #: The images that examples were cut from.
    origins: Listed | None
    has_example: bool
    has_yes: bool
    #: The chance that some image meets the words, in any way.
    found: float
    looks: Looks | None = None
    #: The chance that the words describe what is wanted. If not, the yeses and examples do.
    trust: float = 1
    #: The offset to `with_looks` that keeps the expected number of matches as the words give it.
    level: float = 0

    def __call__(self, pool: Pool) -> Floats:
        *_, (_, chances) = self.steps(pool)
        return chances

    @property
    def presence(self) -> float:
        """The chance that any image is wanted, as far as the words or the examples can tell."""
        return self.looks.presence if self.looks and self.has_yes else self.found

    def steps(self, pool: Pool) -> Iterator[tuple[str, Floats]]:
        """The chances as each kind of evidence is taken in, under that evidence's name."""
        alike = self.looks.chances(pool) if self.looks and self.has_yes else 0.0

        def by_either_reading(met: Floats) -> Floats:
            if not self.has_yes:
                return met
            # A yes says that something meets the words, so their chances are then given that.
            described = (met / self.found).clip(max=1) * (alike if self.has_example else 1)
            return np.asarray(self.trust * described + (1 - self.trust) * alike)

        if self.words:
            shown = self.words.presence_with(pool)
            met: Floats = shown * self.fitting(pool)
            yield "words", self.trust * met + (1 - self.trust) / 2
            if self.looks and not self.has_example:
                met = shown * sigmoid(self.with_looks(pool) + self.level + LEAN)
        else:  # to lack what must not show is enough, if nothing else is asked
            is_enough = self.without and not (self.texts or self.conditions)
            met = np.full(len(pool), TRUE if is_enough else LEAST)
        yield "look", by_either_reading(met)
        met = met * min((one.seen for one in self.texts), default=1)
        for texts in self.texts:
            yield texts.source, by_either_reading(met := texts.added_to(met, pool))
        chances = by_either_reading(met)
        if self.origins:
            yield "origin", (chances := either(chances, (1 - LEAST) * self.origins(pool)))
        for meets, doubt, is_enough in self.conditions:
            chances = chances * (doubt + (1 - doubt) * meets(pool))
            yield "conditions", (chances := either(chances, TRUE * is_enough * meets(pool)))
        for words, described in self.without:
            lacks = (1 - TRUE * described(pool)) * (1 - (words.glimpsed(pool) if words else 0))
            yield "without", (chances := chances * lacks)

    def listed(self) -> list[Listed]:
        """The sets of images that may be wanted whatever they look like."""
        texts = (one for its in self.texts for one in (its.holders, *its.named))
        return [*(one.met for one in self.conditions), *texts, *filter(None, [self.origins])]

    def fitting(self, pool: Pool) -> Floats:
        """The encoder reads "a dog and a bike" much as "a dog or a bike", so each has a veto."""
        assert self.words
        vetoes = (sigmoid(logit(one(pool)) + BESIDE) for one in self.clauses)
        return np.asarray(math.prod(vetoes, start=self.words.if_present(pool)))

    def with_looks(self, pool: Pool) -> Floats:
        """Log odds from the words and the looks together, before the offset `level` is added."""
        assert self.words
        assert self.looks
        whole = self.words.if_present(pool) ** (WHOLE if self.clauses else 1)
        each = (one.if_present(pool) ** (1 - WHOLE) for one in self.clauses)
        words = logit(math.prod(each, start=whole))
        return np.asarray(WORDS * words + LOOKS * self.looks.lifted(pool, self.words.leads(pool)))
