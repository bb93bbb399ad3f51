"""Whom to trust.

A person's marks in one search predict each other, whatever that person is after. Marks made at
random do not. So nobody is compared with the majority, and an honest dissenter keeps full weight.
"""

from collections import defaultdict

import numpy as np

from likewise.arrays import Floats
from likewise.learning.evidence import Evidence, MarkedSearch
from likewise.ranking.model import kernel

SHARPNESS = 6.0
MARKS_JUDGED = 100  # of each kind, in one search
#: Full trust needs this share of the coherence of the team's more careful members.
ENOUGH = 0.6


def trust_by_user(evidence: Evidence, looks: Floats) -> dict[str, float]:
    agreements = defaultdict(list)
    for search in evidence.searches:
        agreements[search.user].append(_agreements(search, looks))
    marks = [np.concatenate(parts) for parts in agreements.values()]
    counts = np.array([len(theirs) for theirs in marks])
    coherence = np.array([theirs.sum() for theirs in marks]) / counts.clip(1)
    doubt = 1 / np.sqrt(counts.clip(1))
    standard = ENOUGH * np.quantile(coherence - doubt, 0.75, method="higher")
    if standard < 0.05:  # nobody's marks follow the looks: leave it to the held-out test
        return dict.fromkeys(agreements, 1.0)
    trust = ((coherence + doubt) / standard).clip(0, 1) ** 2
    return dict(zip(agreements, trust.tolist(), strict=True))


def _agreements(search: MarkedSearch, looks: Floats) -> Floats:
    """For each mark, +1 if the search's other marks on similar images agree with it, else -1."""
    yes, no = search.yes[:MARKS_JUDGED], search.no[:MARKS_JUDGED]
    if len(yes) + len(no) < 2:
        return np.zeros(0)
    marked, signs = looks[yes + no], np.repeat([1.0, -1.0], [len(yes), len(no)])
    nearness = kernel(marked, marked, SHARPNESS)
    np.fill_diagonal(nearness, 0)
    agreements: Floats = np.sign(nearness @ signs) * signs
    return agreements
