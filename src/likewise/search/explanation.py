"""Why an image scores as it does."""

from dataclasses import dataclass

import numpy as np

from likewise.common.arrays import sigmoid, top
from likewise.common.messages import displayed
from likewise.errors import NotFoundError
from likewise.ranking.images.pool import Pool
from likewise.records.log import id_of
from likewise.search.query.mentions import quotes
from likewise.search.rounds.base import ScoredRound
from likewise.search.rounds.fitted import Round
from likewise.search.rounds.fixed_order import FixedRound
from likewise.search.stored.tag_round import TagRound
from likewise.store import Store

MOST_REASONS = 5
#: A concept that adds less than this share of the best likeness is no reason.
NOTABLE = 0.01


@dataclass(frozen=True)
class MarkReason:
    #: None for an example from outside the collection.
    image: str | None
    wanted: bool
    #: What it adds to the image's likeness, or takes from it. That of the best hits is 1.
    weight: float


@dataclass(frozen=True)
class ConceptReason:
    number: int
    #: The words that its searchers used most, if they used any.
    name: str | None
    #: Some images that the team wanted for it.
    images: list[str]
    weight: float


@dataclass(frozen=True)
class Explanation:
    """The marks and the concepts are two readings of one score, so their weights overlap."""

    id: str
    score: float
    relevance: float
    #: What the match with the words adds.
    words: float
    marks: list[MarkReason]
    concepts: list[ConceptReason]
    #: Earlier searches' words, whose marks this search recalled.
    phrases: list[str]
    #: What each signal adds, by its name. They sum to the score.
    signals: dict[str, float]
    #: The weightiest of the marks that memory recalled.
    recalled: list[MarkReason]
    #: The texts of its description and path that hold any of the words.
    quotes: list[str]
    #: The lines that were read in it, and hold any of the words.
    writing: list[str]


def explain(
    store: Store, round_: ScoredRound | FixedRound | None, id_: str, words: str
) -> Explanation:
    """`words` are looked for in the image's description."""
    row = store.rows.of([id_]).get(id_)
    if row is None or round_ is None:
        raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
    if isinstance(round_, FixedRound):  # where no signals rank, there is only a relevance to give
        return Explanation(id_, 0, round_.relevance(row), 0, [], [], [], {}, [], [], [])
    moments = round_.images(round_.contents.moments.with_moments(np.array([row])))
    best = moments.at(top(round_.scorer(moments), 1))
    quoted = quotes(store.images.by_id([id_])[id_], words, list(store.files.roots()))
    return _of_signals(store, round_, id_, best, quoted)


def _of_signals(
    store: Store, round_: ScoredRound, id_: str, image: Pool, quoted: list[str]
) -> Explanation:
    """Give names to the scorer's reasons, which are places in the query and among the concepts."""
    fitted = round_.refitted if isinstance(round_, TagRound) else round_
    assert isinstance(fitted, Round)
    (query, sources, *_), (votes, of_concepts) = fitted.built, fitted.scorer.votes(image)
    signals = round_.scorer.signals(image, fitted.snapshot.ranker.sample)
    concepts = store.models.get(round_.model).summary["concepts"] if round_.model else []
    ids, score = [id_of(source) or None for source in sources], sum(signals.values())

    def marks(start: int, stop: int) -> list[MarkReason]:
        places = start + top(np.abs(votes[start:stop]), MOST_REASONS)
        return [MarkReason(ids[n], bool(query.wanted[n]), float(votes[n])) for n in places]

    writing = round_.lines.get(int(image.rows[0]))
    return Explanation(
        id_,
        score,
        float(query.wanted[ids.index(id_)] if id_ in ids[: query.own] else sigmoid(score)),
        signals.get("words", 0.0),
        marks(0, query.own),
        [
            ConceptReason(n + 1, concepts[n]["name"], concepts[n]["images"], float(of_concepts[n]))
            for n in top(np.abs(of_concepts), MOST_REASONS).tolist()
            if n < len(concepts) and abs(of_concepts[n]) >= NOTABLE
        ],
        round_.taught.phrases,
        signals,
        marks(query.own, len(sources)),
        list(map(displayed, quoted)),
        [line.text for line in writing.lines] if writing else [],
    )
