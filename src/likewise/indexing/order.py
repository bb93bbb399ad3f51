"""The order in which new files are indexed, so that a search is of use long before the last."""

import os
from collections import Counter

from likewise.media.picture import Stamp


def soonest_useful(stamps: dict[str, Stamp]) -> dict[str, Stamp]:
    """The newest first, and between them every folder's newest, then every folder's next."""
    newest = sorted(stamps, key=lambda path: -stamps[path].modified)
    seen, rank = Counter[str](), {}
    for path in newest:
        seen[folder := os.path.dirname(path)] += 1  # noqa: PTH120 - many times quicker
        rank[path] = seen[folder]
    pairs = zip(newest, sorted(newest, key=rank.__getitem__), strict=True)
    return {path: stamps[path] for pair in pairs for path in pair}
