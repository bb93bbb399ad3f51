"""Visits from the queries and events of User Behavior Insights 1.3, as OpenSearch keeps them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from likewise.common import limits
from likewise.common.arguments import as_list
from likewise.errors import LikewiseError
from likewise.records.visits import LISTS, Visit, checked_visit, own_name, sent_by
from likewise.store import Store
from likewise.text.phrasing import gist

#: The actions of the schema that show interest in a result. The other one is "impression".
CLICKS = {"click", "click_through", "view", "watch", "add_to_cart", "purchase"}
_HITS = "query_response_hit_ids", "query_response_object_ids"
_SIGNS = "action_name", "user_query", "query_response_id", "query_id", *_HITS
NO_WORDS = "queries without words"
NO_QUERY = "events whose query is neither in the file nor in the log"


def documents(entry: object) -> Iterator[object]:
    """The documents in an OpenSearch answer, dump or bulk request, or else the entry itself."""
    if isinstance(entry, list) and entry and all(isinstance(one, dict) for one in entry):
        yield from entry
    elif not isinstance(entry, dict):
        yield entry
    elif isinstance(hits := entry.get("hits"), dict) and isinstance(hits.get("hits"), list):
        yield from (one for hit in hits["hits"] for one in documents(hit))
    elif "_source" in entry:
        yield entry["_source"]
    elif entry and entry.keys() <= {"queries", "events"}:
        yield from (one for its in entry.values() if isinstance(its, list) for one in its)
    elif entry.keys() not in ({"index"}, {"create"}):
        yield entry


class Reader:
    """Such a log holds whatever browsers have sent, so a document that is of no use is counted."""

    def __init__(self, service: str | None) -> None:
        self._service, self._pages = service, defaultdict[str, list[Visit]](list)
        #: What the events say of their queries, for those that have no document of their own.
        self._implied: dict[str, Visit] = {}
        self._clicks, self._seen = defaultdict[str, list[str]](list), defaultdict[str, Any](dict)
        #: How many documents say nothing of a visit, by the reason.
        self.left_out = Counter[str]()

    def take(self, document: Mapping[str, Any]) -> bool:
        """False if it is no query and no event."""
        if document.keys().isdisjoint(_SIGNS) or not document.keys().isdisjoint(LISTS):
            return False
        id_, is_event = str(document.get("query_id") or "").strip(), "action_name" in document
        if is_event:
            self._event(id_, str(document["action_name"]).lower(), document.get("event_attributes"))
        if id_ and str(document.get("user_query") or "").strip():
            try:
                visit = _as_visit(id_, document)
            except LikewiseError:
                self.left_out["queries with a bad time, text or id"] += not is_event
            else:
                if is_event:
                    self._implied.setdefault(id_, visit)
                else:
                    self._pages[id_].append(visit)
        else:
            self.left_out[NO_WORDS] += not is_event
        return True

    def visits(self, store: Store) -> Iterator[Visit]:
        """Later pages and events add to the visit of a query that was imported earlier."""
        ids = {id_: self._stored_id(id_) for id_ in [*self._pages, *self._seen, *self._clicks]}
        stored = store.visits.by_id(list(ids.values()))
        for id_, its in ids.items():
            pages = sorted(self._pages[id_], key=lambda page: page.time or 0)
            seen, clicks = self._seen[id_], self._clicks[id_]
            if not (first := stored.get(its)):
                if not (first := next(iter(pages), self._implied.get(id_))):
                    self.left_out[NO_QUERY] += len(clicks) + len(seen)
                    continue
                first = sent_by(self._service, first) if self._service else first
            same = [page for page in pages if gist(page.text) == gist(first.text)]
            self.left_out["queries with the id of one with other words"] += len(pages) - len(same)
            shown = [hit for page in same for hit in page.shown] or sorted(seen, key=seen.get)
            if shown or first.shown or not clicks:
                yield checked_visit(replace(first, shown=shown, clicked=clicks))
            else:
                self.left_out["clicks on a list of which nothing is known"] += len(clicks)

    def _stored_id(self, id_: str) -> str:
        return str(own_name(self._service, id_)) if self._service else id_

    def _event(self, id_: str, action: str, attributes: object) -> None:
        image = _within(attributes, "object", "object_id")
        if action not in (*CLICKS, "impression"):
            self.left_out[f"events with the action {action[:100]!r}"] += 1
        elif not (id_ and _is_id(id_) and _is_id(image)):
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


def _is_id(given: object) -> bool:
    is_text = isinstance(given, str) and len(given) <= limits.NAME_CHARACTERS
    return limits.is_text(str(given)) and (is_text or type(given) is int)


def _as_visit(id_: str, document: Mapping[str, Any]) -> Visit:
    hits = as_list(next(filter(None, map(document.get, _HITS)), None))
    user, time = document.get("user_id") or document.get("client_id"), document.get("timestamp")
    shown = [hit for hit in hits if hit is not None]
    return checked_visit(
        Visit(document["user_query"], shown, user=user, id=id_, time=seconds(time))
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
