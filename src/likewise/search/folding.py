"""Show copies, and perhaps a burst, as one hit: the best ranked of them."""

from collections.abc import Sequence
from dataclasses import replace

from likewise.arrays import top
from likewise.records import Hit
from likewise.search.examiner import Examiner, seconds_apart
from likewise.search.means import Means
from likewise.search.snapshot import Snapshot

#: A hit is compared closely with at most so many better ones, if they are as near as neighbours.
COMPARED, NEAR = 2, 0.3
#: One camera's shots are a burst if they follow each other within so many seconds, and look alike.
BURST_SECONDS = 2


class Folding:
    def __init__(self, means: Means, snapshot: Snapshot, *, bursts: bool) -> None:
        self._store, self._ranker, self._bursts = means.store, snapshot.ranker, bursts
        self._examiner = Examiner(means.picture)

    def __call__(self, hits: Sequence[Hit], limit: int | None) -> list[Hit]:
        """It reads on past the `limit` for as long again, for the copies of the last hits."""
        ids, vectors = self._store.rows.vectors(hit.id for hit in hits)
        hits, reader = (
            list(map({hit.id: hit for hit in hits}.__getitem__, ids)),
            self._ranker.reader,
        )
        looks = reader.looks(self._ranker.pool(vectors))
        groups: dict[int, list[Hit]] = {}
        leaders: list[int] = []
        for place, hit in enumerate(hits):
            if limit and len(groups) >= 2 * limit:
                break
            near = reader.nearness(looks[place : place + 1], looks[:place])[0]
            others = [other for other in top(near, COMPARED).tolist() if near[other] > NEAR]
            same = (other for other in others if self._is_same(hit, hits[other]))
            leaders.append(next((leaders[other] for other in same), place))
            groups.setdefault(leaders[place], []).append(hit)
        return [replace(first, folded=tuple(rest)) for first, *rest in groups.values()][:limit]

    def _is_same(self, hit: Hit, other: Hit) -> bool:
        is_burst = (
            seconds_apart(hit, other) <= BURST_SECONDS
            and hit.description.camera == other.description.camera
        )
        return (self._bursts and is_burst) or self._examiner.between(hit, other) > 0
