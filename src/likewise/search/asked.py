"""From a request to the arrays that a ranker takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from likewise.arrays import looked_up
from likewise.ranking.query import Condition, Listed, Mentions, Query, Text, Unwanted
from likewise.search import written
from likewise.search.mentions import Catalogue, described, holding, mentions
from likewise.search.snapshot import Snapshot
from likewise.search.understanding import Understanding
from likewise.store import Store
from likewise.text import naming
from likewise.text.request import Request
from likewise.text.terms import terms

#: The chance that a condition is not meant.
SLIGHT = 0.01
#: The chance that writing which is there was not read, or that a file's name is meant as words.
UNREAD = 0.1


class Asked(NamedTuple):
    text: Text | None
    mentions: list[Mentions]
    without: list[Unwanted]
    clauses: list[Text]
    conditions: list[Condition]
    lines: dict[int, written.Quoted]

    @classmethod
    def of(
        cls,
        store: Store,
        snapshot: Snapshot,
        catalogue: Catalogue,
        request: Request,
        unwanted: Sequence[str],
        text_of: Callable[..., Text | None],
        *,
        has_pictures: bool,
    ) -> Self:
        known, spread = Understanding(store, snapshot.contents), snapshot.moments.with_moments
        words, count, conditions = request.words, snapshot.state.rows, []
        found = written.find(store, count, words) if words else None
        lines = found.lines if found else {}
        for phrase in request.writing:
            quoted, said = written.find(store, count, phrase), holding(catalogue.saying, phrase)
            each = quoted.terms.values() if quoted else ()
            rows = np.unique(np.concatenate([said, *(its.rows for its in each)]))
            read = sum(looked_up(*its, rows) for its in each) / max(len(each), 1)
            met = Listed(rows, np.maximum(read**2, 0.5 * np.isin(rows, said)))
            # Beside other words, writing that was read nowhere holds no image back.
            is_all = not (words or has_pictures)
            doubt = SLIGHT if is_all else max(UNREAD, 1 - float(met.chances.max(initial=0)))
            conditions.append(Condition(met, doubt, is_all))
            lines = lines | (quoted.lines if quoted else {})
        if len(files := known.files_named(words)):
            conditions.append(Condition(Listed(files, np.ones(len(files))), UNREAD, is_enough=True))
        ways = (
            described(catalogue, words, text_of),
            mentions("writing", catalogue, words, found.terms, set(), text_of) if found else None,
        )
        is_needed = bool(words) and not (has_pictures or any(ways) or len(files))
        # The encoder gets the quoted words too, since it may know them where reading failed.
        text = text_of(" ".join([words, *request.writing]).strip(), is_needed=is_needed)
        return cls(
            text,
            [*filter(None, ways)],
            [Unwanted(text_of(one), spread(holding(catalogue.saying, one))) for one in unwanted],
            [one for one in map(text_of, _things(request)) if one],
            conditions,
            lines,
        )

    @property
    def has_aim(self) -> bool:
        return any((self.text, self.mentions, self.conditions, self.without))

    def added_to(self, query: Query) -> Query:
        given = {name: getattr(self, name) for name in self._fields if hasattr(query, name)}
        return replace(query, **given)


def _things(request: Request) -> list[str]:
    """The clauses that a picture must show, if there are several. It need not show a name."""
    if len(request.clauses) < 2:
        return []
    names = naming.capitalised(request.words)
    plain = [
        clause
        for clause in request.clauses
        if not any(term in names or naming.is_proper(term) for term in terms(clause, asking=True))
    ]
    return plain if len(plain) > 1 else []
