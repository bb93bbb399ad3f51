"""Why an image scores as it does."""

from dataclasses import dataclass

import numpy as np

from likewise.arrays import top
from likewise.search.round import Round
from likewise.store import Store

MOST_REASONS = 5
NOTABLE = 0.01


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


def explain(store: Store, round_: Round, id_: str, row: int) -> Explanation:
    view, query, scorer = round_.view, round_.query, round_.scorer
    ranker, model = view.ranker, view.ranker.model
    image = ranker.pool(view.vectors(np.array([row])))
    weights = scorer.parts * (query.features @ ranker.ridge.discount(image.features)[0])
    marks = [
        MarkReason(round_.voters[voter], bool(query.wanted[voter]), float(weights[voter]))
        for voter in top(np.abs(weights), MOST_REASONS)
    ]
    weights = (scorer.probe * image.features[0])[model.look_width :]
    summaries = {info.version: info.summary for info in store.models.all()}
    known = summaries[view.state.model]["concepts"] if view.state.model else []
    concepts = [
        ConceptReason(int(c) + 1, known[c]["name"], known[c]["images"], float(weights[c]))
        for c in top(np.abs(weights), MOST_REASONS)
        if abs(weights[c]) > NOTABLE
    ]
    phrases = []
    if query.text is not None and model.phrases is not None:
        recalled = ranker.recalled(query)
        best = [phrase for phrase in top(recalled, MOST_REASONS) if recalled[phrase] > NOTABLE]
        phrases = model.phrases.texts[best].tolist()
    score = scorer(image)
    values = float(score[0]), float(round_.curve(score)[0]), float(scorer.words(image)[0])
    return Explanation(id_, *values, marks, concepts, phrases)
