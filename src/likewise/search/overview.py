"""The main groups of a collection, for someone who does not know it."""

import numpy as np

from likewise.arrays import top, unit
from likewise.ranking.sample import draw
from likewise.records import Group
from likewise.search.snapshot import Snapshot
from likewise.store import Store

GROUPED = 10_000  # the counts of a larger collection are estimated from a sample
MOST_GROUPS, PICTURES = 24, 6


def overview(store: Store, snapshot: Snapshot, groups: int | None) -> list[Group]:
    from sklearn.cluster import KMeans

    rows, total = draw(snapshot.visible, GROUPED), np.count_nonzero(snapshot.visible)
    looks = snapshot.ranker.model.looks(store.vectors.get(rows))
    groups = groups or min(round((len(rows) / 4) ** 0.5), MOST_GROUPS)
    groups = max(min(groups, len(np.unique(looks, axis=0))), 1)
    labels = KMeans(groups, n_init=3, random_state=0).fit_predict(looks)
    found = []
    for label in np.argsort(-np.bincount(labels), kind="stable"):
        members = np.flatnonzero(labels == label)
        typical = rows[members[top(looks[members] @ unit(looks[members].sum(0)), PICTURES)]]
        images = store.rows.images(typical)
        pictures = [images[row] for row in typical.tolist() if row in images]
        found.append(Group(round(len(members) * total / len(rows)), pictures))
    return [group for group in found if group.images]
