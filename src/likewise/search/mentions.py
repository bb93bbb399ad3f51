"""Which images' descriptions hold a search's words."""

from collections.abc import Callable, Sequence

import numpy as np

from likewise.arrays import Bools, Ints, as_mask, looked_up
from likewise.indexing.describing import wordings
from likewise.ranking.mentions import Term, fits, telling
from likewise.ranking.query import Mentions, Text
from likewise.ranking.sample import draw
from likewise.records import ImageInfo
from likewise.search.snapshot import Snapshot
from likewise.store import Store
from likewise.text.terms import terms

WITNESSES = 40
#: Photos within so many seconds of each other are of one occasion.
OCCASION_SECONDS = 3600


def mentions(
    store: Store, snapshot: Snapshot, search: str, words: str, text_of: Callable[[str], Text | None]
) -> Mentions | None:
    asked = terms(words, asking=True)
    held = {term: snapshot.contents.saying(term) for term in asked}
    if not any(len(rows) for rows, _ in held.values()):
        return None
    names = [term for term in held if _is_name(term, asked[term], held[term][1])]
    count, moments = snapshot.contents.count, snapshot.moments
    rows, *levels, share = fits([Term(held[term][0], term in names) for term in held], count)
    if not len(rows):
        return None
    best = (level := levels[bool(names)]) >= 0.9 * level.max()
    drawn = draw(as_mask(rows[best], snapshot.state.rows), WITNESSES)
    occasion = np.setdiff1d(
        store.descriptions.uncaptioned_near(drawn, OCCASION_SECONDS), rows[best]
    )
    occasion = occasion[(occasion < snapshot.state.rows) & (telling(len(occasion), count) == 1)]
    every = moments.with_moments(rows)
    of_words, of_names = (looked_up(rows, one, moments.lead(every)) for one in levels)
    witnesses = snapshot.candidates.pool(search, drawn)
    return Mentions(
        every,
        of_words,
        of_names,
        share,
        text_of(_oddest(names)),
        witnesses,
        moments.with_moments(occasion),
        snapshot.contents.soundness(),
    )


def saying(snapshot: Snapshot, words: str) -> Ints:
    """The rows whose descriptions hold all the words."""
    held = [snapshot.contents.saying(term)[0] for term in terms(words, asking=True)]
    rows, counts = np.unique(np.concatenate([np.zeros(0, int), *held]), return_counts=True)
    return np.asarray(rows[counts == len(held)])


def quotes(image: ImageInfo, words: str, roots: Sequence[str]) -> list[str]:
    """The texts of an image's description and paths that hold any of the words, the best first."""
    asked = terms(words, asking=True).keys()
    texts = (one for path in image.paths for one in wordings(image.description, path, roots))
    held = {text: len(asked & its.keys()) for text, its in texts}
    return sorted(filter(held.__getitem__, held), key=lambda text: -held[text])


def _is_name(term: str, is_typed_so: bool, written_so: Bools) -> bool:
    """In a script without capitals, any word may be one."""
    is_caseless = term.isalpha() and term == term.upper()
    return len(written_so) > 0 and (is_typed_so or is_caseless or written_so.mean() > 0.5)


def _oddest(names: list[str]) -> str:
    """Those that are in no dictionary. "Gala" is an apple too, and "Hartwell Gala" is not."""
    from simplemma import is_known

    return " ".join([name for name in names if not is_known(name, "en")] or names)
