"""Single simulated searches, followed through their marks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from likewise.arrays import Bools, Ints
from likewise.collection import Collection
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.search import Hit, Search

MISTAKES = 0.1
DEPTH = 200


@contextmanager
def open_with_words(gallery: Gallery, file: Path) -> Iterator[tuple[Collection, list[str]]]:
    """A scratch collection, and a phrase for each topic if a file of SigLIP vectors has them."""
    with np.load(file) as arrays:
        words = arrays["words"].tolist() if "words" in arrays else []
    gallery.features["siglip"] = gallery.vectors()
    rows = np.arange(len(gallery.names))
    with gallery.collection(rows, "siglip" if words else None) as collection:
        yield collection, words


def judge(search: Search, hits: Sequence[Hit], is_wanted: Bools, rng: np.random.Generator) -> None:
    """Mark the hits, and get a tenth of them wrong."""
    rows = rows_of(list(hits))
    liked = is_wanted[rows] ^ (rng.random(len(rows)) < MISTAKES)
    search.mark(rows[liked], rows[~liked])


def marked_searches(
    gallery: Gallery,
    collection: Collection,
    words: list[str],
    topics: Ints,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Search, Bools]]:
    """Searches for each topic after 0, 10, 20 and 30 marks, with which of their hits are wanted."""
    for topic in topics:
        is_wanted = gallery.topics == topic
        queries = [(None, [example]) for example in rng.choice(np.flatnonzero(is_wanted), 3)]
        for text, like in [*queries, *((words[topic], []) for _ in words[:1])]:
            search = collection.search(text, like, k=DEPTH, record=False)
            for marks in (0, 10, 20, 30):
                if marks:
                    judge(search, search.hits[:10], is_wanted, rng)
                yield marks, search, is_wanted[rows_of(search.hits)]
