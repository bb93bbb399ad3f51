"""From the rows that hold each of a query's terms to how far each description fits."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Ints, ramp, unit

#: A fit that more than one image in so many reaches says ever less, and nothing if all do.
COMMON = 3
#: Descriptions are idle if images that share terms are surely less alike than the first of these,
#: in standard deviations of all pairs. That takes so many described images to tell.
RELATED, ENOUGH = (0.2, 0.5), (30, 100)


class Term(NamedTuple):
    rows: Ints
    is_name: bool


def fits(terms: Sequence[Term], images: int) -> tuple[Ints, Floats, Floats, float]:
    """The rows that hold any; their fit to all the terms and to the names; the share of names."""
    counts = np.array([len(term.rows) for term in terms])
    rarity = np.log((images + 1) / np.minimum(counts + 0.5, images + 0.5))
    rarity[counts == 0] = rarity[counts > 0].mean()  # or a typing slip would outweigh all else
    rows = np.unique(np.concatenate([term.rows for term in terms]))
    holds = np.array([np.isin(rows, term.rows) for term in terms])
    of_names = rarity * [term.is_name for term in terms]
    by_words, by_names = (_fit(weights, holds, images) for weights in (rarity, of_names))
    kept = np.maximum(by_words, by_names) > 0.01
    return rows[kept], by_words[kept], by_names[kept], float(of_names.sum() / rarity.sum())


def telling(count: Ints | int, images: int) -> Floats:
    """From 0 to 1: how much it says of an image to be one of so many."""
    return np.asarray(np.clip(np.log(images / np.maximum(count, 1)) / np.log(COMMON), 0, 1))


def soundness(vectors: Floats, terms: Sequence[Collection[str]]) -> float:
    """From 0 to 1, for a sample: how far descriptions may have to do with what pictures show."""
    counts = Counter(term for its in terms for term in its)
    shared = {
        term: n for n, term in enumerate(t for t, c in counts.items() if 1 < c < len(terms) / 2)
    }
    table = np.zeros((len(terms), len(shared)), np.float32)
    for row, its in zip(table, terms, strict=True):
        row[[shared[term] for term in its if term in shared]] = 1
    if (described := int(table.any(1).sum())) < ENOUGH[0]:
        return 1
    table = unit(table * np.log(described / table.sum(0)))
    looks, pairs = unit(unit(vectors) - unit(vectors).mean(0)), np.triu_indices(len(terms), 1)
    weights, alike = (table @ table.T)[pairs] ** 2, (looks @ looks.T)[pairs]
    weights /= max(weights.sum(), 1e-9)
    at_most = weights @ (alike - alike.mean()) / max(alike.std(), 1e-6) + 2 * np.linalg.norm(
        weights
    )
    return max(ramp(at_most, RELATED), 1 - ramp(described, ENOUGH))


def _fit(weights: Floats, holds: np.ndarray, images: int) -> Floats:
    """Squared, since "red car" is much less than half of "red barn"."""
    share = (weights @ holds / max(weights.sum(), 1e-9)).round(4)
    as_good = len(share) - np.searchsorted(np.sort(share), share)
    return np.asarray(share**2 * telling(as_good, images), np.float32)
