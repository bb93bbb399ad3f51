"""Store stand-in vectors for examples and marked images whose own vectors are gone."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from likewise.records.log import Example, Substitute
from likewise.store.databases.base import Database, among, delete
from likewise.store.log import query_keys
from likewise.store.schema import marks, searches, stand_ins

_ALL = select(stand_ins)


class SubstituteStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, examples: Iterable[Example]) -> list[Substitute | None]:
        if not (keys := list(map(query_keys.of_example, examples))):
            return []
        with self._database.read() as connection:
            found = by_key(connection, keys)
        return [found.get(key) for key in keys]

    def keep(self, new: Iterable[tuple[Example, Substitute]]) -> None:
        with self._database.write() as connection:
            put(self._database, connection, {query_keys.of_example(of): its for of, its in new})


def by_key(connection: Connection, keys: Iterable[str]) -> dict[str, Substitute]:
    return {
        key: Substitute(*its) for key, *its in among(connection, _ALL, stand_ins.c.subject, keys)
    }


def put(database: Database, connection: Connection, new: Mapping[str, Substitute]) -> None:
    delete(connection, stand_ins.c.subject, new)
    rows = [{"subject": key} | its._asdict() for key, its in new.items()]
    database.insert(connection, stand_ins, rows)


def drop_unused(connection: Connection) -> None:
    if keys := set(connection.scalars(select(stand_ins.c.subject))):
        for like, unlike in connection.execute(select(searches.c.like, searches.c.unlike)).all():
            keys -= {*map(query_keys.of_example, like + unlike)}
        keys -= {*map(query_keys.of_example, connection.scalars(select(marks.c.image).distinct()))}
        delete(connection, stand_ins.c.subject, keys)
