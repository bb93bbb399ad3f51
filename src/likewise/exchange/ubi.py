"""Visits from the queries and events of User Behavior Insights 1.3, as OpenSearch keeps them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from likewise.errors import LikewiseError
from likewise.store import Store
from likewise.visits import Visit

#: The actions of the schema that show interest in a result. The other one is "impression".
CLICKS = {"click", "click_through", "view", "watch", "add_to_cart", "purchase"}
_HITS = "query_response_hit_ids", "query_response_object_ids"
NO_QUERY = "events whose query is neither in the file nor in the log"


def documents(entry: object) -> Iterator[object]:
    """Those in a search's answer, a dump or a bulk request. Anything else is its own."""
    if not isinstance(entry, dict):
        yield entry
    elif isinstance(hits := entry.get("hits"), dict) and isinstance(hits.get("hits"), list):
        yield from (one for hit in hits["hits"] for one in documents(hit))
    elif "_source" in entry:
        yield entry["_source"]
    elif entry and entry.keys() <= {"queries", "events"}:
        yield from (one for its in entry.values() if isinstance(its, list) for one in its)
    elif entry.keys() not in ({"index"}, {"create"}):
        yield entry


def is_document(entry: Mapping[str, Any]) -> bool:
    return any(key in entry for key in ("action_name", "user_query", *_HITS))


class Reader:
    def __init__(self) -> None:
        self._queries: dict[str, Visit] = {}
        #: What the events say of their queries, for those that have no document of their own.
        self._implied: dict[str, Visit] = {}
        self._clicks, self._seen = defaultdict[str, list[str]](list), defaultdict[str, Any](dict)
        #: How many documents of each kind say nothing of a visit.
        self.left_out = Counter[str]()

    def take(self, document: Mapping[str, Any]) -> None:
        id_, text = str(document.get("query_id") or ""), document.get("user_query")
        user = document.get("user_id") or document.get("client_id")
        visit = Visit(text or "", user=user, id=id_, time=seconds(document.get("timestamp")))
        has_words = bool(id_ and str(text or "").strip())
        if "action_name" in document:
            if has_words:
                self._implied.setdefault(id_, visit)
            self._event(id_, str(document["action_name"]).lower(), document.get("event_attributes"))
        elif id_ in self._queries or has_words:
            hits: Any = next(filter(None, map(document.get, _HITS)), [])
            first = self._queries.get(id_, visit)  # a later page may come under the same id
            shown = [*first.shown, *(hits if isinstance(hits, list) else [hits])]
            self._queries[id_] = replace(first, shown=shown)
        else:
            self.left_out["queries without an id or words"] += 1

    def visits(self, store: Store) -> Iterator[Visit]:
        """The events of a query that was imported earlier add to its visit."""
        eventful = [id_ for id_ in self._seen | self._clicks if id_ not in self._queries]
        known = self._implied | store.visits.by_id(eventful) | self._queries
        for id_ in (*self._queries, *eventful):
            if id_ not in known:
                self.left_out[NO_QUERY] += len(self._clicks[id_]) + len(self._seen[id_])
                continue
            seen = self._seen[id_]
            shown = known[id_].shown or sorted(seen, key=seen.__getitem__)
            yield replace(known[id_], shown=shown, clicked=self._clicks[id_])

    def _event(self, id_: str, action: str, attributes: object) -> None:
        image = _within(attributes, "object", "object_id")
        if action not in (*CLICKS, "impression"):
            self.left_out[f"events with the action {action[:100]!r}"] += 1
        elif not id_ or not isinstance(image, str | int):
            self.left_out["events without a query's id or an object's"] += 1
        elif action in CLICKS:
            self._clicks[id_].append(str(image))
        else:
            place = _within(attributes, "position", "ordinal")
            place = place.get("index") if isinstance(place, dict) else place  # before version 1.3
            seen = self._seen[id_]
            seen.setdefault(
                str(image), int(f"{place}") if f"{place}".isdecimal() else len(seen) + 1
            )


def _within(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def seconds(given: object) -> float | None:
    """From ISO 8601, or from seconds or milliseconds since 1970."""
    if given in (None, ""):
        return None
    with suppress(ValueError, OverflowError):
        number = float(str(given))
        return number / 1000 if number > 1e11 else number
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(given))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise LikewiseError(f"Write a time as 2024-05-31T14:00:00Z, not as {given!r}.")
