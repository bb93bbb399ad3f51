"""The log's searches, each with the marks that it holds."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import Boolean, Connection, Row, bindparam, func, or_, select

from likewise.common import limits
from likewise.errors import NotFoundError
from likewise.records.log import Answers, LoggedSearch, Mark
from likewise.store.databases.base import Database, among, batches
from likewise.store.library import filter_folders
from likewise.store.log.marks import HELD, histories, hold, on_images, stored
from likewise.store.schema import holds, marks, searches, state, subjects, tags

#: Memory looks at no more searches than this, in all and of one user. It reads so many at a time.
MOST_ASKED, MOST_OF_A_USER, READ_AT_ONCE = 2000, 200, 20

#: The ids of the searches that belong to a labelling, or to one of its classes.
OF_LABELLINGS = select(tags.c.search).where(tags.c.labelling.is_not(None))
_COLUMNS = [column.name for column in fields(LoggedSearch) if column.name != "history"]
_WITHOUT_LISTS = select(*(column for column in searches.c if column.name != "shown"))
_ALL = select(searches)
_STANDING = select(func.count(holds.c.mark.distinct())).select_from(HELD).where(holds.c.stands)
_ASKED = select(subjects.c.search).where(subjects.c.key.in_(bindparam("keys")))
_LIKED = (
    select(holds.c.search)
    .select_from(HELD)
    .where(marks.c.image.in_(bindparam("images")), marks.c.wanted)
)
#: A mark that has been taken back may have stood at an earlier time.
_IS_MARKED = (
    select(holds.c.mark)
    .where(
        holds.c.search == searches.c.id, or_(holds.c.stands, bindparam("is_past", type_=Boolean))
    )
    .exists()
)
_LATEST_FIRST = searches.c.time.desc(), searches.c.id
_TURN = func.row_number().over(
    partition_by=func.coalesce(searches.c.user, searches.c.id), order_by=_LATEST_FIRST
)
_TURNS = (
    select(searches.c.id, _TURN.label("turn"))
    .where(searches.c.id.in_(_ASKED.union(_LIKED)), _IS_MARKED)
    .where(searches.c.time <= bindparam("until"))
    .subquery()
)
_ABOUT = (
    _WITHOUT_LISTS.where(
        searches.c.id.in_(select(_TURNS.c.id).where(_TURNS.c.turn <= MOST_OF_A_USER))
    )
    .order_by(*_LATEST_FIRST)
    .limit(MOST_ASKED)
)
_VERSION = select(
    select(func.max(marks.c.number)).scalar_subquery(),
    state.c.learned,
    select(searches.c.id).where(searches.c.user == bindparam("user")).exists(),
)
_LIVE_TAG = select(tags.c.search).where(tags.c.search == bindparam("id"), tags.c.deleted.is_(None))


class SearchStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, search: LoggedSearch) -> LoggedSearch:
        with self._database.write() as connection:
            return add(self._database, connection, search)

    def get(self, id_: str) -> LoggedSearch:
        with self._database.read() as connection:
            return one(connection, id_)

    def mark(self, id_: str, answers: Answers, tag: str | None) -> LoggedSearch:
        """Store a round of marks for a search, and for a tag that it teaches."""
        with self._database.write() as connection:
            return mark(self._database, connection, id_, answers, tag)

    def take(self, id_: str, given: Sequence[Mark]) -> LoggedSearch:
        """Have a search hold marks that were made in another."""
        with self._database.write() as connection:
            return _give(self._database, connection, [one(connection, id_)], given)

    def about(
        self,
        keys: Collection[str],
        images: Sequence[str],
        until: float | None,
        may_count: Callable[[LoggedSearch], bool],
    ) -> Iterator[LoggedSearch]:
        """The marked searches that have one of these subjects, or said yes to one of the images.

        The latest come first, as they were at a time. `may_count` sees each without its marks.
        """
        values = {"keys": list(keys), "images": images, "is_past": until is not None}
        until = float("inf") if until is None else until
        with self._database.read() as connection:
            rows = connection.execute(_ABOUT, values | {"until": until}).all()
        rows = [row for row in rows if may_count(LoggedSearch(**row._asdict()))]
        for batch in batches(rows, READ_AT_ONCE):
            with self._database.read() as connection:
                found = with_history(connection, batch)
            yield from (search.until(until) for search in found)

    def version(self, user: str | None) -> tuple[tuple[int, ...], bool]:
        """A cache key that marks and learning change but clicks do not; and if `user` searched."""
        with self._database.read() as connection:
            *numbers, has_searched = connection.execute(_VERSION, {"user": user}).one()
        return tuple(numbers), bool(has_searched)

    def latest(self, limit: int, user: str | None = None) -> list[LoggedSearch]:
        """The searches of labellings are not among them."""
        query = (
            _ALL.where(searches.c.id.not_in(OF_LABELLINGS)).order_by(*_LATEST_FIRST).limit(limit)
        )
        with self._database.read() as connection:
            query = query if user is None else query.where(searches.c.user == user)
            return with_history(connection, connection.execute(query).all())

    def everything(self) -> list[LoggedSearch]:
        """The whole log, oldest first, without the lists that were shown."""
        query = _WITHOUT_LISTS.order_by(searches.c.time, searches.c.id)
        with self._database.read() as connection:
            return with_history(connection, connection.execute(query).all())

    def count(self) -> tuple[int, int]:
        """How many searches there are, and how many marks stand."""
        with self._database.read() as connection:
            total = connection.scalar(select(func.count(searches.c.id)))
            return total or 0, connection.scalar(_STANDING) or 0

    def markers(self) -> dict[str | None, int]:
        """How many of the standing marks each user gave."""
        query = _STANDING.add_columns(marks.c.user).group_by(marks.c.user)
        with self._database.read() as connection:
            return {user: count for count, user in connection.execute(query)}


def add(database: Database, connection: Connection, search: LoggedSearch) -> LoggedSearch:
    insert(database, connection, [search])
    if search.history:
        search = replace(search, history=[]).holding(stored(database, connection, search.history))
        hold(database, connection, [search])
    return search


def mark(
    database: Database, connection: Connection, id_: str, answers: Answers, tag: str | None
) -> LoggedSearch:
    search = one(connection, id_)
    is_live = tag is not None and connection.scalar(_LIVE_TAG, {"id": tag})
    others = [one(connection, str(tag))] if is_live else []
    return _give(database, connection, [search, *others], search.news(answers, others))


def _give(
    database: Database,
    connection: Connection,
    holders: Sequence[LoggedSearch],
    given: Sequence[Mark],
) -> LoggedSearch:
    given = stored(database, connection, given)
    holders = [holder.holding(given) for holder in holders]
    hold(database, connection, holders)
    return holders[0]


def insert(database: Database, connection: Connection, new: Sequence[LoggedSearch]) -> None:
    """The searches alone, without their marks."""
    database.insert(connection, searches, [{c: getattr(s, c) for c in _COLUMNS} for s in new])
    filter_folders.watch(connection, (search.options for search in new))


def set_options(connection: Connection, id_: str, options: Mapping[str, object]) -> None:
    connection.execute(searches.update().where(searches.c.id == id_), {"options": options})
    filter_folders.watch(connection, [options])


def one(connection: Connection, id_: str) -> LoggedSearch:
    for search in several(connection, [limits.checked_text(id_, "search's id")]):
        return search
    raise NotFoundError(f"There is no search {id_!r}. `likewise log show` lists the searches.")


def several(
    connection: Connection, ids: Iterable[str], images: Iterable[str] | None = None
) -> list[LoggedSearch]:
    return with_history(connection, among(connection, _ALL, searches.c.id, ids), images)


def with_history(
    connection: Connection, rows: Sequence[Row[Any]], images: Iterable[str] | None = None
) -> list[LoggedSearch]:
    """With all their marks, or with those on some `images`."""
    ids = (row.id for row in rows)
    history = histories(connection, ids) if images is None else on_images(connection, images)
    return [LoggedSearch(**row._asdict(), history=history[row.id]) for row in rows]
