"""Rebuild the derived data, which no migration updates, from the rest of the database."""

from sqlalchemy import Connection, select

from likewise.store import schema
from likewise.store.databases.base import Database, batches
from likewise.store.library import descriptions, filter_folders
from likewise.store.log import marks, searches
from likewise.store.log.query_keys import note


def rebuild(database: Database, connection: Connection) -> None:
    connection.execute(schema.subjects.delete())
    marked = set(connection.scalars(select(schema.holds.c.search).distinct()))
    for batch in batches(connection.scalars(select(schema.searches.c.id)).all(), 1000):
        found = searches.several(connection, batch)
        marks.hold(database, connection, found)
        note(database, connection, [search for search in found if search.id in marked])
        filter_folders.watch(connection, (search.options for search in found))
    descriptions.restate_terms(database, connection)
