"""Which images' descriptions or writing hold a search's words."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, looked_up
from likewise.ranking.moments import Moments
from likewise.ranking.pool import Pool
from likewise.ranking.query import Listed, Mentions, Name, Text
from likewise.ranking.sample import draw
from likewise.records import ImageInfo
from likewise.text import naming
from likewise.text.file_texts import texts_of
from likewise.text.plurals import singular
from likewise.text.terms import terms

#: So many of the images that hold most of the words are looked at.
HOLDERS = 60
#: The chance that a text says what was asked is this power of its share of the terms.
PARTLY = 3
#: The chance that a name also holds for a photo without a caption from the same hour.
OCCASION = 0.3

TextOf = Callable[[str], Text | None]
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


def described(catalogue: Catalogue, words: str, text_of: TextOf) -> Mentions | None:
    asked = {term: catalogue.saying(term) for term in terms(words, asking=True)}
    typed = naming.capitalised(words)
    names = {term for term, (_, as_name) in asked.items() if 2 * as_name.sum() > len(as_name)}
    held = {term: Listed(rows, np.ones(len(rows))) for term, (rows, _) in asked.items()}
    return mentions("description", catalogue, words, held, typed & names, text_of)


def mentions(
    source: str,
    catalogue: Catalogue,
    words: str,
    held: Mapping[str, Listed],
    capitals: set[str],
    text_of: TextOf,
) -> Mentions | None:
    """`held` has the holders of each term. Plain words are names only if they are `capitals`."""
    # A term that every image holds, such as the name of their folder, is met and says nothing.
    everywhere = {term for term in held if held[term].chances.sum() == catalogue.images}
    held = {term: its for term, its in held.items() if term not in everywhere}
    counts = np.array([its.chances.sum() for its in held.values()])
    if not counts.any():
        return None
    rows = np.unique(np.concatenate([its.rows for its in held.values()]))
    table = np.array([looked_up(*its, rows) for its in held.values()])
    rarity = np.log(catalogue.images / counts.clip(0.5))  # a rare term counts for more
    rarity[counts == 0] = rarity[counts > 0].mean()  # or a typing slip would outweigh all else

    def holding_all(of: Bools) -> Floats:
        shares = rarity * of / (rarity @ of)
        return np.asarray(shares @ table * (shares @ (table > 0)) ** (PARTLY - 1))

    def listed(its: Ints, chances: Floats) -> Listed:
        every = catalogue.moments.with_moments(its)
        return Listed(every, looked_up(its, chances, catalogue.moments.lead(every)))

    is_name = (counts > 0) & [term in capitals or naming.is_proper(term) for term in held]
    whole = holding_all(np.ones(len(held), bool))
    named = holding_all(is_name) if is_name.any() else whole
    drawn = draw(as_mask(rows[named >= 0.9 * named.max()], rows[-1] + 1), HOLDERS)
    found = Mentions(source, listed(rows, whole), catalogue.pool(drawn), len(held))
    if not is_name.any():
        return found
    name, rest = naming.split(words, {*np.compress(is_name, list(held)).tolist(), *everywhere})
    shown = text_of(rest)
    if rest and not shown:  # only the text itself can meet the rest
        return found
    near = catalogue.occasion(drawn) if source == "description" else drawn[:0]
    every = np.union1d(rows, near)
    chances = np.maximum(looked_up(rows, named, every), OCCASION * np.isin(every, near))
    return found._replace(name=Name(listed(every, chances), text_of(name or words), shown))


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
