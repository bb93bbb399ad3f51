"""Why an image scores as it does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from likewise.ranking.pool import Pool
from likewise.ranking.signals import Score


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


def explain(
    id_: str,
    image: Pool,
    score: Score,
    relevance: float,
    marks: Sequence[tuple[str | None, bool]],
    concepts: Sequence[dict[str, Any]],
    phrases: Sequence[str],
) -> Explanation:
    """Give names to the signals' reasons, which are places in the last three."""
    values = {signal.name: float(signal(image)[0]) for signal in score.signals}
    reasons = [reason for signal in score.signals for reason in signal.reasons(image)]
    return Explanation(
        id_,
        sum(values.values()),
        relevance,
        values.get("words", 0.0),
        [MarkReason(*marks[n], weight) for kind, n, weight in reasons if kind == "mark"],
        [
            ConceptReason(n + 1, concepts[n]["name"], concepts[n]["images"], weight)
            for kind, n, weight in reasons
            if kind == "concept"
        ],
        [phrases[n] for kind, n, _ in reasons if kind == "phrase"],
        values,
    )
