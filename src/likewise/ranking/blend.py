"""How far a search goes by parts, and how far by whole images."""

import numpy as np

from likewise.arrays import Floats, top
from likewise.ranking.query import Query

#: The share of a score that goes to parts, as their best images stand out more than the wholes' do.
SHARE = (0.8, 1.1), (0.05, 0.7)
#: How much of that is kept, as the two agree more on which images those are.
AGREEMENT = (0.85, 0.97), (1, 0.4)
LEADERS = 15
#: And as the images grow in number. Among a handful, some part of one always stands out.
NUMBERS = (12, 40), (0.02, 1)
#: After so many yes marks, they say as much about the share of parts as the query does.
TELLING = 4


def share_of_parts(wholes: Floats, best_parts: Floats, images: int) -> float:
    """How far to go by parts, from both kinds of score for one query, in standard deviations.

    Parts find a cup on a full table, and the whole tells one kind of apple from another.
    The scores may be a shortlist's. `images` is the size of the collection's sample.
    """
    count = int(np.clip(len(wholes) // 30, 1, LEADERS))
    leaders = top(wholes, count)
    peak = max(float(best_parts[top(best_parts, count)].sum()), 1e-6)
    lead, agreement = peak / max(wholes[leaders].sum(), 1e-6), best_parts[leaders].sum() / peak
    return float(
        np.interp(lead, *SHARE) * np.interp(agreement, *AGREEMENT) * np.interp(images, *NUMBERS)
    )


def share_by_marks(share: float, query: Query, wholes: Floats, best_parts: Floats) -> float:
    """Move it towards whichever kind of score better foresaw the yeses, each without its vote."""
    if not (count := np.count_nonzero(yes := query.wanted & query.is_mark)):
        return share
    whole, part = (max(float(scores[yes].mean()), 0.1) ** 2 for scores in (wholes, best_parts))
    return float(share + (part / (part + whole) - share) * count / (count + TELLING))
