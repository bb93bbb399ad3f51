"""Turn the log's ids and words into the arrays that training works on."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from likewise.common.arrays import Floats
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.learning.clicks import Visits
from likewise.learning.evidence import Evidence, MarkedSearch
from likewise.ranking.images.sample import SAMPLE, draw
from likewise.records.log import Example, Mark, each_mark_once, id_of, ids_in, outside_of
from likewise.store import Store
from likewise.store.examples import outside_vectors
from likewise.text.phrasing import gist

#: A log that names more images than this is read from its newest search back.
MOST_IMAGES = 100_000
#: The most queries whose clicks train a model, the weakest verdict used, and their user's name.
MOST_QUERIES, SURE, VISITORS = 1000, 0.5, "visitors"


def gather(
    store: Store, encoder: ActiveEncoder, until: float = np.inf
) -> tuple[Evidence, list[str | None]]:
    """The evidence in the marks up to a number, and the id of each vector that is an image's."""
    named: dict[str, None] = {}
    used = []
    log = store.searches.everything()
    for search in log:
        search.history = [mark for mark in search.history if mark.number <= until]
    for search in reversed(list(each_mark_once(log))):
        if len(named) < MOST_IMAGES and (search.marks or len(search.like + search.unlike) > 1):
            named |= dict.fromkeys([*search.examples, *search.marks])
            used.append(search)
    state, clicked = store.state(), _clicked(store, encoder, until)
    named |= {image: None for _, verdicts in clicked for image in verdicts}
    images = store.rows.images(rows := draw(store.rows.stored(), SAMPLE))
    drawn = [images[row].id for row in rows.tolist() if row in images]
    ids, vectors = store.rows.vectors(sorted({*named, *drawn}))
    place = {id_: position for position, id_ in enumerate(ids)}
    outside: list[Floats] = []

    def places(images: Sequence[Example]) -> list[int]:
        found = [place[i] for i in dict.fromkeys(ids_in(images)) if i in place]
        for vector in outside_vectors(store, state, outside_of(images)):
            if vector is not None:
                found.append(len(ids) + len(outside))
                outside.append(vector)
        return found

    searches = []
    for search in reversed(used):
        marks, fold_key = search.marks, zlib.crc32(search.id.encode())
        like, unlike = (
            places([one for one in examples if id_of(one) not in marks])
            for examples in (search.like, search.unlike)
        )
        by_user: dict[str | None, list[Mark]] = defaultdict(list)
        for mark in search.standing:
            by_user[mark.user].append(mark)
        for user, theirs in (by_user or {search.user: []}).items():
            yes, no = (places([m.image for m in theirs if m.wanted is w]) for w in (True, False))
            number = max((mark.number for mark in theirs), default=0)
            if yes or no or len(like + unlike) > 1:
                query = user or "", search.text, like, unlike
                searches.append(MarkedSearch(*query, yes, no, number, fold_key=fold_key))

    for text, verdicts in clicked:
        yes, no = (places([i for i, v in verdicts.items() if v * sign > 0]) for sign in (1, -1))
        number, fold_key = int(min(until, state.marks)), zlib.crc32(gist(text).encode())
        its = MarkedSearch(VISITORS, text, [], [], yes, no, number, fold_key=fold_key)
        searches.append(its._replace(is_clicks=True))

    texts = [search.text for search in searches if search.text]
    phrases = encoder.phrases(texts, keep=True) if encoder().reads_text else {}
    sample = np.array([place[id_] for id_ in drawn if id_ in place], np.int64)
    evidence = Evidence(np.vstack([vectors, *outside]), sample, searches, phrases)
    return evidence, [*ids, *[None] * len(outside)]


def _clicked(
    store: Store, encoder: ActiveEncoder, until: float
) -> list[tuple[str, dict[str, float]]]:
    """The verdicts of each query that has some. It counts as one search, however popular it is."""
    texts = {gist(text): text for text in reversed(store.visits.most_visited(MOST_QUERIES, until))}
    if not texts:
        return []
    model, found = encoder().blank_model(store.vectors.get(draw(store.rows.stored(), SAMPLE))), []
    for text in texts.values():
        (visits := Visits(text)).catch_up(store)
        clicks = visits.fit(store, model, until)
        sure = {i: v for i, v in clicks.verdicts.items() if abs(v) >= SURE} if clicks else {}
        found += [(text, sure)] if max(sure.values(), default=0) > 0 else []
    return found
