"""Put requests to a ranker, with a simulated user's marks, and keep what a fit or a table needs."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.evaluation.relevance.requests import (
    BOTH,
    BOXES,
    EXAMPLES,
    NAMES,
    SENTENCES,
    Library,
    Request,
)
from likewise.ranking.moments import Moments
from likewise.ranking.pool import Pool
from likewise.ranking.query import Query
from likewise.ranking.ranker import Ranker, Ranking
from likewise.ranking.sample import SAMPLE
from likewise.ranking.settings import Cues, Settings
from likewise.ranking.signals.look import Look
from likewise.ranking.suggesting import suggest
from likewise.search.mentions import Catalogue, mentions

#: The share of searches that get marks, their page sizes, and the share of marks that are wrong.
MARKED, PAGES, SLIPS = 0.25, (3, 7, 20), 0.05
#: A fit sees about so many images of each search: the whole first page, and ever fewer after it.
FITTED_PER_SEARCH = 150
#: A sentence's unjudged images are taken to be unwanted, unless they are among so many best.
UNSURE = 20
FIRST_PAGE = 20
MEASURES = "AP, cosine", "AP", "F1", "Brier score", "Denied", "Unsaid", "Count held"


class Lesson(NamedTuple):
    """What one search teaches one regression: a row of cues for each answer."""

    cues: Cues
    answers: Bools


class Outcome(NamedTuple):
    request: Request
    library: Library
    marks: int
    #: Shares from 0 to 1, by name. Those that make no sense for this search are left out.
    measures: dict[str, float]
    #: By the regression's name. "stages" is for the three that `stages` weighs for this search.
    lessons: dict[str, Lesson]
    stages: dict[str, float]


def search(
    library: Library, requests: Sequence[Request], settings: Settings, seed: int
) -> Iterator[Outcome]:
    photos, rows = library.photos, library.rows
    vectors, parts = photos.vectors[rows], None if photos.parts is None else photos.parts[rows]
    model = photos.encoder.blank_model(vectors[:SAMPLE])
    ranker = Ranker(model, vectors[:SAMPLE], None if parts is None else parts[:SAMPLE], settings)
    pool = ranker.pool(vectors, np.arange(len(rows)), parts)
    no_videos = Moments(rows[:0], rows[:0], np.zeros(0))
    for number, request in enumerate(requests):
        rng = np.random.default_rng([seed, number])
        saying = partial(library.saying, request)
        catalogue = Catalogue(len(rows), saying, no_videos, pool.at, lambda held: held[:0])
        text = photos.text_of(request.words)
        described = mentions(catalogue, request.words, photos.text_of)
        examples = ranker.pool(vectors[:0] if request.example is None else request.example[None])
        unmarked = np.ones(len(rows), bool)
        if request.kind != SENTENCES and request.unknown is not None:
            unmarked &= ~request.unknown
        marked, verdicts = rows[:0], np.ones(len(examples), np.float32)
        pages, by_suggestions = PAGES * (rng.random() < MARKED), rng.random() < 0.5
        for page in (*pages, 0):
            told = examples.plus(pool.at(marked))
            query = Query(told, verdicts, len(examples), text=text, mentions=described)
            ranking, open_ = ranker.fit(query, pool, unmarked), np.flatnonzero(unmarked)
            order = open_[top(ranking.scores[open_], len(open_))]
            measures = _measures(request, ranking, order, pool)
            lessons, stages = _lessons(request, ranking, order, pool), ranking.score.case.stages
            yield Outcome(request, library, len(marked), measures, lessons, stages)
            if not 0 < page < len(order):
                break
            shown = _suggested(ranking, order, pool, page) if by_suggestions else order[:page]
            said = request.wanted[shown] ^ (rng.random(len(shown)) < SLIPS)
            marked, unmarked[shown] = np.r_[marked, shown], False
            verdicts = np.r_[verdicts, np.where(said, 1, -1).astype(np.float32)]


def _suggested(ranking: Ranking, order: Ints, pool: Pool, count: int) -> Ints:
    scores = ranking.scores[order]
    chances = ranking.belief.chances(scores)
    return order[suggest(chances, scores, lambda some: pool.features[order[some]], count)]


def _measures(request: Request, ranking: Ranking, order: Ints, pool: Pool) -> dict[str, float]:
    query, scores, good = ranking.score.case.query, ranking.scores[order], request.wanted[order]
    chances, (expected, low, high) = ranking.belief.chances(scores), ranking.belief.how_many(scores)
    known = np.ones_like(good) if request.unknown is None else ~request.unknown[order]
    errors = (chances - good)[known][:FIRST_PAGE]
    found = {"Brier score": float(np.mean(errors**2))} if len(errors) else {}
    if not good.any():
        return found | ({} if query.is_mark.any() else {"Unsaid": float(expected > 0)})
    probe = query.text.vector if request.example is None and query.text else request.example
    assert probe is not None
    said = (chances >= 0.5) & known
    return found | {
        "AP, cosine": _precision(good[top(pool.vectors[order] @ probe, len(order))]),
        "AP": _precision(good),
        "F1": float(2 * (said & good).sum() / (said.sum() + good.sum())),
        "Denied": float(not expected),
        "Count held": float(low <= good.sum() <= high),
    }


def _lessons(request: Request, ranking: Ranking, order: Ints, pool: Pool) -> dict[str, Lesson]:
    score, case, query = ranking.score, ranking.score.case, ranking.score.case.query
    ranks = (
        np.unique(
            (np.linspace(1, len(order) ** (1 / 3), FITTED_PER_SEARCH) ** 3).round().astype(int)
        )
        - 1
    )
    if request.kind == SENTENCES and request.unknown is not None:
        ranks = ranks[~request.unknown[order[ranks]] | (ranks >= UNSURE)]
    if request.kind == NAMES or not len(ranks):  # nothing in how names are read is fitted
        return {}
    images, answers, lessons = pool.at(order[ranks]), request.wanted[order[ranks]], {}
    is_present, marked = request.wanted[order].any(), query.images.rows[query.is_mark]
    # The ranker handles searches with only no marks by Bayes's rule, so they are not fitted to.
    if request.wanted[marked].any() if len(marked) else is_present:
        cues: dict[str, float | Floats] = {"one": 1.0}
        for signal in score.signals:
            for name, value in (*signal.cues(images).items(), *signal.levels().items()):
                cues[name] = cues.get(name, 0) + value
        lessons["stages"] = Lesson(cues, answers)
    if len(marked) or request.kind == BOTH:
        return lessons
    if request.kind in (EXAMPLES, BOXES):
        [look] = [signal for signal in score.signals if isinstance(signal, Look)]
        lessons["example present"] = Lesson(look.cues_of_presence(), np.array([is_present]))
    elif case.words:
        lessons["words present"] = Lesson(case.words.cues_of_presence, np.array([is_present]))
        if is_present:
            lessons["words"] = Lesson(case.words.cues(images), answers)
    return lessons


def _precision(good: Bools) -> float:
    return float((np.cumsum(good) / np.arange(1, len(good) + 1))[good].mean())
