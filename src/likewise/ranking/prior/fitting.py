"""Fit a prior to a query, with pseudo-relevance feedback from the likeliest images."""

from collections.abc import Callable, Mapping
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
    words, drawn = prior.words, background.drawn
    lead = words.direction if words and (words.presence > 0.5 or not prior.has_yes) else None
    regression = Regression(background, query, lead, pool, is_open)
    counts = {pool: is_open * 1.0, query.images: np.ones(len(query.images))}
    counts |= {drawn: rest.stand_for(len(drawn))} if rest.size else {}
    if len(query.images):
        prior = _with(prior, regression.fit(pool.rows[:0], np.zeros(0, np.float32)), query, counts)
    for _ in range(STEPS if is_open.any() and (words or prior.has_yes) else 0):
        prior = _with(prior, regression.fit(*_guesses(prior, query, pool, is_open)), query, counts)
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


def _with(prior: Prior, looks: Looks, query: Query, counts: Mapping[Pool, Floats]) -> Prior:
    """`counts` says for how many images each one of some pools stands."""
    prior = replace(prior, looks=looks)
    if prior.words and not prior.has_example:
        # Keep the expected number of matches fixed, or pseudo-positives would confirm themselves.
        each = ((prior.fitting(of), prior.with_looks(of), n) for of, n in counts.items())
        (fitting, odds, sizes), level = map(np.concatenate, zip(*each, strict=True)), 0.0
        for step in 32 / 2 ** np.arange(20):  # bisection
            level -= step * np.sign(sizes @ (sigmoid(odds + level) - fitting))
        prior = replace(prior, level=level)
    if not prior.has_yes:
        return prior
    is_mark, odds_of_words = ~query.is_example, logit(TRUE * prior.found)
    for reading, sign in ((1, 1), (0, -1)):
        marked = logit(replace(prior, trust=reading)(query.images))[is_mark]
        odds_of_words += sign * foretold(marked, query.verdicts[is_mark])
    return replace(prior, trust=float(sigmoid(odds_of_words)) if prior.words or prior.texts else 0)
