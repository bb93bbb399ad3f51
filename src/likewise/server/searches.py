"""Find a search again between requests, even where the log cannot be written to."""

import threading
from typing import Any

from likewise import Collection, Search
from likewise.retrieval.examples import Givens

MOST_UNRECORDED = 1000


class Searches:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._lock = collection, threading.Lock()
        self._unrecorded: dict[str, Search] = {}

    def begin(
        self, text: str | None, like: Givens, unlike: Givens, *, record: bool, **options: Any
    ) -> Search:
        read_only = self._collection.read_only
        search = self._collection.search(
            text, like, unlike, record=record and not read_only, **options
        )
        if record and read_only:
            with self._lock:
                self._unrecorded[search.id] = search.with_options()  # a copy without the ranking
                if len(self._unrecorded) > MOST_UNRECORDED:
                    del self._unrecorded[next(iter(self._unrecorded))]
        return search

    def resume(self, id_: str, user: str | None = None, **options: Any) -> Search:
        if search := self._unrecorded.get(id_):
            return search.with_options(**options)
        found = self._collection.resume(id_, user=user)
        if len(found.options.filters.folder) > 1 and options.get("folder") is None:
            options.pop("folder", None)  # a request can name only one, so it cannot repeat these
        return found.with_options(**options)
