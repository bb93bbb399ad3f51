"""Which pictures have a search's words written in them."""

from typing import NamedTuple

import numpy as np

from likewise.ranking.query import Written
from likewise.records import Line
from likewise.store import Store
from likewise.text import naming, spelling
from likewise.text.terms import terms

#: So many pictures are looked at for each term, and so many terms for each request.
CANDIDATES, MOST_TERMS = 2000, 12
#: A line that holds a term less surely than this is not quoted.
QUOTED = 0.3


class Found(NamedTuple):
    written: Written
    #: The lines of each row that hold any of the words, the best first.
    lines: dict[int, list[Line]]
    #: The words without the rarest name that is written anywhere.
    rest: str


def find(store: Store, rows: int, words: str) -> Found | None:
    """Among the first so many `rows`."""
    asked = (list(terms(words, asking=True)) or spelling.words_of(words))[:MOST_TERMS]
    held: list[dict[int, float]] = []
    worth: dict[int, dict[Line, float]] = {}
    for term in asked:
        keys, its = spelling.grams(term), dict[int, float]()
        near = store.writing.sharing(keys, max(len(keys) // 5, 1), CANDIDATES)
        for row, lines in store.writing.lines([row for row in near if row < rows]).items():
            for line in lines:
                if chance := spelling.chance(term, spelling.words_of(line.text)):
                    its[row] = max(its.get(row, 0), chance)
                    sums = worth.setdefault(row, {})
                    sums[line] = sums.get(line, 0) + chance * (chance > QUOTED)
        held.append(its)
    if not worth:
        return None
    table = np.array([[its.get(row, 0) for row in sorted(worth)] for its in held])
    rarity = np.log1p(rows / table.sum(1).clip(1))  # a rare term counts for more
    shares = rarity @ table / rarity.sum()
    best = {r: sorted(filter(its.get, its), key=lambda n: -its[n]) for r, its in worth.items()}
    every, capitals = np.array(sorted(worth)), terms(words, asking=True)
    is_proper = np.array(list(map(naming.is_proper, asked)))
    may_be_name = is_proper | [capitals.get(term, False) for term in asked]
    is_named = (table >= spelling.PIECE) & may_be_name[:, None]
    name = int(np.argmin(np.where(is_named.any(1), is_named.sum(1), rows + 1)))
    rest = naming.split(words, {asked[name]})[1] if is_named.any() else ""
    found = Written(every, shares, bool(is_proper.any()), every[is_named[name]])
    return Found(found, best, rest)
