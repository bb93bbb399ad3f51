"""Which pictures have a search's words written in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, Ints
from likewise.records.results import Line
from likewise.store import Store
from likewise.text import ocr_matching
from likewise.text.terms import terms

#: So many pictures are looked at for a term's near spellings, and so many terms for each request.
CANDIDATES, MOST_TERMS = 2000, 12
#: A line that holds a term less surely than this is not quoted.
QUOTED = 0.3


class Quoted(NamedTuple):
    #: An image's lines that hold any of the words, the best first.
    lines: list[Line]
    #: Whether they hold most of the words, so that its box belongs round them.
    is_reason: bool


class Found(NamedTuple):
    #: For each term: some rows in rising order, and the chance that it can be read in each.
    terms: list[tuple[Ints, Floats]]
    lines: dict[int, Quoted]


def terms_of(words: str) -> list[str]:
    numbers, rest = ocr_matching.numbers_apart(words)
    found = [*numbers, *terms(rest, asking=True)] or ocr_matching.words_of(words)
    return [*dict.fromkeys(found)][:MOST_TERMS]


def find(store: Store, rows: int, asked: Sequence[str]) -> Found:
    """Among the first so many `rows`."""
    held: list[dict[int, float]] = []
    worth: dict[int, dict[Line, float]] = {}
    for term in asked:
        its: dict[int, float] = {}
        for row, lines in store.writing.lines(_candidates(store, rows, term)).items():
            for line in lines:
                if chance := ocr_matching.chance(term, line.text):
                    its[row] = max(its.get(row, 0), chance)
                    sums = worth.setdefault(row, {})
                    sums[line] = sums.get(line, 0) + chance * (chance > QUOTED)
        held.append(dict(sorted(its.items())))
    quoted = {
        row: Quoted(best, 2 * sum(one.get(row, 0) for one in held) >= len(held))
        for row, its in worth.items()
        if (best := sorted(filter(its.get, its), key=lambda line: -its[line]))
    }
    return Found(
        [(np.fromiter(its, int), np.fromiter(its.values(), float)) for its in held], quoted
    )


def _candidates(store: Store, rows: int, term: str) -> list[int]:
    """Every row that has all the grams of a spelling, and the best of those that have some."""
    each = [ocr_matching.grams(one) for one in ocr_matching.spellings(term)]
    whole = min(map(len, each))
    shared = store.writing.sharing(set[str]().union(*each), max(whole // 5, 1), rows)
    near = [row for row, count in shared if count < whole][:CANDIDATES]
    return [row for row, count in shared if count >= whole] + near
