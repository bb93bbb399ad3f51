"""Turn the log's ids and words into the arrays that training works on."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from likewise.arrays import Floats
from likewise.catalogue import Catalogue
from likewise.catalogue.examples import outside_vector
from likewise.catalogue.view import SAMPLE, View
from likewise.store.searches import Example, LoggedSearch, Mark
from likewise.training.evidence import Evidence, Testimony

#: A log that names more images than this is read from its newest search back.
MOST_IMAGES = 100_000


def gather(
    catalogue: Catalogue, view: View, log: Sequence[LoggedSearch]
) -> tuple[Evidence, list[str | None]]:
    """The evidence in a log, and the id of each of its vectors that is a logged image's."""
    named: dict[str, None] = {}
    used = []
    for search in reversed(log):
        if len(named) < MOST_IMAGES and (search.marks or len(search.like + search.unlike) > 1):
            examples = [one for one in search.like + search.unlike if isinstance(one, str)]
            named |= dict.fromkeys([*examples, *search.marks])
            used.append(search)
    known, sample = catalogue.store.images.rows(named), view.draw(SAMPLE)
    rows = np.union1d(np.fromiter(known.values(), np.int64), sample)
    place = dict(zip(known, np.searchsorted(rows, list(known.values())).tolist(), strict=True))
    outside: list[Floats] = []

    def places(images: Sequence[Example]) -> list[int]:
        found = [
            place[i] for i in dict.fromkeys(i for i in images if isinstance(i, str) and i in place)
        ]
        for image in images:
            vector = outside_vector(image, view.state.encoder["name"], view.state.width)
            if vector is not None:
                found.append(len(rows) + len(outside))
                outside.append(vector)
        return found

    testimonies = []
    for search in reversed(used):
        marks = search.marks
        like, unlike = (
            places([one for one in examples if not isinstance(one, str) or one not in marks])
            for examples in (search.like, search.unlike)
        )
        by_user: dict[str | None, list[Mark]] = defaultdict(list)
        for mark in marks.values():
            by_user[mark.user].append(mark)
        for user, theirs in (by_user or {search.user: []}).items():
            yes, no = (places([m.image for m in theirs if m.wanted is w]) for w in (True, False))
            number = max((mark.number for mark in theirs), default=0)
            if yes or no or len(like + unlike) > 1:
                testimonies.append(
                    Testimony(user or "", search.text, like, unlike, yes, no, number)
                )

    texts = [testimony.text for testimony in testimonies if testimony.text]
    keep = not catalogue.store.database.read_only
    phrases = catalogue.phrases(texts, keep=keep) if catalogue.encoder.reads_text else {}
    vectors = np.vstack([view.vectors(rows), *outside])
    id_of = {position: id_ for id_, position in place.items()}
    ids = [id_of.get(position) for position in range(len(vectors))]
    return Evidence(vectors, np.searchsorted(rows, sample), testimonies, phrases), ids
