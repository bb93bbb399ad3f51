"""The log: searches, and the history of their marks."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.records import Box, LoggedSearch, Mark, TagInfo
from likewise.store import tags
from likewise.store.database import BATCH, Database, among, batches, delete
from likewise.store.schema import images, marks, searches, subjects
from likewise.store.state import read_state, set_state
from likewise.store.subjects import of as subjects_of

_COLUMNS = [column.name for column in fields(LoggedSearch) if column.name != "history"]
_WITHOUT_LISTS = select(*(column for column in searches.c if column.name != "shown"))
_MARKS = select(marks.c.search, *(marks.c[name] for name in Mark._fields)).order_by(marks.c.number)
_LAST = select(func.max(marks.c.number)).group_by(marks.c.search, marks.c.image)
_STANDING = select(func.count(marks.c.wanted)).where(marks.c.number.in_(_LAST))
_ONE = select(searches).where(searches.c.id == bindparam("id"))
_ASKED = select(subjects.c.search).where(subjects.c.key.in_(bindparam("keys")))
_LIKED = select(marks.c.search).where(marks.c.image.in_(bindparam("images")), marks.c.wanted)
_ABOUT = (
    _WITHOUT_LISTS.where(searches.c.id.in_(_ASKED.union(_LIKED)))
    .where(searches.c.id != bindparam("besides"))
    .order_by(searches.c.time.desc(), searches.c.id)
    .limit(bindparam("limit"))
)


class SearchStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, search: LoggedSearch) -> None:
        with self._database.write() as connection:
            connection.execute(searches.insert(), _columns(search))

    def get(self, id_: str) -> LoggedSearch:
        with self._database.read() as connection:
            return _one(connection, id_)

    def mark(
        self,
        id_: str,
        answers: Mapping[str, bool | None],
        user: str | None,
        ranks: Mapping[str, int],
        boxes: Mapping[str, Box] | None = None,
    ) -> LoggedSearch:
        """Store a round of marks. Returns the search with everyone's marks."""
        with self._database.write() as connection:
            search = _one(connection, id_)
            first = [] if search.history else [search]
            new = [(id_, mark) for mark in search.add_round(answers, user, ranks, boxes=boxes)]
            self._append(connection, first, new)
        return search

    def save(self, search: LoggedSearch, name: str, *, is_new: bool, replace: bool) -> None:
        """Make a tag of a search, with the options that it has now."""
        with self._database.write() as connection:
            if is_new:
                connection.execute(searches.insert(), _columns(search))
                self._append(connection, [search], [(search.id, mark) for mark in search.history])
            this = searches.c.id == search.id
            connection.execute(searches.update().where(this), {"options": search.options})
            tags.put(connection, name, search.id, replace=replace)

    def about(
        self, keys: Collection[str], images: Sequence[str], besides: str, limit: int
    ) -> list[LoggedSearch]:
        """The latest marked searches that have one of these subjects, or said yes to an image."""
        values = {"keys": list(keys), "images": images, "besides": besides, "limit": limit}
        with self._database.read() as connection:
            return _with_history(connection, connection.execute(_ABOUT, values).all())

    def latest(self, limit: int, user: str | None = None) -> list[LoggedSearch]:
        query = select(searches).order_by(searches.c.time.desc(), searches.c.id).limit(limit)
        with self._database.read() as connection:
            query = query if user is None else query.where(searches.c.user == user)
            return _with_history(connection, connection.execute(query).all())

    def everything(self) -> list[LoggedSearch]:
        """The whole log, oldest first, without the lists that were shown."""
        query = _WITHOUT_LISTS.order_by(searches.c.time, searches.c.id)
        with self._database.read() as connection:
            return _with_history(connection, connection.execute(query).all())

    def count(self) -> tuple[int, int]:
        """How many searches there are, and how many marks stand."""
        with self._database.read() as connection:
            total = connection.scalar(select(func.count(searches.c.id)))
            return total or 0, connection.scalar(_STANDING) or 0

    def markers(self) -> dict[str | None, int]:
        """How many of the standing marks each user gave."""
        query = _STANDING.add_columns(marks.c.user).group_by(marks.c.user)
        with self._database.read() as connection:
            return {user: count for count, user in connection.execute(query) if count}

    def merge(
        self,
        incoming: Sequence[LoggedSearch],
        awaited: Mapping[str, str | None],
        named: Sequence[TagInfo],
        *,
        dry_run: bool,
    ) -> tuple[int, int]:
        """Add what is new in these searches, and count the searches and marks that this adds.

        `awaited` gives the id and digest of images that the searches name but the collection lacks.
        """
        with self._database.read() if dry_run else self._database.write() as connection:
            found = among(connection, select(searches), searches.c.id, (s.id for s in incoming))
            stored = {search.id: search for search in _with_history(connection, found)}
            new = [search for search in incoming if search.id not in stored]
            marked = {id_ for id_, search in stored.items() if search.history}
            added = [(s.id, mark) for s in incoming for mark in _news(s, stored.get(s.id))]
            if not dry_run:
                stubs = [{"id": id_, "digest": digest} for id_, digest in awaited.items()]
                self._database.insert(connection, images, stubs)
                self._database.insert(connection, searches, [_columns(search) for search in new])
                first = [stored.get(s.id, s) for s in incoming if s.id not in marked]
                self._append(connection, first, added)
            for tag in named:
                if tags.is_free(connection, tag.name, tag.search) and not dry_run:
                    tags.put(connection, tag.name, tag.search, tag.time)
        return len(new), len(added)

    def _append(
        self,
        connection: Connection,
        unmarked: Sequence[LoggedSearch],
        new: Sequence[tuple[str, Mark]],
    ) -> None:
        """Store marks. Memory comes to know of a search that was `unmarked` at its first."""
        marked = {search for search, _ in new}
        keys = [
            {"key": key, "search": search.id}
            for search in unmarked
            if search.id in marked
            for key in subjects_of(search.text, search.like)
        ]
        delete(connection, subjects.c.search, {key["search"] for key in keys})
        self._database.insert(connection, subjects, keys)
        last = read_state(connection).marks
        for start in range(0, len(new), BATCH):
            records = [
                mark._asdict() | {"search": search, "number": number}
                for number, (search, mark) in enumerate(
                    new[start : start + BATCH], last + start + 1
                )
            ]
            self._database.insert(connection, marks, records)
        set_state(connection, marks=last + len(new))


def _columns(search: LoggedSearch) -> dict[str, Any]:
    return {name: getattr(search, name) for name in _COLUMNS}


def _one(connection: Connection, id_: str) -> LoggedSearch:
    limits.checked_text(id_, "search's id")
    found = connection.execute(_ONE, {"id": id_}).all()
    if not found:
        raise NotFoundError(f"There is no search {id_!r}. `likewise log show` lists the searches.")
    return _with_history(connection, found)[0]


def _with_history(connection: Connection, rows: Sequence[Row[Any]]) -> list[LoggedSearch]:
    history = defaultdict(list)
    for batch in batches(rows, 1000):
        for search, *mark, box in among(
            connection, _MARKS, marks.c.search, (row.id for row in batch)
        ):
            history[search].append(Mark(*mark)._replace(box=box and tuple(box)))
    return [LoggedSearch(**row._asdict(), history=history[row.id]) for row in rows]


def _news(incoming: LoggedSearch, stored: LoggedSearch | None) -> list[Mark]:
    """The marks that are later than whatever the stored search says of the same image."""
    if stored is None:
        return incoming.history
    if (incoming.text or incoming.like) and (incoming.text, incoming.like) != (
        stored.text,
        stored.like,
    ):
        raise LikewiseError(
            f"The log has a search {stored.id!r} with another query. Give this one a new id."
        )
    last_round = {mark.image: mark.round for mark in stored.history}
    return [mark for mark in incoming.history if mark.round > last_round.get(mark.image, -1)]
