"""Turn a request's words, quotations and negations into a ranker's text inputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from likewise.ranking.query import Condition, Lookup, Mentions, Query, Text, Unwanted
from likewise.retrieval.snapshot import Snapshot
from likewise.retrieval.text_lookup import TextLookup
from likewise.search.query.mentions import mentions
from likewise.text import proper_names
from likewise.text.request import Request
from likewise.text.terms import terms

#: The chance that a condition is not meant.
SLIGHT = 0.01
#: The chance that writing which is there was not read, or that a file's name is meant as words.
UNREAD = 0.1


class Clauses(NamedTuple):
    text: Text | None
    mentions: list[Mentions]
    without: list[Unwanted]
    clauses: list[Text]
    conditions: list[Condition]

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        texts: TextLookup,
        request: Request,
        unwanted: Sequence[str],
        text_of: Callable[..., Text | None],
        *,
        has_pictures: bool,
    ) -> Self:
        words, pool, conditions = request.words, snapshot.candidates.at, []
        ways = [mentions(one, texts, words, pool, text_of) for one in ("description", "writing")]
        for phrase in request.writing:
            met = texts.listed(Lookup("quotation", (phrase,)))
            # Beside other words, writing that was read nowhere holds no image back.
            is_all = not (words or has_pictures)
            doubt = SLIGHT if is_all else max(UNREAD, 1 - float(met.chances.max(initial=0)))
            conditions.append(Condition(met, doubt, is_all))
        if len((files := texts.listed(Lookup("file", (words,)))).rows):
            conditions.append(Condition(files, UNREAD, is_enough=True))
        is_needed = bool(words) and not (has_pictures or any(ways) or len(files.rows))
        # The encoder gets the quoted words too, since it may know them where reading failed.
        text = text_of(" ".join([words, *request.writing]).strip(), is_needed=is_needed)
        return cls(
            text,
            [*filter(None, ways)],
            [Unwanted(text_of(one), texts.listed(Lookup("all terms", (one,)))) for one in unwanted],
            [one for one in map(text_of, _things(request)) if one],
            conditions,
        )

    @property
    def has_aim(self) -> bool:
        return any((self.text, self.mentions, self.conditions, self.without))

    def added_to(self, query: Query) -> Query:
        return replace(query, **self._asdict())


def _things(request: Request) -> list[str]:
    """The clauses that a picture must show, if several. Those with a proper name are left out."""
    if len(request.clauses) < 2:
        return []
    names = proper_names.capitalised(request.words)
    plain = [
        clause
        for clause in request.clauses
        if not any(
            term in names or proper_names.is_proper(term) for term in terms(clause, asking=True)
        )
    ]
    return plain if len(plain) > 1 else []
