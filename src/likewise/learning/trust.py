"""Weigh each user by how consistent their own marks are.

A person's marks in one search predict each other, whatever that person is after. Marks made at
random do not. So nobody is compared with the majority, and an honest dissenter keeps full weight.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from likewise.common.arrays import Floats
from likewise.ranking.images.model import kernel

SHARPNESS = 6.0
MARKS_JUDGED = 100  # of each kind, in one search
#: Full trust needs this share of the coherence of the team's more careful members.
ENOUGH = 0.6


def weigh(searches: Iterable[tuple[str, Floats]]) -> dict[str, float]:
    """Each user's trust, from 0 to 1, given the `agreement` of each of their searches."""
    by_user = defaultdict(list)
    for user, agreements in searches:
        by_user[user].append(agreements)
    marks = [np.concatenate(parts) for parts in by_user.values()]
    counts = np.array([len(theirs) for theirs in marks])
    coherence = np.array([theirs.sum() for theirs in marks]) / counts.clip(1)
    error = np.sqrt([theirs @ theirs + 1 for theirs in marks]) / counts.clip(1)
    standard = ENOUGH * np.sort(coherence - error)[int(np.ceil(0.75 * (len(marks) - 1)))]
    if standard < 0.05:  # even the best users' marks look random, so nobody can be judged
        return dict.fromkeys(by_user, 1.0)
    trust = ((coherence + error) / standard).clip(0, 1) ** 2
    return dict(zip(by_user, trust.tolist(), strict=True))


def agreement(yes: Floats, no: Floats) -> Floats:
    """For each mark, from -1 to 1: how far the search's other marks on similar looks agree."""
    yes, no = yes[:MARKS_JUDGED], no[:MARKS_JUDGED]
    if len(yes) + len(no) < 2:
        return np.zeros(0)
    marked, signs = np.concatenate([yes, no]), np.repeat([1.0, -1.0], [len(yes), len(no)])
    nearness = kernel(marked, marked, SHARPNESS)
    np.fill_diagonal(nearness, 0)
    agreements: Floats = nearness @ signs / nearness.sum(1) * signs
    return agreements
