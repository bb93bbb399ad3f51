"""Fit a prior to a query, with pseudo-relevance feedback from the likeliest images."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, logit, sigmoid, top
from likewise.ranking.images.pool import Pool, Rest
from likewise.ranking.marks.posterior import foretold
from likewise.ranking.prior.background import Background
from likewise.ranking.prior.combining import Prior
from likewise.ranking.prior.looks import Looks, Regression
from likewise.ranking.prior.texts import LEAST, TRUE, Texts
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Listed, Query, Text

#: Pseudo-relevance feedback: how many top unmarked images are used, and in how many passes.
GUESSES, STEPS = 30, 2
#: The best guess has this weight. It halves by this rank, and with so many noes.
GUESS_WEIGHT, HALVING_RANK, HALVING_NOES = 0.5, 10, 5
#: A sampled image that stands for less than this share of the expected matches is not scored.
NEGLIGIBLE = 1e-4


def fit_prior(
    query: Query,
    pool: Pool,
    is_open: Bools,
    rest: Rest,
    background: Background,
    words_of: Callable[[Text], Words],
) -> Prior:
    """`is_open` has the images of the pool of which nobody has said anything."""
    prior = _of_request(query, pool, words_of)
    words = prior.words
    lead = words.direction if words and (words.presence > 0.5 or not prior.has_yes) else None
    regression = Regression(background, query, lead, pool, is_open)
    counts = {pool: is_open * 1.0, query.images: np.ones(len(query.images))}
    has_level = words and not prior.has_example
    level = _Level(prior, counts, background.drawn, rest) if has_level else None
    if len(query.images):
        prior = _with(prior, regression.fit(pool.rows[:0], np.zeros(0, np.float32)), query, level)
    for _ in range(STEPS if is_open.any() and (words or prior.has_yes) else 0):
        prior = _with(prior, regression.fit(*_guesses(prior, query, pool, is_open)), query, level)
    return prior


def _of_request(query: Query, pool: Pool, words_of: Callable[[Text], Words]) -> Prior:
    words = query.text and words_of(query.text)
    texts = tuple(Texts.fit(one, words, words_of) for one in query.mentions)
    shown = words.presence * min((one.seen for one in texts), default=1) if words else 0
    said = (
        float(its(images).max(initial=0))
        for its, mentions in zip(texts, query.mentions, strict=True)
        for images in (pool, mentions.drawn)
    )
    origins = np.array(sorted(query.origins), int)
    return Prior(
        words,
        tuple(map(words_of, query.clauses)),
        texts,
        tuple(query.conditions),
        tuple((text and words_of(text), described) for text, described in query.without),
        Listed(origins, np.ones(len(origins))) if len(origins) else None,
        has_example=bool(query.is_example.any()),
        has_yes=bool(query.wanted.any()),
        found=max(shown, LEAST, *said),
    )


def _guesses(prior: Prior, query: Query, pool: Pool, is_open: Bools) -> tuple[Ints, Floats]:
    """The places of the likeliest open images, and the weight of each as a yes."""
    # Words choose no guesses for an example, or what fits them would come to look like it.
    chances_of = prior.looks.chances if prior.looks and prior.has_example else prior
    chances = (chances_of(pool) + 1e-300) * is_open
    best = top(chances, min(GUESSES, int(is_open.sum())))
    yeses = chances_of(query.images)[query.wanted & ~query.is_example]
    weights = GUESS_WEIGHT * (chances[best] / yeses.max(initial=chances.max())) ** 2
    weights /= 1 + np.arange(len(best)) / HALVING_RANK
    weights /= 1 + np.count_nonzero(~query.wanted) / HALVING_NOES
    return best, weights.clip(1e-4).astype(np.float32)


class _Level:
    """Keeps the expected number of matches as the words give it, so guesses cannot add to it."""

    def __init__(self, prior: Prior, counts: dict[Pool, Floats], drawn: Pool, rest: Rest) -> None:
        """`counts` says for how many images each one of some pools stands."""
        self._expected = sum(sizes @ prior.fitting(of) for of, sizes in counts.items())
        if rest.size:
            sizes = rest.stand_for(len(drawn))
            each = sizes * prior.fitting(drawn)
            matters = each > NEGLIGIBLE * (self._expected + each.sum())
            if matters.mean() < 0.5:  # or a copy would cost more than it saves
                drawn, sizes, each = drawn.at(matters), sizes[matters], each[matters]
            counts, self._expected = counts | {drawn: sizes}, self._expected + each.sum()
        self._pools, self._sizes = list(counts), np.concatenate([*counts.values()])

    def __call__(self, prior: Prior) -> float:
        odds, level = np.concatenate([*map(prior.with_looks, self._pools)]), 0.0
        for step in 32 / 2 ** np.arange(20):  # bisection
            level -= step * np.sign(self._sizes @ sigmoid(odds + level) - self._expected)
        return level


def _with(prior: Prior, looks: Looks, query: Query, level: _Level | None) -> Prior:
    prior = replace(prior, looks=looks)
    prior = replace(prior, level=level(prior)) if level else prior
    if not prior.has_yes:
        return prior
    if not (prior.words or prior.texts):
        return replace(prior, trust=0)
    is_mark, odds_of_words = ~query.is_example, logit(TRUE * prior.found)
    for reading, sign in ((1, 1), (0, -1)):
        marked = logit(replace(prior, trust=reading)(query.images))[is_mark]
        odds_of_words += sign * foretold(marked, query.verdicts[is_mark])
    return replace(prior, trust=float(sigmoid(odds_of_words)))
