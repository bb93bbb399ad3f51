"""Tags, which are names for searches."""

import time
import unicodedata

from sqlalchemy import Connection, bindparam, select

from likewise import limits
from likewise.errors import LikewiseError, NoSuchTagError, NotFoundError
from likewise.records import TagInfo
from likewise.store import subjects
from likewise.store.database import Database
from likewise.store.schema import searches, tags
from likewise.store.state import read_state

_TAGS = select(*(tags.c[name] for name in TagInfo._fields)).order_by(tags.c.key)
_OF_SEARCH = _TAGS.where(tags.c.search == bindparam("search"))


class TagStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[TagInfo]:
        with self._database.read() as connection:
            return [TagInfo(*row) for row in connection.execute(_TAGS)]

    def get(self, name: str) -> TagInfo:
        with self._database.read() as connection:
            return _require(connection, name)

    def meant_by(self, words: str) -> TagInfo | None:
        """The tag of this name, or else one whose name these words reword."""
        with self._database.read() as connection:
            if connection.execute(_TAGS.limit(1)).first() is None:
                return None  # without working out the gist, which loads a dictionary
            query = _TAGS.where(tags.c.subject == subjects.of_words(words))
            found = [TagInfo(*row) for row in connection.execute(query)]
        return min(found, key=lambda tag: _key(tag.name) != _key(words), default=None)

    def of(self, search: str) -> list[TagInfo]:
        with self._database.read() as connection:
            found = connection.execute(_OF_SEARCH, {"search": search})
            return [TagInfo(*row) for row in found]

    def rename(self, name: str, new_name: str) -> TagInfo:
        with self._database.write() as connection:
            tag = _require(connection, name)
            connection.execute(tags.delete().where(tags.c.key == _key(name)))
            put(connection, new_name, tag.search, tag.time)
            _set_reviewed(connection, new_name, tag.reviewed)
            return _require(connection, new_name)

    def review(self, name: str, rows: int) -> None:
        with self._database.write() as connection:
            _set_reviewed(connection, _require(connection, name).name, rows)

    def delete(self, name: str) -> None:
        with self._database.write() as connection:
            _require(connection, name)
            connection.execute(tags.delete().where(tags.c.key == _key(name)))


def put(
    connection: Connection,
    name: str,
    search: str,
    when: float | None = None,
    *,
    replace: bool = False,
) -> None:
    """Name a search. Naming it so again changes nothing."""
    name = checked_name(name)
    if not is_free(connection, name, search, replace=replace):
        return
    if connection.execute(select(searches.c.id).where(searches.c.id == search)).first() is None:
        raise NotFoundError(f"The search {search!r} is no longer in the log.")
    connection.execute(tags.delete().where(tags.c.key == _key(name)))
    tag = TagInfo(name, search, when or time.time(), read_state(connection).rows)
    connection.execute(
        tags.insert(), tag._asdict() | {"key": _key(name), "subject": subjects.of_words(name)}
    )


def is_free(connection: Connection, name: str, search: str, *, replace: bool = False) -> bool:
    """False if the search has this name already. It is an error if another has."""
    holder = connection.scalar(select(tags.c.search).where(tags.c.key == _key(name)))
    if holder not in (None, search) and not replace:
        raise LikewiseError(f"There is a tag {name!r} already. Choose another name, or replace it.")
    return bool(holder != search)


def checked_name(name: object) -> str:
    tidy = " ".join(limits.checked_text(name, "tag's name", limits.TAG_CHARACTERS).split())
    if not tidy or any(unicodedata.category(c) == "Cc" or c in "\ufffe\uffff" for c in tidy):
        raise LikewiseError(f"A tag needs a name that can be printed, not {name!r}.")
    return unicodedata.normalize("NFC", tidy)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _require(connection: Connection, name: str) -> TagInfo:
    is_name = isinstance(name, str) and limits.is_text(name)
    found = is_name and connection.execute(_TAGS.where(tags.c.key == _key(name))).first()
    if not found:
        raise NoSuchTagError(f"There is no tag {name!r}. `likewise tag list` lists the tags.")
    return TagInfo(*found)


def _set_reviewed(connection: Connection, name: str, rows: int) -> None:
    connection.execute(tags.update().where(tags.c.key == _key(name)), {"reviewed": rows})
