"""A score is a sum of signals. Each scores images, leads an index to them, and explains itself."""

from likewise.ranking.signals.base import Reason, Score, Signal
from likewise.ranking.signals.best_part import BestPart
from likewise.ranking.signals.description import Description
from likewise.ranking.signals.look import Look
from likewise.ranking.signals.memory import Memory
from likewise.ranking.signals.nearness import Nearness
from likewise.ranking.signals.without import Without
from likewise.ranking.signals.words import Words

__all__ = [
    "SIGNALS",
    "BestPart",
    "Description",
    "Look",
    "Memory",
    "Nearness",
    "Reason",
    "Score",
    "Signal",
    "Without",
    "Words",
]

SIGNALS: dict[str, type[Signal]] = {
    kind.name: kind for kind in (Look, Words, Memory, BestPart, Description, Without, Nearness)
}
