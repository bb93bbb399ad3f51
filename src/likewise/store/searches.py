"""The log: searches, and the history of their marks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Row, func, select

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.records import LoggedSearch, Mark
from likewise.store.database import BATCH, Database, among, batches
from likewise.store.schema import images, marks, models, phrases, searches
from likewise.store.state import read_state, set_state

_COLUMNS = [column.name for column in fields(LoggedSearch) if column.name != "history"]
_MARKS = select(marks.c.search, *(marks.c[name] for name in Mark._fields)).order_by(marks.c.number)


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
    ) -> LoggedSearch:
        """Store a round of marks. Returns the search with everyone's marks."""
        with self._database.write() as connection:
            search = _one(connection, id_)
            self._append(
                connection, [(id_, mark) for mark in search.add_round(answers, user, ranks)]
            )
        return search

    def show(self, id_: str, shown: Sequence[str]) -> None:
        with self._database.write() as connection:
            connection.execute(searches.update().where(searches.c.id == id_), {"shown": shown})

    def latest(self, limit: int, user: str | None = None) -> list[LoggedSearch]:
        query = select(searches).order_by(searches.c.time.desc(), searches.c.id).limit(limit)
        with self._database.read() as connection:
            query = query if user is None else query.where(searches.c.user == user)
            return _with_history(connection, connection.execute(query).all())

    def everything(self) -> list[LoggedSearch]:
        """The whole log, oldest first, without the lists that were shown."""
        columns = (column for column in searches.c if column.name != "shown")
        query = select(*columns).order_by(searches.c.time, searches.c.id)
        with self._database.read() as connection:
            return _with_history(connection, connection.execute(query).all())

    def count(self) -> tuple[int, int]:
        """How many searches there are, and how many marks stand."""
        last = select(func.max(marks.c.number)).group_by(marks.c.search, marks.c.image)
        standing = select(func.count(marks.c.wanted)).where(marks.c.number.in_(last))
        with self._database.read() as connection:
            total = connection.scalar(select(func.count(searches.c.id)))
            return total or 0, connection.scalar(standing) or 0

    def merge(
        self, incoming: Sequence[LoggedSearch], awaited: Mapping[str, str | None], *, dry_run: bool
    ) -> tuple[int, int]:
        """Add what is new in these searches, and count the searches and marks that this adds.

        `awaited` gives the id and digest of images that the searches name but the collection lacks.
        """
        with self._database.read() if dry_run else self._database.write() as connection:
            found = among(connection, select(searches), searches.c.id, (s.id for s in incoming))
            stored = {search.id: search for search in _with_history(connection, found)}
            new = [search for search in incoming if search.id not in stored]
            added = [(s.id, mark) for s in incoming for mark in _news(s, stored.get(s.id))]
            if not dry_run:
                stubs = [{"id": id_, "digest": digest} for id_, digest in awaited.items()]
                self._database.insert(connection, images, stubs)
                self._database.insert(connection, searches, [_columns(search) for search in new])
                self._append(connection, added)
        return len(new), len(added)

    def forget(self, *, user: str | None, search: str | None) -> tuple[int, int]:
        """Delete a search, or a user's searches and marks. Counts the searches and the marks."""
        theirs = searches.c.id == search if user is None else searches.c.user == user
        marked = marks.c.search == search if user is None else marks.c.user == user
        with self._database.write() as connection:
            first = connection.scalar(select(func.min(marks.c.number)).where(marked))
            mark_count = connection.execute(marks.delete().where(marked)).rowcount
            # Where colleagues have marked too, the search stays for them, without its owner's name.
            shared = searches.c.id.in_(select(marks.c.search))
            search_count = connection.execute(searches.delete().where(theirs, ~shared)).rowcount
            connection.execute(searches.update().where(theirs).values(user=None))
            connection.execute(phrases.delete())
            if first is not None:
                connection.execute(
                    models.update().where(models.c.marks >= first).values(outdated=True)
                )
                set_state(connection, learned=-1)
        return search_count, mark_count

    def _append(self, connection: Connection, new: Sequence[tuple[str, Mark]]) -> None:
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
    found = connection.execute(select(searches).where(searches.c.id == id_)).all()
    if not found:
        raise NotFoundError(f"There is no search {id_!r}. `likewise log show` lists the searches.")
    return _with_history(connection, found)[0]


def _with_history(connection: Connection, rows: Sequence[Row[Any]]) -> list[LoggedSearch]:
    history = defaultdict(list)
    for batch in batches(rows, 1000):
        for search, *mark in among(connection, _MARKS, marks.c.search, (row.id for row in batch)):
            history[search].append(Mark(*mark))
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
