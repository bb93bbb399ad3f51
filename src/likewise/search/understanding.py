"""Read a search's words in the light of its collection."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from likewise.arrays import Ints
from likewise.logged import LoggedSearch
from likewise.media.formats import SUFFIXES, suffix
from likewise.search import written
from likewise.search.mentions import holding
from likewise.search.snapshot import Contents
from likewise.store import Store
from likewise.text import request
from likewise.text.request import Request, Seconds
from likewise.text.terms import of_file, terms


class Understanding:
    def __init__(self, store: Store, contents: Contents) -> None:
        self._store, self._contents = store, contents

    def read(self, entry: LoggedSearch, *, literal: bool) -> Request:
        """Dates are counted from the day on which it was asked, so that a tag does not drift."""
        if literal or not entry.text or len(self.files_named(entry.text)):
            return Request.literal(entry.text)
        return request.read(entry.text, datetime.fromtimestamp(entry.time, UTC).date(), self)

    def files_named(self, text: str) -> Ints:
        """A name that could be plain words or a year needs its suffix."""
        name = re.split(r"[\\/]", text)[-1]
        has_suffix = suffix(name) in SUFFIXES
        stem = name.rpartition(".")[0] if has_suffix else text
        is_telling = has_suffix or (
            re.search(r"[\d_]", stem) and not re.fullmatch(r"\d{1,4}", stem)
        )
        return self._contents.saying(of_file(stem))[0] if is_telling else np.zeros(0, int)

    def dated(self, read: Request) -> Ints:
        """The rows that were taken then, or whose descriptions say that they were."""
        said = holding(self._contents.saying, read.dated if re.search(r"\d{4}", read.dated) else "")
        rows = np.union1d(self._store.rows.during(read.spans), said).astype(int)
        return rows[rows < self._contents.state.rows]

    def can_find(self, words: str) -> bool:
        """Whether the words have a meaning even for an encoder that reads none."""
        described = (len(self._contents.saying(term)[0]) for term in terms(words, asking=True))
        is_written = written.find(self._store, self._contents.state.rows, words) is not None
        return is_written or any(described) or bool(len(self.files_named(words)))

    def has_photos(self, during: Sequence[Seconds]) -> bool:
        return bool(len(self._store.rows.during(during, limit=1)))

    def is_said(self, phrase: str) -> bool:
        found = written.find(self._store, self._contents.state.rows, phrase)
        lines = (line.text for its in found.lines.values() for line in its) if found else ()
        return any(
            phrase.casefold().replace(" ", "") in t.casefold().replace(" ", "") for t in lines
        )

    def is_name(self, word: str) -> bool:
        return any(self._contents.saying(term)[1].any() for term in terms(word, asking=True))

    def places(self, names: Sequence[str]) -> dict[str, str]:
        return self._store.descriptions.usual_places(names)
