"""Why an image scores as it does."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import top
from likewise.errors import NotFoundError
from likewise.logged import id_of
from likewise.messages import displayed
from likewise.ranking.pool import Pool
from likewise.ranking.signals import Reason
from likewise.search.fixed_round import FixedRound
from likewise.search.mentions import quotes
from likewise.search.round import Round
from likewise.store import Store


@dataclass(frozen=True)
class MarkReason:
    #: None for an example from outside the collection.
    image: str | None
    wanted: bool
    #: What it adds to the score, or takes from it.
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


def explain(store: Store, round_: Round | FixedRound | None, id_: str, words: str) -> Explanation:
    """`words` are looked for in the image's description."""
    row = store.rows.of([id_]).get(id_)
    if row is None or round_ is None:
        raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
    if isinstance(round_, FixedRound):  # where no signals rank, there is only a relevance to give
        return Explanation(id_, 0, round_.relevance(row), 0, [], [], [], {}, [], [], [])
    snapshot = round_.snapshot
    moments = snapshot.candidates.at(snapshot.moments.with_moments(np.array([row])))
    best = moments.at(top(round_.ranking.score(moments), 1))
    quoted = quotes(store.images.by_id([id_])[id_], words, list(store.files.roots()))
    return _of_signals(store, round_, id_, best, quoted)


def _of_signals(
    store: Store, round_: Round, id_: str, image: Pool, quoted: list[str]
) -> Explanation:
    """Give names to the signals' reasons, which are places in the query and among the concepts."""
    (query, sources, _, taught, lines), score = round_.built, round_.ranking.score
    model = round_.snapshot.state.model
    concepts = store.models.get(model).summary["concepts"] if model else []
    values: dict[str, float] = {}
    reasons: list[Reason] = []
    for signal, weight, [value] in zip(
        score.signals, score.weights, score.evidence(image), strict=True
    ):
        values[signal.name] = values.get(signal.name, 0) + float(value)
        reasons += [one._replace(weight=weight * one.weight) for one in signal.reasons(image)]
    ids = [id_of(source) or None for source in sources]

    def marks(of_kind: str, start: int) -> list[MarkReason]:
        found = ((start + place, weight) for kind, place, weight in reasons if kind == of_kind)
        return [MarkReason(ids[n], bool(query.wanted[n]), weight) for n, weight in found]

    is_told = id_ in ids[: query.own]
    return Explanation(
        id_,
        sum(values.values()),
        float(query.wanted[ids.index(id_)] if is_told else round_.judge(image)[1][0]),
        values.get("words", 0.0),
        marks("mark", 0),
        [
            ConceptReason(n + 1, concepts[n]["name"], concepts[n]["images"], weight)
            for kind, n, weight in reasons
            if kind == "concept" and n < len(concepts)
        ],
        taught.phrases,
        values,
        marks("recalled", query.own),
        list(map(displayed, quoted)),
        [line.text for line in lines.get(int(image.rows[0]), ())],
    )
