"""The main groups of a collection, for someone who does not know it."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats, Ints, as_mask, is_whole, pack, unit, unpack
from likewise.common.machine import replacing
from likewise.common.messages import displayed
from likewise.context import Context
from likewise.encoders.nouns import encoded_once
from likewise.ranking.images.sample import draw
from likewise.records.results import Group, ImageInfo
from likewise.retrieval.snapshot import AGED, Contents
from likewise.text.subjects import SUBJECTS

GROUPED = 10_000  # the groups of a larger collection are found in a sample
MOST_GROUPS, PICTURES = 24, 6
#: So many images of a group say what it shows. A second subject needs this share of them.
VOTERS, SECOND_SUBJECT = 60, 0.2


class Grouping(NamedTuple):
    """The rows, the most typical first, with each one's id and group."""

    rows: Ints
    ids: list[str]
    labels: Ints
    #: Of each group: its name, and the mean of some of its vectors.
    names: list[str | None]
    means: Floats

    def to_bytes(self) -> bytes:
        texts = np.frombuffer(json.dumps([self.ids, self.names]).encode(), np.uint8)
        return pack({"rows": self.rows, "labels": self.labels, "means": self.means, "texts": texts})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        ids, names = json.loads((arrays := unpack(data)).pop("texts").tobytes())
        return cls(arrays["rows"], ids, arrays["labels"], names, arrays["means"])


def overview(context: Context, now: Contents, count: int | None) -> list[Group]:
    key = now.state.identity, now.state.generation, count
    return [*context.snapshots.overviews.get(key, lambda: _groups(context, now, count))]


def _groups(context: Context, now: Contents, count: int | None) -> list[Group]:
    """Images that have come since the groups were found join the nearest, at its end."""
    store, grouping = context.store, _grouped(context, now, count) if count else _kept(context, now)
    later = np.flatnonzero(now.visible & ~as_mask(grouping.rows, now.state.rows))
    centre, named = grouping.means.mean(0), store.rows.ids_of(later)
    near = (unit(store.vectors.get(later)) - centre) @ unit(grouping.means - centre).T
    ids = np.array([*grouping.ids, *map(named.get, later.tolist())], object)
    is_shown = now.visible[np.r_[grouping.rows, later]] & ids.astype(bool)
    labels = np.r_[grouping.labels, near.argmax(1)]
    members = [ids[is_shown & (labels == label)].tolist() for label in range(len(grouping.names))]
    typical = store.images.by_id(id_ for its in members for id_ in its[:PICTURES])
    groups = (
        Group(len(its), [typical[id_] for id_ in its[:PICTURES]], name, its)
        for its, name in zip(members, grouping.names, strict=True)
    )
    return sorted((group for group in groups if group.count), key=lambda group: -group.count)


def _kept(context: Context, now: Contents) -> Grouping:
    """The groups take seconds to find, so they stay on the disk while they fit the collection."""
    file = context.store.database.cache / f"groups-{now.state.identity}.npz"
    with suppress(OSError):
        if is_whole(data := file.read_bytes()):
            old = Grouping.from_bytes(data)
            changed = np.count_nonzero(as_mask(old.rows, now.state.rows) != now.visible)
            if old.rows.max() < now.state.rows and changed <= AGED * now.count:
                return old
    grouping = _grouped(context, now, None)
    with suppress(OSError), replacing(file) as scratch:
        scratch.write_bytes(grouping.to_bytes())
    return grouping


def _grouped(context: Context, now: Contents, count: int | None) -> Grouping:
    store, rows = context.store, np.flatnonzero(now.visible)
    looks = context.snapshots.at(now).ranker.model.looks
    centres = _centres(looks(store.vectors.get(draw(now.visible, GROUPED))), count)
    near = np.vstack([looks(one) @ centres.T for one in store.vectors.scan(0, now.state.rows)])
    rows = rows[np.argsort(-near[rows].max(1), kind="stable")]
    labels, ids = np.unique(near[rows].argmax(1), return_inverse=True)[1], store.rows.ids_by_row()
    reads_text = context.encoder().reads_text
    words = encoded_once(context.encoder.matching(), SUBJECTS) if reads_text else None
    names, means = [], []
    for members in (rows[labels == label] for label in range(labels.max() + 1)):
        vectors = store.vectors.get(voters := members[:: len(members) // VOTERS + 1])
        name = None if words is None else _subjects(words, vectors)
        names.append(name or _folder(list(store.rows.images(voters).values())))
        means.append(unit(vectors).mean(0))
    return Grouping(
        rows, [ids.get(row, "") for row in rows.tolist()], labels, names, np.array(means)
    )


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
