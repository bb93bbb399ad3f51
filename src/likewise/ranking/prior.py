"""The chance that each image is wanted, from the request and from what the wanted look like."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from likewise.arrays import Bools, Floats, Ints, logit, sigmoid, top
from likewise.ranking.background import Background
from likewise.ranking.looks import Looks, Regression
from likewise.ranking.pool import Pool, Rest
from likewise.ranking.posterior import foretold
from likewise.ranking.query import Query, Text
from likewise.ranking.texts import LEAST, TRUE, Texts, either
from likewise.ranking.weights import Cues, chance
from likewise.ranking.words import Words

#: So many of the likeliest open images vote on the looks, and are then chosen again.
GUESSES, STEPS = 30, 2
#: The best guess has this weight. It halves by this rank, and with so many noes.
GUESS_WEIGHT, HALVING_RANK, HALVING_NOES = 0.5, 10, 5
#: In a search by words alone, the weights of the words' log odds and of the looks, and a constant.
WORDS, LOOKS, LEAN = 0.75, 7.5, 0.3
#: Where words list several things, the phrase as a whole has this power, and each thing the rest.
WHOLE = 0.35
#: A listed thing need not be the subject of its picture, so its log odds are raised by this.
BESIDE = 5.0


class Prior:
    """The chances of a request's clauses multiply. Texts are other ways to meet its words.

    Beside a yes or an example, the words may be a mere label, such as "house brand".
    """

    def __init__(
        self,
        query: Query,
        pool: Pool,
        is_open: Bools,
        rest: Rest,
        background: Background,
        words_of: Callable[[Text], Words],
    ) -> None:
        """`is_open` has the images of the pool of which nobody has said anything."""
        self._query, self._words_of = query, words_of
        self._has_example, self._has_yes = query.is_example.any(), query.wanted.any()
        self.words = query.text and words_of(query.text)
        self.clauses = [*map(words_of, query.clauses)]
        self._shown = self.words.presence if self.words else 0
        self._texts = [Texts(one, self.words, words_of) for one in query.mentions]
        self._seen = min((one.seen for one in self._texts), default=1)
        # The chance that some image meets the words, in any way.
        self._found = max(self._shown * self._seen, LEAST, *(one.best(pool) for one in self._texts))
        #: The chance that the words describe what is wanted. If not, the yeses and examples do.
        self.trust = 1.0
        self.looks: Looks | None = None

        is_believed = self._shown > 0.5 or not self._has_yes
        lead = self.words.direction if self.words and is_believed else None
        regression, drawn = Regression(background, query, lead, pool, is_open), background.drawn
        counts = {pool: is_open * 1.0, query.images: np.ones(len(query.images))}
        counts |= {drawn: rest.stand_for(len(drawn))} if rest.size else {}
        if len(query.images):
            self._take_up(regression.fit(pool.rows[:0], np.zeros(0, np.float32)), counts)
        for _ in range(STEPS if is_open.any() and (self.words or self._has_yes) else 0):
            self._take_up(regression.fit(*self._guesses(pool, is_open)), counts)

    def __call__(self, pool: Pool) -> Floats:
        *_, (_, chances) = self.steps(pool)
        return chances

    @property
    def presence(self) -> float:
        """The chance that any image is wanted, as far as the words or the examples can tell."""
        if self.looks and self._has_yes:
            return float(chance("any is alike", self.looks.around)) if self.looks.around else 1
        return self._found

    def steps(self, pool: Pool) -> Iterator[tuple[str, Floats]]:
        """The chances as each kind of evidence is taken in, under that evidence's name."""
        query = self._query
        alike = self.looks.chances(pool) if self.looks and self._has_yes else 0.0

        def by_either_reading(met: Floats) -> Floats:
            if not self._has_yes:
                return met
            # A yes says that something meets the words, so their chances are then given that.
            described = (met / self._found).clip(max=1) * (alike if self._has_example else 1)
            return np.asarray(self.trust * described + (1 - self.trust) * alike)

        if self.words:
            yield "words", self.trust * self._shown * self._fitting(pool) + (1 - self.trust) / 2
        yield "look", by_either_reading(met := self._showing(pool))
        met = met * self._seen
        for texts in self._texts:
            yield texts.source, by_either_reading(met := texts.added_to(met, pool))
        chances = by_either_reading(met)
        if query.origins:
            is_origin = np.isin(pool.rows, [*query.origins])
            yield "origin", (chances := either(chances, (1 - LEAST) * is_origin))
        for meets, doubt, is_enough in query.conditions:
            chances = chances * (doubt + (1 - doubt) * meets(pool))
            yield "conditions", (chances := either(chances, TRUE * is_enough * meets(pool)))
        for text, rows in query.without:
            shows = self._words_of(text).glimpsed(pool) if text else 0
            lacks = (1 - TRUE * np.isin(pool.rows, rows)) * (1 - shows)
            yield "without", (chances := chances * lacks)

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        """The cues of the regressions that the search rests on, so that those can be fitted."""
        if self.looks and self._has_yes:
            return self.looks.lessons(pool)
        return self.words.lessons(pool) if self.words and not len(self._query.images) else {}

    def listed(self) -> Iterator[Ints]:
        """Sets of rows that may be wanted whatever they look like."""
        query = self._query
        names = (one.name.holders for one in query.mentions if one.name)
        sets = *(one.met for one in query.conditions), *(m.holders for m in query.mentions), *names
        yield from (rows[chances >= chances.max(initial=0) / 4] for rows, chances in sets)
        yield np.array([*query.origins], int)

    def _fitting(self, pool: Pool) -> Floats:
        """The encoder reads "a dog and a bike" much as "a dog or a bike", so each has a veto."""
        assert self.words
        vetoes = (sigmoid(logit(one(pool)) + BESIDE) for one in self.clauses)
        return np.asarray(math.prod(vetoes, start=self.words.if_present(pool)))

    def _showing(self, pool: Pool) -> Floats:
        query = self._query
        if not self.words:  # to lack what must not show is enough, if nothing else is asked
            is_enough = query.without and not (query.mentions or query.conditions)
            return np.full(len(pool), TRUE if is_enough else LEAST)
        if self.looks is None or self._has_example:
            return self._shown * self._fitting(pool)
        return self._shown * sigmoid(self._with_looks(pool, self.looks) + self._level + LEAN)

    def _with_looks(self, pool: Pool, looks: Looks) -> Floats:
        """Log odds that give the order, and lack a level."""
        assert self.words
        whole = self.words.if_present(pool) ** (WHOLE if self.clauses else 1)
        each = (one.if_present(pool) ** (1 - WHOLE) for one in self.clauses)
        return np.asarray(WORDS * logit(math.prod(each, start=whole)) + LOOKS * looks.score(pool))

    def _guesses(self, pool: Pool, is_open: Bools) -> tuple[Ints, Floats]:
        """The places of the likeliest open images, and the weight of each as a yes."""
        query, looks = self._query, self.looks
        # Words choose no guesses for an example, or what fits them would come to look like it.
        chances_of = looks.chances if looks and self._has_example else self
        chances = (chances_of(pool) + 1e-300) * is_open
        best = top(chances, min(GUESSES, int(is_open.sum())))
        yeses = chances_of(query.images)[query.wanted & ~query.is_example]
        weights = GUESS_WEIGHT * (chances[best] / yeses.max(initial=chances.max())) ** 2
        weights /= 1 + np.arange(len(best)) / HALVING_RANK
        weights /= 1 + np.count_nonzero(~query.wanted) / HALVING_NOES
        return best, weights.clip(1e-4).astype(np.float32)

    def _take_up(self, looks: Looks, counts: Mapping[Pool, Floats]) -> None:
        """`counts` says for how many images each one of some pools stands."""
        self.looks, query = looks, self._query
        if self.words and not self._has_example:
            # Looks move chance between images and add little, or a guess would prove itself.
            each = ((self._fitting(of), self._with_looks(of, looks), n) for of, n in counts.items())
            fitting, odds, sizes = map(np.concatenate, zip(*each, strict=True))
            self._level = 0.0
            for step in 32 / 2 ** np.arange(20):  # bisection
                self._level -= step * np.sign(sizes @ (sigmoid(odds + self._level) - fitting))
        if self._has_yes:
            is_mark, odds_of_words = ~query.is_example, logit(TRUE * self._found)
            for reading, sign in ((1, 1), (0, -1)):
                self.trust = reading
                marked = logit(self(query.images))[is_mark]
                odds_of_words += sign * foretold(marked, query.verdicts[is_mark])
            self.trust = float(sigmoid(odds_of_words)) if self.words or self._texts else 0
