"""A simulated user's marks on one page."""

from collections.abc import Sequence

import numpy as np

from likewise.arrays import Bools
from likewise.evaluation.gallery import rows_of
from likewise.search import Hit, Search


def judge(
    search: Search,
    hits: Sequence[Hit],
    is_wanted: Bools,
    rng: np.random.Generator,
    mistakes: float = 0.1,
) -> None:
    """Mark the hits, and get a share of them wrong."""
    rows = rows_of(list(hits))
    liked = is_wanted[rows] ^ (rng.random(len(rows)) < mistakes)
    search.mark(rows[liked], rows[~liked])
