"""The chance that each image is wanted, from the request and from what the wanted look like."""

from collections.abc import Callable, Iterator

import numpy as np

from likewise.arrays import Bools, Floats, Ints, logit, sigmoid, top
from likewise.ranking.background import Background
from likewise.ranking.looks import Looks, Regression
from likewise.ranking.pool import Pool
from likewise.ranking.posterior import foretold
from likewise.ranking.query import Mentions, Query, Text
from likewise.ranking.weights import Cues, chance
from likewise.ranking.words import Words

#: The chance that a description is true of its picture, and that words which some picture shows
#: are meant as a description, and not as a label such as "house brand".
TRUE = 0.95
#: Each further term that a text holds makes a coincidence this much less likely.
COINCIDENCE = 0.6
#: No reading of a request is ever quite ruled out.
LEAST = 1e-3
#: So many of the likeliest open images vote on the looks, each with this share of its chance.
GUESSES, GUESS_WEIGHT = 30, 0.3
#: So many of the best images tell how closely images lie around an example.
COMPARED, LEADERS, NEIGHBOURS = 100, 5, 8


class Prior:
    """The chances of a request's clauses multiply. Other ways to meet the words add to those."""

    def __init__(
        self,
        query: Query,
        pool: Pool,
        is_open: Bools,
        background: Background,
        words_of: Callable[[Text], Words],
    ) -> None:
        """`is_open` has the images of the pool of which nobody has said anything."""
        self._query, self._background, self._words_of = query, background, words_of
        self.words = query.text and words_of(query.text)
        self.clauses = [*map(words_of, query.clauses)] or [*filter(None, [self.words])]
        self._shown = float(np.prod([one.presence for one in self.clauses])) * bool(self.clauses)
        self._has_example, self._has_yes = query.is_example.any(), query.wanted.any()
        self._reliability = [self._reliability_of(one) for one in query.mentions]
        self._seen = min(map(self._is_seen, query.mentions), default=1)
        #: The chance that the words describe what is wanted. If not, the yeses and examples do.
        self.trust = 1.0
        self.looks: Looks | None = None
        self._found = self._presence(pool) if self._has_yes else 1.0
        is_believed = self._shown > 0.5 or not self._has_yes
        regression = Regression(
            background, query, self.words.direction if self.words and is_believed else None
        )
        if len(query.images):
            self._learn(
                regression.fit(pool, is_open, pool.rows[:0], np.zeros(0, "f4")), pool, is_open
            )
        for _ in range(2 if is_open.any() and (self.clauses or self._has_yes) else 0):
            chances = self(pool) * is_open
            guesses = top(chances, min(GUESSES, int(is_open.sum())))
            weights = (GUESS_WEIGHT * chances[guesses]).clip(1e-4).astype(np.float32)
            self._learn(regression.fit(pool, is_open, guesses, weights), pool, is_open)

    def __call__(self, pool: Pool) -> Floats:
        *_, (_, chances) = self.steps(pool)
        return chances

    def steps(self, pool: Pool) -> Iterator[tuple[str, Floats]]:
        """The chances as each kind of evidence is taken in, under that evidence's name."""
        query, alike = self._query, self._alike(pool)

        def either_reading(met: Floats) -> Floats:
            described = (met / self._found).clip(max=1) * (alike if self._has_example else 1)
            return np.asarray(self.trust * described + (1 - self.trust) * alike)

        if self.clauses:
            yield "words", self.trust * self._showing(pool) + (1 - self.trust) / 2
        met = self._showing_alike(pool)
        yield "look", (chances := either_reading(met))
        met = met * self._seen
        for mentions, reliability in zip(query.mentions, self._reliability, strict=True):
            met = _either(met, self._saying(mentions, reliability, pool))
            yield mentions.source, (chances := either_reading(met))
        if query.origins:
            yield (
                "origin",
                (chances := _either(chances, (1 - LEAST) * np.isin(pool.rows, [*query.origins]))),
            )
        for holders, doubt, is_enough in query.conditions:
            chances = chances * (doubt + (1 - doubt) * holders(pool))
            yield "conditions", (chances := _either(chances, TRUE * is_enough * holders(pool)))
        for text, rows in query.without:
            chances = chances * (1 - TRUE * np.isin(pool.rows, rows))
            yield "without", (chances := chances * (1 - self._words_of(text)(pool) if text else 1))

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        """The cues of each regression that the search rests on, so that they can be fitted."""
        lessons: dict[str, Cues] = {}
        if self._has_yes:
            lessons |= {"any is alike": self._around, "this is alike": self._cues_of_looks(pool)}
        elif self.words:
            lessons |= {"any shows": self.words.cues, "this shows": self.words.cues_of(pool)}
        if self.words and not self._has_example:
            lessons["this shows alike"] = self._cues_of_both(pool)
        return lessons

    def listed(self) -> Iterator[Ints]:
        """Rows that may be wanted whatever they look like."""
        query = self._query
        names = (one.name.holders for one in query.mentions if one.name)
        for rows, chances in (
            *(one[0] for one in query.conditions),
            *(one.holders for one in query.mentions),
            *names,
        ):
            yield rows[chances >= chances.max(initial=0) / 4]
        yield np.array([*query.origins], int)

    def _showing(self, pool: Pool) -> Floats:
        return np.asarray(np.prod([words(pool) for words in self.clauses], 0))

    def _showing_alike(self, pool: Pool) -> Floats:
        """Pictures that look like those which fit the words mostly fit them too."""
        query = self._query
        if not self.clauses:  # to lack what must not show is enough, if nothing else is asked
            is_enough = query.without and not (query.mentions or query.conditions)
            return np.full(len(pool), TRUE if is_enough else LEAST)
        if self.looks is None or self._has_example:
            return self._showing(pool)
        return self._shown * chance("this shows alike", self._cues_of_both(pool))

    def _cues_of_both(self, pool: Pool) -> Cues:
        assert self.looks
        words = logit(np.prod([one.if_present(pool) for one in self.clauses], 0))
        return {"words": words, "look": self.looks.score(pool), "peak": self.looks.peak}

    def _alike(self, pool: Pool) -> Floats:
        """The chance that each image is what the examples and the yeses are."""
        if not (self.looks and self._has_yes):
            return np.zeros(len(pool))
        presence = chance("any is alike", self._around)
        return np.asarray(presence * chance("this is alike", self._cues_of_looks(pool)))

    def _cues_of_looks(self, pool: Pool) -> Cues:
        assert self.looks
        score, peak = self.looks.score(pool).astype(float), self.looks.peak
        return {**self._around, "look": score, "share of peak": score / peak}

    def _learn(self, looks: Looks, pool: Pool, is_open: Bools) -> None:
        """Take up a new regression, and weigh the two readings of the words by the marks."""
        self.looks, query = looks, self._query
        if not self._has_yes:
            return
        self._around = _around(query, looks, pool, is_open, self._background)
        is_mark, likelihoods = ~query.is_example, []
        for self.trust in (1, 0):
            likelihoods.append(
                foretold(logit(self(query.images))[is_mark], query.verdicts[is_mark])
            )
        if self.clauses or query.mentions:
            self.trust = float(sigmoid(logit(TRUE * self._found) + likelihoods[0] - likelihoods[1]))

    def _presence(self, pool: Pool) -> float:
        """The chance that any image meets the words, in any way."""
        each = zip(self._query.mentions, self._reliability, strict=True)
        ways = (self._saying(one, its, of) for one, its in each for of in (pool, one.drawn))
        return float(max(self._shown * self._seen, LEAST, *(way.max(initial=0) for way in ways)))

    def _reliability_of(self, mentions: Mentions) -> float:
        """A text that holds the words is idle only if pictures show them, and its own do not."""
        shown = self.words.if_present(mentions.drawn) if self.words else np.zeros(0)
        idle = self._shown * (1 - shown.sum() / (len(shown) + 1))
        return TRUE * float(1 - idle * COINCIDENCE ** (mentions.terms - 1))

    def _is_seen(self, mentions: Mentions) -> float:
        """The chance that pictures can show a described name, as those of a brand's cartons do."""
        if not (mentions.name and mentions.source == "description"):
            return 1
        text = mentions.name.text
        return max(float(np.median(self._words_of(text)(mentions.drawn))) if text else 0, LEAST)

    def _saying(self, mentions: Mentions, reliability: float, pool: Pool) -> Floats:
        """The chance that a text holds all the words, or the name, and the picture the rest."""
        if not (name := mentions.name):
            return reliability * mentions.holders(pool)
        rest = self._words_of(name.rest)(pool) if name.rest else 0.0
        whole = mentions.holders(pool) if name.rest else name.holders(pool)
        return TRUE * _either(whole, name.holders(pool) * rest)


def _either(first: Floats, second: Floats) -> Floats:
    return np.asarray(first + second - first * second)


def _around(query: Query, looks: Looks, pool: Pool, is_open: Bools, background: Background) -> Cues:
    """An absent subject's best images are further from the example than from each other."""
    open_, of = np.flatnonzero(is_open), background.likeness.looks
    best = of(pool.at(open_[top(looks.score(pool)[open_], COMPARED)]))
    wanted = of(query.images.at(np.flatnonzero(query.wanted)[:COMPARED]))
    nearest = -np.sort(-(best @ wanted.T).max(1))[:NEIGHBOURS]
    others = np.sort(best[:LEADERS] @ best.T)[:, -NEIGHBOURS - 1 : -1]
    spacing = np.log(1.05 - others.mean()) if others.size else 0.0
    return {
        "peak": looks.peak,
        "nearest": float(nearest.max(initial=0)),
        "spacing": spacing,
        "distance": np.log(1.05 - nearest.mean()) if nearest.size else 0.0,
        "prominence": np.log(looks.peak / looks.spread),
        "parts": looks.share_of_parts,
        "votes": float(1 / query.wanted.sum()),
        "confirmed": float((query.wanted & ~query.is_example).any()),
    }
