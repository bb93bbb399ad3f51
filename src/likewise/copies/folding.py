"""Show copies, and perhaps a burst, as one hit: the best ranked of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from likewise.common.arrays import top
from likewise.context import Context
from likewise.copies.pair_comparison import PairComparer
from likewise.media.alignment import AT_A_GLANCE
from likewise.media.shots import BURST_SECONDS, seconds_apart
from likewise.ranking.ranker import Ranker
from likewise.records.results import Hit

#: Comparing is slow, so only two kinds of pair are: those that agree at a glance, and those whose
#: cosine exceeds, by STANDS_OUT, the cosine of either image with its NEIGHBOURS-th neighbour.
STANDS_OUT, NEIGHBOURS = 0.15, 3
#: How many groups past the limit are read, to find the copies of the last hits.
READ_ON = 20
#: The shots of a burst are folded if they are this share as alike as near neighbours are.
BURST_NEARNESS = 0.7


class CopyCollapser:
    def __init__(self, context: Context, ranker: Ranker, *, bursts: bool) -> None:
        self._rows, self._ranker, self._bursts = context.store.rows, ranker, bursts
        self._comparer = PairComparer(context)

    def __call__(self, hits: Sequence[Hit], limit: int | None) -> list[Hit]:
        ids, vectors = self._rows.vectors(hit.id for hit in hits)
        hits = list(map({hit.id: hit for hit in hits}.__getitem__, ids))
        likeness = self._ranker.likeness
        looks = likeness.looks(self._ranker.pool(vectors))
        glances, crowding = np.zeros((len(hits), 256), np.float32), np.zeros(len(hits))
        groups: dict[int, list[Hit]] = {}
        leaders: list[int] = []
        for place, hit in enumerate(hits):
            if limit and len(groups) >= limit + READ_ON:
                break
            alike, glances[place] = looks @ looks[place], self._comparer.glance(hit.id)
            crowding[place] = alike[top(alike, NEIGHBOURS + 1)].min() * (len(hits) > 2 * NEIGHBOURS)
            alike, agree = alike[:place], glances[:place] @ glances[place]
            stands_out = alike - np.minimum(crowding[:place], crowding[place]) > STANDS_OUT
            nearest = top(alike, NEIGHBOURS).tolist()
            candidates = [n for n in top(agree, 1).tolist() if agree[n] > AT_A_GLANCE]
            candidates += [n for n in nearest if stands_out[n] and n not in candidates]
            nearness = alike / likeness.usual
            same = chain(
                (n for n in nearest if self._is_same_moment(hit, hits[n], nearness[n])),
                (n for n in candidates if self._comparer.likeness(hit, hits[n])),
            )
            leaders.append(next((leaders[other] for other in same), place))
            groups.setdefault(leaders[place], []).append(hit)
        return [replace(first, folded=tuple(rest)) for first, *rest in groups.values()][:limit]

    def _is_same_moment(self, hit: Hit, other: Hit, nearness: float) -> bool:
        """Whether they are a RAW file and its JPEG, or else a burst that is to be folded."""
        apart = seconds_apart(hit.description, other.description)
        is_burst = (
            apart is not None
            and apart <= BURST_SECONDS
            and hit.description.camera == other.description.camera
            and nearness > BURST_NEARNESS
        )
        return (self._bursts and is_burst) or self._comparer.is_pair(hit, other)
