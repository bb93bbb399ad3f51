"""The main groups of a collection, for someone who does not know it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats, unit
from likewise.encoders.nouns import encoded_once
from likewise.messages import displayed
from likewise.ranking.sample import draw
from likewise.records import Group, ImageInfo
from likewise.search.context import Context
from likewise.search.snapshot import Snapshot
from likewise.text.subjects import SUBJECTS

GROUPED = 10_000  # the groups of a larger collection are found in a sample
MOST_GROUPS, PICTURES = 24, 6
#: So many images of a group say what it shows. A second subject needs this share of them.
VOTERS, SECOND_SUBJECT = 60, 0.2


def overview(context: Context, snapshot: Snapshot, count: int | None) -> list[Group]:
    store, looks = context.store, snapshot.ranker.model.looks
    centres = _centres(looks(store.vectors.get(draw(snapshot.visible, GROUPED))), count)
    near = np.vstack([looks(one) @ centres.T for one in store.vectors.scan(0, snapshot.state.rows)])
    rows, ids, found = np.flatnonzero(snapshot.visible), store.rows.ids_by_row(), []
    rows = rows[np.argsort(-near[rows].max(1), kind="stable")]
    reads_text = context.encoder().reads_text
    words = encoded_once(context.encoder.matching(), SUBJECTS) if reads_text else None
    labels = near[rows].argmax(1)
    for label, _ in Counter(labels.tolist()).most_common():
        members = rows[labels == label]
        voters = members[:: len(members) // VOTERS + 1]
        name = None if words is None else _subjects(words, store.vectors.get(voters))
        name = name or _folder(list(store.rows.images(voters).values()))
        its = [ids[row] for row in members.tolist() if row in ids]
        typical = store.images.by_id(its[:PICTURES])
        found.append(Group(len(its), [typical[id_] for id_ in its[:PICTURES]], name, its))
    return [group for group in found if group.images]


def _centres(looks: Floats, count: int | None) -> Floats:
    from sklearn.cluster import KMeans

    count = count or min(round((len(looks) / 4) ** 0.5), MOST_GROUPS)
    count = max(min(count, len(np.unique(looks, axis=0))), 1)
    return unit(KMeans(count, n_init=3, random_state=0).fit(looks).cluster_centers_)


def _subjects(words: Floats, vectors: Floats) -> str:
    votes = Counter((vectors @ words.T).argmax(1).tolist()).most_common(2)
    chosen = votes[:1] + [one for one in votes[1:] if one[1] >= SECOND_SUBJECT * len(vectors)]
    return " and ".join(SUBJECTS[place] for place, _ in chosen).capitalize()


def _folder(images: Sequence[ImageInfo]) -> str | None:
    """The name of a folder that holds most of them."""
    folders = Counter(image.paths[0].parent.name for image in images if image.paths)
    return next((displayed(name) for name, n in folders.items() if 2 * n > len(images)), None)
