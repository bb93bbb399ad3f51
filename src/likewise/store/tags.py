"""Tags. One that is deleted or replaced is only set aside, so that it can be restored."""

import time
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from likewise import limits
from likewise.arguments import as_user
from likewise.errors import LikewiseError, NoSuchTagError, NotAllowedError
from likewise.logged import LoggedSearch, TagInfo
from likewise.store import searches as log
from likewise.store.database import Database
from likewise.store.schema import reviews, searches, tags
from likewise.store.state import read_state
from likewise.text.phrasing import wording

_TAGS = (
    select(*(tags.c[name] for name in TagInfo._fields if name != "maker"), searches.c.user)
    .join(searches, searches.c.id == tags.c.search)
    .order_by(tags.c.deleted.desc(), tags.c.key)
)
_LIVE = tags.c.deleted.is_(None)


class TagStore:
    """Where a change is made `by` a user, it is refused unless that user made the tag."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, deleted: bool = False) -> list[TagInfo]:
        """By name, or else the last to be deleted first."""
        with self._database.read() as connection:
            found = _where(connection, ~_LIVE if deleted else _LIVE)
        return found if deleted else sorted(found, key=lambda tag: _key(tag.name))

    def get(self, name: str) -> TagInfo:
        with self._database.read() as connection:
            if (tag := _named(connection, name)) is None:
                raise NoSuchTagError(f"There is no tag {name!r}. `likewise tag list` lists them.")
        return tag

    def of(self, search: str | None) -> TagInfo | None:
        """The tag with this id, even if it has been deleted."""
        if search is None:
            return None
        with self._database.read() as connection:
            return with_id(connection, search)

    def meant_by(self, words: str) -> TagInfo | None:
        """The tag of this name, or else one whose name differs only in its wording."""
        found = [tag for tag in self.all() if wording(tag.name) == wording(words)]
        return min(found, key=lambda tag: _key(tag.name) != _key(words), default=None)

    def save(
        self, search: LoggedSearch, new: TagInfo, *, replacing: bool, by: str | None
    ) -> LoggedSearch:
        """Make a tag of a search as it is given, and return the tag's search.

        That is the same one, if it is the maker's own and no other tag's. Otherwise it is a fork.
        """
        database, new = self._database, new._replace(name=checked_name(new.name))
        with database.write() as connection:
            holder = _named(connection, new.name)
            stored = next(iter(log.several(connection, [search.id])), None)
            if holder and stored and holder.search == search.id:
                self._redefine(connection, holder, stored, search.options, new.cut, by)
                return replace(stored, options=search.options)
            if holder and not replacing:
                raise LikewiseError(
                    f"There is a tag {holder.name!r} already. Choose another name, or replace it."
                )
            if holder:
                _change(connection, holder, by, deleted=time.time())
            if stored is None:
                search = log.add(database, connection, replace(search, user=new.maker))
            elif stored.user == new.maker and with_id(connection, search.id) is None:
                log.set_options(database, connection, search.id, search.options)
                search = replace(stored, options=search.options)
            else:
                fork = replace(stored, options=search.options).fork(new.maker)
                search = log.add(database, connection, fork)
            put(connection, new._replace(search=search.id, reviewed=read_state(connection).rows))
        return search

    def _redefine(
        self,
        connection: Connection,
        tag: TagInfo,
        search: LoggedSearch,
        options: dict[str, Any],
        cut: float,
        by: str | None,
    ) -> None:
        """Give a tag other filters or another cut-off, and set aside what it was."""
        if (_defining(options), cut) != (_defining(search.options), tag.cut):
            _change(connection, tag, by, cut=cut)
            earlier = log.add(self._database, connection, search.fork(tag.maker))
            put(connection, tag._replace(search=earlier.id, deleted=time.time()))
            log.set_options(self._database, connection, search.id, options)

    def rename(self, id_: str, name: str, by: str | None) -> TagInfo:
        name = checked_name(name)
        with self._database.write() as connection:
            tag, holder = _live(connection, id_), _named(connection, name)
            if holder not in (None, tag):
                raise LikewiseError(f"There is a tag {name!r} already. Choose another name.")
            former = list(dict.fromkeys([*tag.former, tag.name]))
            _change(connection, tag, by, name=name, key=_key(name), former=former)
        return tag._replace(name=name)

    def delete(self, id_: str, by: str | None) -> None:
        with self._database.write() as connection:
            _change(connection, _live(connection, id_), by, deleted=time.time())

    def restore(self, name: str, by: str | None) -> TagInfo:
        """Bring back the tag with this id, or the last of this name. It replaces any namesake."""
        with self._database.write() as connection:
            its = (tags.c.key == _key(checked_name(name))) | (tags.c.search == name)
            if not (found := _where(connection, its & ~_LIVE)):
                raise NoSuchTagError(
                    f"No tag {name!r} was deleted. `likewise tag list --deleted` lists those."
                )
            if holder := _named(connection, found[0].name):
                _change(connection, holder, by, deleted=time.time())
            _change(connection, found[0], by, deleted=None)
        return found[0]._replace(deleted=None)

    def unreviewed(self, id_: str) -> list[str]:
        """The images that are new to a tag although their rows are not, as after an import."""
        with self._database.read() as connection:
            return connection.scalar(select(tags.c.unreviewed).filter_by(search=id_)) or []

    def note_listing(self, id_: str, user: str | None, rows: int) -> None:
        """A user has been shown what is new among so many rows."""
        key = {"search": id_, "user": user or ""}
        with self._database.write() as connection:
            connection.execute(reviews.delete().filter_by(**key))
            connection.execute(reviews.insert(), key | {"rows": rows})

    def review(self, id_: str, user: str | None) -> None:
        """Dismiss what the user was last shown. For one who was shown nothing, that is all."""
        listing = select(reviews.c.rows).filter_by(search=id_, user=user or "")
        with self._database.write() as connection:
            tag, rows = _live(connection, id_), connection.scalar(listing)
            rows = read_state(connection).rows if rows is None else max(rows, tag.reviewed)
            _change(connection, tag, None, reviewed=rows, unreviewed=[])


def put(connection: Connection, tag: TagInfo, unreviewed: Sequence[str] = ()) -> None:
    values = tag._asdict() | {"key": _key(tag.name), "unreviewed": list(unreviewed)}
    del values["maker"]
    connection.execute(tags.insert(), values)


def with_id(connection: Connection, id_: str) -> TagInfo | None:
    return next(iter(_where(connection, tags.c.search == id_)), None)


def is_taken(connection: Connection, name: str) -> bool:
    return _named(connection, name) is not None


def checked_name(name: object) -> str:
    tidy = " ".join(limits.checked_text(name, "tag's name", limits.TAG_CHARACTERS).split())
    if not tidy or any(unicodedata.category(c) == "Cc" or c in "\ufffe\uffff" for c in tidy):
        raise LikewiseError(f"A tag needs a name that can be printed, not {name!r}.")
    return unicodedata.normalize("NFC", tidy)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _defining(options: dict[str, Any]) -> dict[str, Any]:
    """The options that decide what matches."""
    shown = "k", "min_relevance", "fold"
    given = {name: value for name, value in options.items() if value is not None}
    return {"method": "auto", "taught": True, "literal": False} | {
        n: v for n, v in given.items() if n not in shown
    }


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[TagInfo]:
    return [TagInfo._make(row) for row in connection.execute(_TAGS.where(condition))]


def _named(connection: Connection, name: object) -> TagInfo | None:
    if not (isinstance(name, str) and limits.is_text(name)):
        return None
    return next(iter(_where(connection, _LIVE & (tags.c.key == _key(name)))), None)


def _live(connection: Connection, id_: str) -> TagInfo:
    if (tag := with_id(connection, id_)) is None or tag.deleted:
        raise NoSuchTagError("That tag has been deleted, or replaced by another.")
    return tag


def _change(connection: Connection, tag: TagInfo, by: str | None, **values: object) -> None:
    if as_user(by) not in (None, tag.maker):
        maker = f"{tag.maker}, who made it, or " if tag.maker else ""
        raise NotAllowedError(f"Only {maker}an admin may change the tag {tag.name!r}.")
    connection.execute(tags.update().where(tags.c.search == tag.search), values)
