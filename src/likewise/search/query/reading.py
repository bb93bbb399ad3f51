"""Parse a search's words, using the places, folders and names that its collection has."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import cache

import numpy as np

from likewise.common.arrays import Bools, Ints, as_mask
from likewise.media import gazetteer
from likewise.records.filters import Filters
from likewise.records.log import LoggedSearch
from likewise.retrieval import writing_lookup
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.text_lookup import files_named, holding
from likewise.search.query.mentions import quotes
from likewise.store import Store
from likewise.store.databases.base import batches
from likewise.store.library.filters import matching
from likewise.text import proper_names, request
from likewise.text.request import Request, Seconds
from likewise.text.terms import of_place, terms

#: SQLite limits the conditions that a query may have.
_AT_ONCE = 400


class RequestReader:
    def __init__(self, store: Store, contents: Contents) -> None:
        self._store, self._contents = store, contents

    def read(self, entry: LoggedSearch, *, literal: bool | Sequence[str]) -> Request:
        """Dates are counted from the day on which it was asked, so that a tag does not drift."""
        if literal is True or not entry.text or len(files_named(self._contents.saying, entry.text)):
            return Request.literal(entry.text)
        asked = entry.options.get("today")
        today = (
            date.fromisoformat(asked) if asked else datetime.fromtimestamp(entry.time, UTC).date()
        )
        return request.read(entry.text, today, self, literal or ())

    def allowed(self, read: Request) -> Bools | None:
        """The rows that pass its dates, places and folders. None if it has none."""
        count, masks = self._contents.state.rows, []
        if read.spans:
            masks.append(as_mask(self._dated(read), count))
        if read.folders:
            masks.append(as_mask(self._under(read.folders), count))
        places = zip(read.places, read.spellings, strict=True)
        if at := [as_mask(self._at(*names), count) for names in places]:
            masks += [np.logical_or.reduce(at)] if read.in_any_place else at
        return np.logical_and.reduce(masks) if masks else None

    def _dated(self, read: Request) -> Ints:
        """The rows that were taken then, or whose descriptions say that they were."""
        said = holding(self._contents.saying, read.dated if re.search(r"\d{4}", read.dated) else "")
        return np.concatenate(
            [said, *map(self._store.rows.during, batches(read.spans, _AT_ONCE))]
        ).astype(int)

    def _under(self, folders: Sequence[str]) -> Ints:
        """One query each, since SQLite limits the conditions that a query may have."""
        found = (matching(self._store.database, Filters(folder=(one,))) for one in folders)
        return np.concatenate(list(found))

    def _at(self, name: str, typed: str) -> Ints:
        """The rows that were taken at a place, or whose descriptions or folders name it."""
        located = matching(self._store.database, Filters(place=name))
        return np.concatenate([located, *map(self._naming, {name, typed})])

    def _naming(self, place: str) -> Ints:
        """The rows whose descriptions name a place. Lower-case "nice" in a caption is not Nice."""
        rows, its = holding(self._contents.saying, place), list(terms(place, asking=True))
        if len(its) != 1 or proper_names.is_proper(its[0]):
            return rows
        unsure = self._store.rows.images(rows[~self._contents.saying(its[0])[1]])
        said = ((row, image.description) for row, image in unsure.items())
        plain = [row for row, one in said if f" {its[0]}" in f" {one.title} {one.caption}"]
        return rows[~np.isin(rows, plain)]

    def can_find(self, words: str) -> bool:
        """Whether the words have a meaning even for an encoder that reads none."""
        described = (len(self._contents.saying(term)[0]) for term in terms(words, asking=True))
        is_written = any(len(rows) for rows, _ in self._written(words).terms)
        return is_written or any(described) or bool(len(files_named(self._contents.saying, words)))

    def _written(self, words: str) -> writing_lookup.Found:
        return writing_lookup.find(
            self._store, self._contents.state.rows, writing_lookup.terms_of(words)
        )

    def has_photos(self, during: Sequence[Seconds]) -> bool:
        return any(
            len(self._store.rows.during(some, limit=1)) for some in batches(during, _AT_ONCE)
        )

    def is_said(self, phrase: str) -> bool:
        lines = (line.text for its in self._written(phrase).lines.values() for line in its.lines)
        return any(
            phrase.casefold().replace(" ", "") in t.casefold().replace(" ", "") for t in lines
        )

    def is_described(self, phrase: str) -> bool:
        images = self._store.rows.images(holding(self._contents.saying, phrase)[:_AT_ONCE])
        texts = (text for image in images.values() for text in quotes(image, phrase, ()))
        return any(of_place(phrase) in of_place(text) for text in texts)

    def is_name(self, word: str) -> bool:
        return any(self._contents.saying(term)[1].any() for term in terms(word, asking=True))

    def places(self, names: Sequence[str]) -> dict[str, str]:
        return self._store.descriptions.usual_places(names)

    def famous_place(self, name: str) -> str | None:
        """If no photo has a place or names this one, "a temple in Japan" is about looks."""
        if not (name[0].isupper() or any(map(proper_names.is_proper, terms(name)))):
            return None  # which spares most sentences the gazetteer
        can_tell = self._store.descriptions.has_places() or len(self._naming(name))
        return _famous().get(of_place(name)) if can_tell else None

    def folders(self) -> list[str]:
        return self._contents.folders()


@cache
def _famous() -> dict[str, str]:
    return {of_place(name): usual for name, usual in gazetteer.famous().items()}
