"""Which images' descriptions or writing hold a search's words."""

from collections.abc import Callable, Sequence

import numpy as np

from likewise.common.arrays import Bools, Ints, as_mask
from likewise.ranking.images.pool import Pool
from likewise.ranking.images.sample import draw
from likewise.ranking.query import Listed, Lookup, Mentions, Name, Text
from likewise.records.results import ImageInfo
from likewise.retrieval import writing_lookup
from likewise.retrieval.text_lookup import TextLookup
from likewise.text import proper_names
from likewise.text.file_texts import texts_of
from likewise.text.plurals import singular
from likewise.text.terms import terms

#: So many of the images that hold most of the words are looked at.
HOLDERS = 60
#: The chance that a name also holds for a photo without a caption from the same occasion.
OCCASION = 0.3
#: Photos within so many seconds of each other are of one occasion, unless they are more than this
#: share of the collection, which then has one date from a scanner or an import.
OCCASION_SECONDS, OCCASION_SHARE = 3600, 1 / 3


def mentions(
    source: str,
    texts: TextLookup,
    words: str,
    pool: Callable[[Ints], Pool],
    text_of: Callable[[str], Text | None],
) -> Mentions | None:
    """`source` is "description" or "writing"."""
    contents, is_described = texts.contents, source == "description"
    every = np.array(
        [*terms(words, asking=True)] if is_described else writing_lookup.terms_of(words)
    )
    counts = texts.table(source, every.tolist())[1].sum(1)
    # A term that every image holds, such as the name of their folder, is met and says nothing.
    is_everywhere = counts == contents.count
    asked, counts = every[~is_everywhere], counts[~is_everywhere]
    if not counts.any():
        return None
    rarity = np.log(contents.count / counts.clip(0.5))  # a rare term counts for more
    rarity[counts == 0] = rarity[counts > 0].mean()  # or a typing slip would outweigh all else

    def holding_all(of: Bools) -> Listed:
        shares = rarity * of / (rarity @ of)
        return texts.listed(Lookup(source, (*asked.tolist(),), (*shares.tolist(),)))

    def is_a_name(term: str) -> bool:
        """A plain word needs a capital, both as typed and in most descriptions."""
        has_capital = is_described and term in proper_names.capitalised(words)
        return (has_capital and contents.saying(term)[1].mean() > 0.5) or proper_names.is_proper(
            term
        )

    is_name = np.array(
        [n > 0 and is_a_name(t) for t, n in zip(asked.tolist(), counts, strict=True)]
    )
    whole = holding_all(np.ones(len(asked), bool))
    named = holding_all(is_name) if is_name.any() else whole
    best = contents.moments.lead(named.rows[named.chances >= 0.9 * named.chances.max()])
    drawn = draw(as_mask(best, best.max() + 1), HOLDERS)
    found = Mentions(source, whole, pool(drawn), len(asked))
    if not is_name.any():
        return found
    name, rest = proper_names.split(
        words, {*asked[is_name].tolist(), *every[is_everywhere].tolist()}
    )
    shown = text_of(rest)
    if rest and not shown:  # only the text itself can meet the rest
        return found
    occasion = _occasion(texts, drawn if is_described else drawn[:0])
    return found._replace(name=Name(named, occasion, text_of(name or words), shown))


def _occasion(texts: TextLookup, rows: Ints) -> Listed:
    contents = texts.contents
    near = texts.store.descriptions.uncaptioned_near(rows, OCCASION_SECONDS)
    near = near[near < contents.state.rows]
    is_one = len(near) <= OCCASION_SHARE * contents.count
    near = contents.moments.with_moments(near if is_one else near[:0])
    return Listed(near, np.full(len(near), OCCASION))


def quotes(image: ImageInfo, words: str, roots: Sequence[str]) -> list[str]:
    """The texts of an image's description and paths that hold any of the words, the best first."""
    asked = {*map(singular, terms(words, asking=True))}
    texts = (one for path in image.paths for one in texts_of(image.description, path, roots))
    held = {text: len(asked & {*map(singular, its)}) for text, its in texts}
    return sorted(filter(held.__getitem__, held), key=lambda text: -held[text])
