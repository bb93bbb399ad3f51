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
def open_with_words(
    gallery: Gallery, file: Path, rows: Ints
) -> Iterator[tuple[Collection, list[str]]]:
    """A scratch collection, and a phrase for each topic if a file of SigLIP vectors has them."""
    with np.load(file) as arrays:
        words = arrays["words"].tolist() if "words" in arrays else []
    gallery.features["siglip"] = gallery.vectors()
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
    examples: Ints,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Search, Bools]]:
    """Searches after 0, 10, 20 and 30 marks, with which of their hits are wanted.

    Every third is by its topic's words, if there are any, in place of the example.
    """
    for number, example in enumerate(examples):
        topic = gallery.topics[example]
        is_wanted = gallery.topics == topic
        text, like = (words[topic], []) if words and number % 3 == 0 else (None, [example])
        search = collection.search(text, like, k=DEPTH, record=False)
        for marks in (0, 10, 20, 30):
            if marks:
                judge(search, search.hits[:10], is_wanted, rng)
            yield marks, search, is_wanted[rows_of(search.hits)]
