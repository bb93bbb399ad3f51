"""Measures of one ranking, in percent, as trec_eval defines them."""

import numpy as np

from likewise.arrays import Bools


def measure(name: str, hits: Bools, wanted: int) -> float:
    """`name` is P@k, R@k or AP@k. `hits` says which ranks hold one of the `wanted` images."""
    kind, _, depth = name.partition("@")
    ranks = np.flatnonzero(hits[: int(depth)]) + 1
    if kind == "P":
        return 100 * len(ranks) / int(depth)
    found = len(ranks) if kind == "R" else float((np.arange(1, len(ranks) + 1) / ranks).sum())
    return 100 * found / max(wanted, 1)
