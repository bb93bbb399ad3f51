"""Which images' descriptions hold a search's words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Ints, as_mask, looked_up
from likewise.ranking.moments import Moments
from likewise.ranking.pool import Pool
from likewise.ranking.query import Mentions, Name, Text
from likewise.ranking.sample import draw
from likewise.records import ImageInfo
from likewise.text import naming
from likewise.text.file_texts import texts_of
from likewise.text.plurals import singular
from likewise.text.terms import terms

#: So many of the images that hold a name are looked at.
HOLDERS = 60

#: Gives the rows whose descriptions hold a term, and whether each writes it with a capital.
Saying = Callable[[str], tuple[Ints, Bools]]


class Catalogue(NamedTuple):
    """What `mentions` needs to know of a collection."""

    images: int
    saying: Saying
    moments: Moments
    pool: Callable[[Ints], Pool]
    #: Gives the rows without a caption that were shot at the same time as some rows.
    occasion: Callable[[Ints], Ints]


def mentions(
    catalogue: Catalogue, words: str, text_of: Callable[[str], Text | None]
) -> Mentions | None:
    """The name is the request's proper names, or else the most that one description holds."""
    asked = {term: catalogue.saying(term) for term in terms(words, asking=True)}
    # A term that every image holds, such as the name of their folder, is met and says nothing.
    everywhere = {term for term, (rows, _) in asked.items() if len(rows) == catalogue.images}
    held = {term: asked[term][0] for term in asked if term not in everywhere}
    counts = np.array([len(rows) for rows in held.values()])
    if not counts.any():
        return None
    rows = np.unique(np.concatenate(list(held.values())))
    holds = np.array([np.isin(rows, its) for its in held.values()])
    rarity = np.log(catalogue.images / counts.clip(1))
    rarity[counts == 0] = rarity[counts > 0].mean()  # or a typing slip would outweigh all else
    shares = rarity @ holds / rarity.sum()

    typed = naming.capitalised(words)
    capitals = np.array([2 * asked[term][1].sum() > len(held[term]) for term in held])
    proper = capitals & [term in typed for term in held] | [*map(naming.is_proper, held)]
    proper &= counts > 0
    in_name = proper if proper.any() else holds[:, shares.argmax()]
    of_name = (rarity * in_name) @ holds / (rarity @ in_name)
    best = rows[of_name == of_name.max()]
    drawn = draw(as_mask(best, best[-1] + 1), HOLDERS)
    name, rest = naming.split(words, {*np.compress(in_name, list(held)).tolist(), *everywhere})

    moments = catalogue.moments
    every = moments.with_moments(rows)
    leads = moments.lead(every)
    found = Name(
        looked_up(rows, of_name, leads),
        int(in_name.sum()),
        int(capitals[in_name].sum()),
        bool(proper.any()),
        text_of(name if rest else words) if proper.any() else None,
        text_of(rest),
        catalogue.pool(drawn),
        moments.with_moments(np.setdiff1d(catalogue.occasion(drawn), best)),
    )
    return Mentions(every, looked_up(rows, shares, leads), found)


def holding(saying: Saying, words: str) -> Ints:
    """The rows whose descriptions hold all the words."""
    held = [saying(term)[0] for term in terms(words, asking=True)]
    rows, counts = np.unique(np.concatenate([np.zeros(0, int), *held]), return_counts=True)
    return np.asarray(rows[counts == len(held)])


def quotes(image: ImageInfo, words: str, roots: Sequence[str]) -> list[str]:
    """The texts of an image's description and paths that hold any of the words, the best first."""
    asked = {*map(singular, terms(words, asking=True))}
    texts = (one for path in image.paths for one in texts_of(image.description, path, roots))
    held = {text: len(asked & {*map(singular, its)}) for text, its in texts}
    return sorted(filter(held.__getitem__, held), key=lambda text: -held[text])
