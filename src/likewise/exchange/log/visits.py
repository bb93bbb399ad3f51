"""Read the visits in a log file that is being imported."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from likewise.errors import LikewiseError
from likewise.exchange.files import on_line
from likewise.exchange.log import ubi
from likewise.exchange.log.formats import VISIT_COLUMNS
from likewise.records.visits import LISTS, Visit, checked_visit, sent_by
from likewise.store import Store


class VisitReader:
    def __init__(self, service: str | None) -> None:
        """The visits are stored as if the `service` had sent them."""
        self._visits, self._repeats, self._so_far = list[Visit](), Counter[bytes](), b""
        self._service, self._ubi = service, ubi.Reader(service)
        self.left_out = self._ubi.left_out

    def others(self, entries: Iterator[tuple[int, object]]) -> Iterator[tuple[int, object]]:
        """Take the visits, and pass the rest on."""
        for number, entry in entries:
            for one in ubi.documents(entry):
                with on_line(number):
                    is_taken = isinstance(one, dict) and self._take(one)
                if not is_taken:
                    yield number, one

    def visits(self, store: Store) -> list[Visit]:
        found = [*self._visits, *self._ubi.visits(store)]
        if not found and self.left_out[ubi.NO_QUERY]:
            raise LikewiseError("These are events alone. Import their queries first, or with them.")
        if not found and self.left_out[ubi.NO_WORDS]:
            raise LikewiseError("None of these visits has the words of its query.")
        return found

    def _take(self, entry: dict[str, Any]) -> bool:
        keys = (VISIT_COLUMNS.get(key.strip().lower().replace("_", " ")) for key in entry)
        given = {key: its for key, its in zip(keys, entry.values(), strict=True) if its is not None}
        if "shown" not in given and "clicked" not in given:
            return self._ubi.take(entry)
        text = str(given["text"]) if type(given.get("text")) is int else given.get("text", "")
        if not str(text).strip():
            self.left_out[ubi.NO_WORDS] += 1
            return True
        lists = {name: _shared(given.get(name, ())) for name in LISTS}
        visit = Visit(text, **lists, user=given.get("user"), id=given.get("id"))
        visit = checked_visit(self._with_an_id(replace(visit, time=ubi.seconds(given.get("time")))))
        self._visits.append(sent_by(self._service, visit) if self._service else visit)
        return True

    def _with_an_id(self, visit: Visit) -> Visit:
        """One that a second import gives it again, even of a file that has grown.

        Visits with no user and no time are often equal, so those go by all that stands above them.
        """
        if visit.id not in (None, ""):
            return visit
        above = self._so_far * (visit.user is None and visit.time is None)
        key = self._so_far = hashlib.sha256(above + ascii(visit).encode()).digest()[:12]
        self._repeats[key] += 1
        return replace(visit, id=f"{key.hex()}-{self._repeats[key]}")


def _shared(ids: Any) -> Any:
    """A long log names the same images over and over, and needs room for each only once."""
    if not isinstance(ids, list):
        return ids
    return [sys.intern(one) if isinstance(one, str) else one for one in ids]
