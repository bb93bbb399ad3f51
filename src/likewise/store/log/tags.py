"""Tags. One that is deleted or replaced is only set aside, so that it can be restored."""

import time
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from likewise.common import limits
from likewise.common.arguments import as_user
from likewise.errors import LikewiseError, NoSuchTagError, NotAllowedError
from likewise.records.log import MODEL, LoggedSearch, TagInfo, is_model, key
from likewise.store.databases.base import Database
from likewise.store.log import fits
from likewise.store.log import searches as log
from likewise.store.log.fits import Fit
from likewise.store.schema import reviews, searches, tags
from likewise.store.state import State, read_state
from likewise.text.phrasing import name_key

#: The maker of a class is the maker of its labelling, whoever added the class.
_MAKER = (
    select(searches.c.user)
    .where(searches.c.id == func.coalesce(tags.c.labelling, tags.c.search))
    .scalar_subquery()
)
_TAGS = select(*(_MAKER if name == "maker" else tags.c[name] for name in TagInfo._fields)).order_by(
    tags.c.deleted.desc(), tags.c.key
)
LIVE = tags.c.deleted.is_(None)
IS_LABELLING = tags.c.labelling.is_not_distinct_from(tags.c.search)
_WITH_ID = _TAGS.where(tags.c.search == bindparam("id"))
_NAMED = _TAGS.where(LIVE, tags.c.key == bindparam("key"))
_UNREVIEWED = select(tags.c.unreviewed).where(tags.c.search == bindparam("id"))


class TagStore:
    """Where a change is made `by` a user, it is refused unless that user made the tag."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, deleted: bool = False) -> list[TagInfo]:
        """By name, or else the last to be deleted first. Only the deleted include labellings."""
        with self._database.read() as connection:
            return _all(connection, deleted)

    def with_searches(self, *, deleted: bool) -> list[tuple[TagInfo, LoggedSearch, bool]]:
        """As `all`, with each one's search, and whether an image has come since its last review."""
        with self._database.read() as connection:
            found, rows = _all(connection, deleted), read_state(connection).rows
            entries = {one.id: one for one in log.several(connection, (t.search for t in found))}
            listed = dict(map(tuple, connection.execute(select(tags.c.search, tags.c.unreviewed))))
        return [(t, entries[t.search], t.reviewed < rows or bool(listed[t.search])) for t in found]

    def get(self, name: object) -> TagInfo:
        with self._database.read() as connection:
            if (tag := named(connection, name)) is None or tag.is_labelling:
                raise NoSuchTagError(f"There is no tag {name!r}. `likewise tag list` lists them.")
        return tag

    def of(self, search: str | None) -> TagInfo | None:
        """The tag with this id, even if it has been deleted."""
        if search is None:
            return None
        with self._database.read() as connection:
            return with_id(connection, search)

    def meant_by(self, words: str, user: str | None) -> TagInfo | None:
        """The tag of this name, or else the nearest whose name differs only in its wording.

        A model's tag has no meaning for anyone else, until a person accepts it.
        """
        asked, typed = name_key(words), key(words)
        found = [tag for tag in self.all() if name_key(tag.name) == asked]
        found = [tag for tag in found if tag.maker == user or not is_model(tag.maker)]
        return max(
            found, key=lambda tag: SequenceMatcher(None, key(tag.name), typed).ratio(), default=None
        )

    def save(
        self,
        search: LoggedSearch,
        new: TagInfo,
        fit: tuple[Fit, State] | None,
        *,
        replacing: bool,
        by: str | None,
    ) -> LoggedSearch:
        """Make a tag of a search as it is given, and return the tag's search.

        That is the same one, if it is the maker's own and no other tag's. Otherwise it is a fork.
        A new tag goes on from the `fit`, which comes with the state that it was taken in.
        """
        database, new = self._database, new._replace(name=checked_name(new.name))
        with database.write() as connection:
            holder = named(connection, new.name)
            stored = next(iter(log.several(connection, [search.id])), None)
            if holder and holder.labelling:
                check_free(connection, new.name)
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
                log.set_options(connection, search.id, search.options)
                search = replace(stored, options=search.options)
            else:
                fork = replace(stored, options=search.options).fork(new.maker)
                search = log.add(database, connection, fork)
            now = read_state(connection)
            put(connection, new._replace(search=search.id, reviewed=now.rows))
            if fit and fits.is_unchanged(now, fit[1]):
                fits.put(connection, replace(fit[0], search=search.id))
        return search

    def _redefine(
        self,
        connection: Connection,
        tag: TagInfo,
        search: LoggedSearch,
        options: Mapping[str, object],
        cut: float,
        by: str | None,
    ) -> None:
        """Give a tag other filters or another cut-off, and set aside what it was."""
        if (_defining(options), cut) != (_defining(search.options), tag.cut):
            _change(connection, tag, by, cut=cut)
            earlier = log.add(self._database, connection, search.fork(tag.maker))
            put(connection, tag._replace(search=earlier.id, deleted=time.time()))
            if fit := fits.one(connection, search.id):
                fits.put(connection, replace(fit, search=earlier.id))
            log.set_options(connection, search.id, options)

    def rename(self, id_: str, name: str, by: str | None) -> TagInfo:
        with self._database.write() as connection:
            return rename(connection, _plain(connection, id_), checked_name(name), by)

    def delete(self, id_: str, by: str | None) -> None:
        with self._database.write() as connection:
            _change(connection, _plain(connection, id_), by, deleted=time.time())

    def restore(self, name: str, by: str | None) -> TagInfo:
        """Bring back the tag with this id, or the last of this name. It replaces any namesake.

        With a labelling come the classes that it had.
        """
        with self._database.write() as connection:
            its = (tags.c.key == key(checked_name(name))) | (tags.c.search == name)
            if not (found := where(connection, its & ~LIVE)):
                raise NoSuchTagError(
                    f"No tag {name!r} was deleted. `likewise tag list --deleted` lists those."
                )
            check_allowed(tag := found[0], by)
            if tag.labelling and not tag.is_labelling:
                live(connection, tag.labelling)
            its = (tags.c.labelling == tag.search) & (tags.c.deleted == tag.deleted)
            for one in where(connection, its) or [tag]:
                if (holder := named(connection, one.name)) and (holder.labelling or one.labelling):
                    check_free(connection, one.name)
                if holder:
                    _change(connection, holder, by, deleted=time.time())
                _change(connection, one, None, deleted=None, merged=None)
        return tag._replace(deleted=None, merged=None)

    def adopt(self, id_: str, user: str | None) -> None:
        """Make a model's tag, or its labelling with every class, a person's own."""
        with self._database.write() as connection:
            family = select(tags.c.search).where((tags.c.search == id_) | (tags.c.labelling == id_))
            theirs = searches.c.id.in_(family) & searches.c.user.startswith(MODEL)
            connection.execute(searches.update().where(theirs), {"user": user})

    def unreviewed(self, id_: str) -> list[str]:
        """The images that are new to a tag although their rows are not, as after an import."""
        with self._database.read() as connection:
            return connection.scalar(_UNREVIEWED, {"id": id_}) or []

    def note_listing(self, id_: str, user: str | None, rows: int) -> None:
        """A user has been shown what is new among so many rows."""
        whose = {"search": id_, "user": user or ""}
        with self._database.write() as connection:
            connection.execute(reviews.delete().filter_by(**whose))
            connection.execute(reviews.insert(), whose | {"rows": rows})

    def review(self, id_: str, user: str | None) -> None:
        """Mark as reviewed what the user was last shown, or every image if nothing was shown."""
        listing = select(reviews.c.rows).filter_by(search=id_, user=user or "")
        with self._database.write() as connection:
            tag, rows = live(connection, id_), connection.scalar(listing)
            rows = read_state(connection).rows if rows is None else max(rows, tag.reviewed)
            _change(connection, tag, None, reviewed=rows, unreviewed=[])


def _all(connection: Connection, deleted: bool) -> list[TagInfo]:
    found = where(connection, ~LIVE if deleted else LIVE & ~IS_LABELLING)
    return found if deleted else sorted(found, key=lambda tag: key(tag.name))


def put(connection: Connection, tag: TagInfo, unreviewed: Sequence[str] = ()) -> None:
    values = tag._asdict() | {"key": key(tag.name), "unreviewed": list(unreviewed)}
    del values["maker"]
    connection.execute(tags.insert(), values)


def with_id(connection: Connection, id_: str) -> TagInfo | None:
    return next(map(TagInfo._make, connection.execute(_WITH_ID, {"id": id_}).all()), None)


def rename(connection: Connection, tag: TagInfo, name: str, by: str | None) -> TagInfo:
    if not tag.deleted and key(name) != key(tag.name):
        check_free(connection, name)
    former = list(dict.fromkeys([*tag.former, tag.name])) if name != tag.name else tag.former
    _change(connection, tag, by, name=name, key=key(name), former=former)
    return tag._replace(name=name)


def check_free(connection: Connection, name: str) -> None:
    if holder := named(connection, name):
        raise LikewiseError(
            f"There is a {holder.kind} {holder.name!r} already. Choose another name."
        )


def checked_name(name: object) -> str:
    tidy = " ".join(limits.checked_text(name, "tag's name", limits.TAG_CHARACTERS).split())
    if not tidy or any(unicodedata.category(c) == "Cc" or c in "\ufffe\uffff" for c in tidy):
        raise LikewiseError(f"A tag needs a name that can be printed, not {name!r}.")
    return unicodedata.normalize("NFC", tidy)


def _defining(options: Mapping[str, object]) -> dict[str, object]:
    """The options that decide what matches."""
    of_display = "k", "min_relevance", "fold", "varied"
    given = {n: value for n, value in options.items() if value is not None and n not in of_display}
    return {"method": "auto", "taught": True, "literal": False} | given


def where(connection: Connection, condition: ColumnElement[bool]) -> list[TagInfo]:
    return [TagInfo._make(row) for row in connection.execute(_TAGS.where(condition))]


def named(connection: Connection, name: object) -> TagInfo | None:
    if not (isinstance(name, str) and limits.is_text(name)):
        return None
    return next(map(TagInfo._make, connection.execute(_NAMED, {"key": key(name)}).all()), None)


def live(connection: Connection, id_: str) -> TagInfo:
    if (tag := with_id(connection, id_)) is None or tag.deleted:
        raise NoSuchTagError("That tag has been deleted, or replaced by another.")
    return tag


def _plain(connection: Connection, id_: str) -> TagInfo:
    if (tag := live(connection, id_)).labelling:
        raise LikewiseError(f"{tag.name!r} belongs to a labelling. Change it there.")
    return tag


def check_allowed(tag: TagInfo, by: str | None) -> None:
    if as_user(by) not in (None, tag.maker):
        maker = f"{tag.maker}, who made it, or " if tag.maker else ""
        raise NotAllowedError(f"Only {maker}an admin may change the {tag.kind} {tag.name!r}.")


def _change(connection: Connection, tag: TagInfo, by: str | None, **values: object) -> None:
    check_allowed(tag, by)
    connection.execute(tags.update().where(tags.c.search == tag.search), values)
