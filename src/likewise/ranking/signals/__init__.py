"""Relevance is a sum of evidence. Each signal gives some, leads an index to it, and explains it."""

from likewise.ranking.signals.base import Reason, Signal, Statement
from likewise.ranking.signals.clauses import Clauses
from likewise.ranking.signals.conditions import Conditions
from likewise.ranking.signals.description import Description
from likewise.ranking.signals.look import Look
from likewise.ranking.signals.memory import Memory
from likewise.ranking.signals.naming import Naming
from likewise.ranking.signals.origin import Origin
from likewise.ranking.signals.parts import Parts
from likewise.ranking.signals.without import Without
from likewise.ranking.signals.words import Words
from likewise.ranking.signals.writing import Lettering, Writing

__all__ = ["SIGNALS", "Reason", "Signal", "Statement"]

#: Every search asks each of these. A later statement overrules an earlier one.
SIGNALS: list[type[Signal]] = [
    *(Words, Clauses, Look, Parts, Description, Lettering, Memory),
    *(Naming, Writing, Origin, Conditions, Without),
]
