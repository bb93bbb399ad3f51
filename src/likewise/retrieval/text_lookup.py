"""Find images by their texts: descriptions, file names, and the writing in them."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, looked_up
from likewise.media.formats import SUFFIXES, suffix
from likewise.ranking.query import Listed, Lookup
from likewise.retrieval import writing_lookup
from likewise.retrieval.snapshot import Contents
from likewise.store import Store
from likewise.text.terms import of_file, terms

#: The chance that a text says what was asked is this power of its share of the terms.
PARTLY = 3

#: Gives the rows whose descriptions hold a term, and whether each writes it with a capital.
Saying = Callable[[str], tuple[Ints, Bools]]


class TextLookup:
    """What a lookup says of an image depends on that image alone.

    So a stored tag can put the very same questions to a photo that comes later.
    """

    def __init__(self, store: Store, contents: Contents) -> None:
        self.store, self.contents = store, contents
        self._read: dict[tuple[str, ...], writing_lookup.Found] = {}

    def listed(self, lookup: Lookup) -> Listed:
        """A video's moments get what their video does. Stored tags hold these kinds by name."""
        (kind, keys, weights), saying = lookup, self.contents.saying
        match kind:
            case "description" | "writing":
                rows, table = self.table(kind, keys)
                chances = weights @ table * (weights @ (table > 0)) ** (PARTLY - 1)
            case "quotation":
                read, table = self.table("writing", asked := writing_lookup.terms_of(*keys))
                # A quotation's numbers must match: without them it gets no partial credit.
                table *= table[[any(map(str.isdigit, term)) for term in asked]].prod(0)
                rows = np.union1d(read, said := holding(saying, *keys))
                share = looked_up(read, table.sum(0) / max(len(table), 1), rows)
                chances = np.maximum(share**2, 0.5 * np.isin(rows, said))
            case "images":
                found = self.store.rows.of(keys)
                pairs = sorted(
                    (found[i], w) for i, w in zip(keys, weights, strict=True) if i in found
                )
                rows, chances = (
                    np.array([r for r, _ in pairs], int),
                    np.array([w for _, w in pairs]),
                )
            case _:
                rows = {"all terms": holding, "file": files_named}[kind](saying, *keys)
                chances = np.ones(len(rows))
        moments = self.contents.moments
        every = moments.with_moments(rows)
        return Listed(every, looked_up(rows, chances, moments.lead(every)), lookup)

    def table(self, source: str, asked: Sequence[str]) -> tuple[Ints, Floats]:
        """The rows that hold any of some terms, and (terms, rows): the chance that each does."""
        if source == "writing":
            if (key := tuple(asked)) not in self._read:
                self._read[key] = writing_lookup.find(self.store, self.contents.state.rows, asked)
            held = self._read[key].terms
        else:
            each = (self.contents.saying(term)[0] for term in asked)
            held = [(rows, np.ones(len(rows))) for rows in each]
        rows = np.unique(np.concatenate([np.zeros(0, int), *(rows for rows, _ in held)]))
        return rows, np.array([looked_up(*its, rows) for its in held]).reshape(len(held), len(rows))

    @property
    def lines(self) -> dict[int, writing_lookup.Quoted]:
        """The lines of writing in each row that hold any of the terms looked for so far."""
        return {row: its for found in self._read.values() for row, its in found.lines.items()}


def holding(saying: Saying, words: str) -> Ints:
    """The rows whose descriptions hold all the words."""
    held = [saying(term)[0] for term in terms(words, asking=True)]
    rows, counts = np.unique(np.concatenate([np.zeros(0, int), *held]), return_counts=True)
    return np.asarray(rows[counts == len(held)])


def files_named(saying: Saying, text: str) -> Ints:
    """A name that could be plain words or a year needs its suffix."""
    name = re.split(r"[\\/]", text)[-1]
    has_suffix = suffix(name) in SUFFIXES
    stem = name.rpartition(".")[0] if has_suffix else text
    is_telling = has_suffix or (re.search(r"[\d_]", stem) and not re.fullmatch(r"\d{1,4}", stem))
    return saying(of_file(stem))[0] if is_telling else np.zeros(0, int)
