"""The visits among the entries of a log."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from likewise.errors import LikewiseError
from likewise.exchange import ubi
from likewise.exchange.log_formats import on_line
from likewise.store import Store
from likewise.visits import LISTS, Visit, checked_visit


class VisitReader:
    def __init__(self, source: str) -> None:
        """`source` is the whole text of the file."""
        self._visits, self._ubi, self._repeats = list[Visit](), ubi.Reader(), Counter[bytes]()
        self._source = hashlib.sha256(source.encode(errors="replace")).digest()
        self.left_out = self._ubi.left_out

    def others(self, entries: Iterator[tuple[int, object]]) -> Iterator[tuple[int, object]]:
        """Take the visits, and pass the rest on."""
        for number, entry in entries:
            for one in ubi.documents(entry):
                with on_line(number):
                    is_taken = isinstance(one, dict) and self._take(one)
                if not is_taken:
                    yield number, one

    def visits(self, store: Store, ids_of: Callable[[list[str]], dict[str, str]]) -> list[Visit]:
        """`ids_of` finds the images that are named by other means than their ids."""
        found = self._visits
        for visit in self._ubi.visits(store):
            try:
                found.append(checked_visit(visit))
            except LikewiseError as error:
                raise LikewiseError(f"The query {visit.id!r}: {error}") from error
        if not found and self.left_out[ubi.NO_QUERY]:
            raise LikewiseError("These are events alone. Import their queries first, or with them.")
        ids = ids_of(store.rows.lacking(image for visit in found for image in visit.images))

        def renamed(visit: Visit) -> Visit:
            lists = {name: [ids.get(i, i) for i in getattr(visit, name)] for name in LISTS}
            return checked_visit(replace(visit, **lists))  # type: ignore[arg-type]

        return [one if ids.keys().isdisjoint(one.images) else renamed(one) for one in found]

    def _take(self, entry: dict[str, object]) -> bool:
        given = {key.strip().lower(): its for key, its in entry.items() if its is not None}
        if ubi.is_document(entry):
            self._ubi.take(entry)
        elif "shown" in given or "clicked" in given:
            lists = {name: _shared(given.get(name, ())) for name in LISTS}
            text, when = given.get("text", given.get("query", "")), ubi.seconds(given.get("time"))
            text = str(text) if type(text) is int else text
            visit = Visit(text, **lists, user=given.get("user"), id=given.get("id"), time=when)  # type: ignore[arg-type]
            self._visits.append(checked_visit(self._with_an_id(visit)))
        else:
            return False
        return True

    def _with_an_id(self, visit: Visit) -> Visit:
        """One that a second import gives it again.

        Two nameless visits without a time may be equal, so those are told apart by their files.
        """
        if visit.id not in (None, ""):
            return visit
        source = self._source * (visit.user is None and visit.time is None)
        key = hashlib.sha256(source + ascii(visit).encode()).digest()[:12]
        self._repeats[key] += 1
        return replace(visit, id=f"{key.hex()}-{self._repeats[key]}")


def _shared(ids: object) -> object:
    """A long log names the same images over and over, and needs room for each only once."""
    if not isinstance(ids, list):
        return ids
    return [sys.intern(one) if isinstance(one, str) else one for one in ids]
