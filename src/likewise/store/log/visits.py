"""Visits to another engine's lists. What a visitor says yes or no to is a mark, in a search."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from likewise.common import limits
from likewise.errors import LikewiseError
from likewise.records.log import Answers, LoggedSearch, Mark
from likewise.records.visits import Visit, search_id
from likewise.store import schema
from likewise.store.databases.base import BATCH, Database, among, batches, delete
from likewise.store.log import query_keys, searches
from likewise.store.log.marks import hold, stored
from likewise.store.schema import images, visits
from likewise.store.state import read_state, set_state
from likewise.text.phrasing import gist

_COLUMNS = [field.name for field in fields(Visit) if field.name in visits.c]
_ALL = select(visits)
_IDS, _SEARCHES = select(images.c.id), select(schema.searches.c.id)
_OF_QUERY = (
    select(*visits.c["number", "first", "text", "user", "shown", "clicked"])
    .where(visits.c.key == bindparam("key"), visits.c.number > bindparam("after"))
    .order_by(visits.c.number)
    .limit(BATCH)
)


class Added(NamedTuple):
    #: The visits that were new or had new clicks, and the marks that were new.
    visits: int
    marks: int


class VisitStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, given: Sequence[Visit]) -> Added:
        with self._database.write() as connection:
            return add(self._database, connection, given)

    def by_id(self, ids: Sequence[str]) -> dict[str, Visit]:
        with self._database.read() as connection:
            return {row.id: _as_visit(row) for row in among(connection, _ALL, visits.c.id, ids)}

    def of_query(self, text: str, after: int) -> Iterator[Any]:
        """The visits numbered past `after`, in order, whose query has the same key as `text`."""
        while True:
            with self._database.read() as connection:
                asked = {"key": query_keys.of_words(text), "after": after}
                rows = connection.execute(_OF_QUERY, asked).all()
            yield from rows
            if len(rows) < BATCH:
                return
            after = rows[-1].number

    def everything(self, user: str | None = None) -> Iterator[Visit]:
        """In the order of their arrival, and without their marks."""
        query = _ALL.order_by(visits.c.number).execution_options(yield_per=1000)
        query = query if user is None else query.where(visits.c.user == user)
        with self._database.read() as connection:
            yield from map(_as_visit, connection.execute(query))

    def most_visited(self, limit: int, until: float) -> list[str]:
        """The words of the queries with the most visits up to a number."""
        query = select(visits.c.text).where(visits.c.first <= min(until, 2**62))
        query = query.group_by(visits.c.text).order_by(func.count().desc(), visits.c.text)
        with self._database.read() as connection:
            return list(connection.scalars(query.limit(limit)))

    def count_after(self, number: int) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.count()).where(visits.c.number > number)) or 0


def add(
    database: Database, connection: Connection, given: Sequence[Visit], *, dry_run: bool = False
) -> Added:
    """A visit that is there already gains any later page or clicks, and a new number."""
    old = {row.id: row for row in among(connection, _ALL, visits.c.id, (one.id for one in given))}
    known, changed = {id_: _as_visit(row) for id_, row in old.items()}, dict[str, Visit]()
    for visit in given:
        before = known.get(id_ := str(visit.id))
        if (after := _joined(before, visit) if before else visit) != before:
            known[id_] = changed[id_] = after
    marked = [replace(one, user=known[str(one.id)].user) for one in given if one.yes or one.no]
    if dry_run:
        return Added(len(changed), len(_new_marks(connection, marked)[1]))
    delete(connection, visits.c.id, changed.keys() & old.keys())
    state, key_of = read_state(connection), cache(query_keys.of_words)
    for batch in batches(list(enumerate(changed.values(), state.marks + 1))):
        rows = [
            {name: getattr(visit, name) for name in _COLUMNS}
            | {"number": number, "key": key_of(visit.text)}
            | {"first": old[visit.id].first if visit.id in old else number}
            for number, visit in batch
        ]
        database.insert(connection, visits, rows)
    count = state.visits + len(changed.keys() - old.keys())
    set_state(connection, marks=state.marks + len(changed), visits=count)
    return Added(len(changed), _mark(database, connection, marked) if marked else 0)


def _joined(old: Visit, new: Visit) -> Visit:
    if new.user not in (None, old.user) or gist(old.text) != gist(new.text):
        raise LikewiseError(f"The id {new.id!r} is that of a visit with another query or user.")
    shown, clicked = ([*old.shown, *new.shown], [*old.clicked, *new.clicked])
    limits.at_most(len({*shown, *clicked}), limits.RERANK_ITEMS, "images in a visit")
    return replace(old, shown=[*dict.fromkeys(shown)], clicked=[*dict.fromkeys(clicked)])


def _new_marks(
    connection: Connection, given: Sequence[Visit]
) -> tuple[dict[str, LoggedSearch], list[Mark]]:
    """The visits' searches as they are, with blank ones for those that have none; and the marks."""
    logged = {one.id: one for one in searches.several(connection, map(search_id, given))}
    later, new = dict[str, LoggedSearch](), list[Mark]()
    for visit in given:
        id_, ranks = search_id(visit), {image: n for n, image in enumerate(visit.shown, 1)}
        blank = LoggedSearch(id_, visit.user, visit.time or 0, visit.text, shown=[*visit.shown])
        search = later.get(id_) or logged.setdefault(id_, blank)
        wanted = dict.fromkeys(visit.yes, True) | dict.fromkeys(visit.no, False)
        new += (marks := search.news(Answers(wanted, visit.user, ranks, when=visit.time)))
        later[id_] = search.holding(marks)
    return logged, new


def _mark(database: Database, connection: Connection, given: Sequence[Visit]) -> int:
    """A mark on an image that is not here yet waits for it."""
    logged, new = _new_marks(connection, given)
    named = {mark.image for mark in new}
    awaited = named - {id_ for (id_,) in among(connection, _IDS, images.c.id, named)}
    database.insert(connection, images, [{"id": id_} for id_ in sorted(awaited)])
    there = {id_ for (id_,) in among(connection, _SEARCHES, schema.searches.c.id, logged)}
    searches.insert(database, connection, [one for id_, one in logged.items() if id_ not in there])
    for mark in stored(database, connection, new):
        logged[mark.search].history.append(mark)
    hold(database, connection, [search.holding(()) for search in logged.values()])
    return len(new)


def forget(connection: Connection, which: Any) -> tuple[list[str], int | None]:
    """Delete some visits. Returns their ids, and the lowest number that any of them has had."""
    deleting = visits.delete().where(which).returning(*visits.c["id", "first"])
    gone, state = connection.execute(deleting).all(), read_state(connection)
    set_state(connection, visits=state.visits - len(gone), forgets=state.forgets + bool(gone))
    return [row.id for row in gone], min((row.first for row in gone), default=None)


def _as_visit(row: Any) -> Visit:
    return Visit(**{name: getattr(row, name) for name in _COLUMNS})
