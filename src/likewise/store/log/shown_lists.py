"""The last list that each user saw of each search."""

import time
from collections.abc import Sequence

from sqlalchemy import select, union_all

from likewise.store.databases.base import Database
from likewise.store.schema import lists, searches, tags


class ListStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, search: str, user: str | None, shown: Sequence[str]) -> None:
        key = {"search": search, "user": user or ""}
        with self._database.write() as connection:
            connection.execute(lists.delete().filter_by(**key))
            connection.execute(lists.insert(), key | {"time": time.time(), "shown": shown})

    def get(self, search: str, user: str | None) -> list[str] | None:
        query = select(lists.c.shown).filter_by(search=search, user=user or "")
        with self._database.read() as connection:
            shown: list[str] | None = connection.scalar(query)
        return shown

    def latest_search(self, user: str | None) -> str | None:
        """The search that this user started or listed last."""
        started = select(searches.c.id, searches.c.time).filter_by(user=user)
        listed = select(lists.c.search, lists.c.time).filter_by(user=user or "")
        both = union_all(started, listed).subquery()
        of_labellings = select(tags.c.search).where(tags.c.labelling.is_not(None))
        query = select(both).where(both.c.id.not_in(of_labellings))
        with self._database.read() as connection:
            found: str | None = connection.scalar(query.order_by(both.c.time.desc()).limit(1))
        return found
