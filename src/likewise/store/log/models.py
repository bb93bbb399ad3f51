"""Learned models. Each is kept, and at most one is active."""

import logging
import time
from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, func, select

from likewise.common.arrays import is_whole
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.results import ModelInfo
from likewise.store.databases.base import Database
from likewise.store.schema import models, trust
from likewise.store.state import State, read_state, set_state

logger = logging.getLogger(__name__)


class ModelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ModelInfo]:
        query = select(*(column for column in models.c if column.name != "arrays"))
        with self._database.read() as connection:
            active = read_state(connection).model
            found = connection.execute(query.order_by(models.c.version))
            return [ModelInfo(**row._asdict(), active=row.version == active) for row in found]

    def get(self, version: int) -> ModelInfo:
        if info := next((info for info in self.all() if info.version == version), None):
            return info
        raise NotFoundError(f"There is no model {version}. `likewise model list` lists them.")

    def arrays(self, version: int) -> bytes | None:
        """None while the model is damaged, or waits to be fitted again."""
        with self._database.read() as connection:
            found = connection.scalar(select(models.c.arrays).where(models.c.version == version))
        if found is not None and not is_whole(found):
            logger.warning(
                "Model %d is damaged, and is not used. Run `likewise check --repair`.", version
            )
            return None
        return None if found is None else bytes(found)

    def adopt(self, arrays: bytes, summary: Mapping[str, object], seen: State) -> int | None:
        """Store a model of the collection as it was `seen`. Returns the version that is active."""
        with self._database.write() as connection:
            now = _same_encoder(connection, seen)
            version: int = (connection.scalar(select(func.max(models.c.version))) or 0) + 1
            row = {"version": version, "time": time.time(), "marks": seen.marks, "outdated": False}
            connection.execute(models.insert(), row | {"summary": summary, "arrays": arrays})
            if now.pinned:  # while this one was being learned
                return now.model
            set_state(connection, model=version)
        return version

    def refill(
        self, version: int, arrays: bytes, summary: Mapping[str, object], seen: State
    ) -> None:
        with self._database.write() as connection:
            set_state(connection, refits=_same_encoder(connection, seen).refits + 1)
            values = {"arrays": arrays, "summary": summary}
            connection.execute(models.update().where(models.c.version == version), values)

    def use(self, version: int | None) -> None:
        """Any but the newest model is pinned."""
        with self._database.write() as connection:
            newest = connection.scalar(select(func.max(models.c.version)))
            set_state(connection, model=version, pinned=version != newest)

    def unpin(self) -> None:
        with self._database.write() as connection:
            set_state(connection, pinned=False)

    def withdraw(self) -> None:
        """Go back to no model, because the log no longer bears the active one out."""
        with self._database.write() as connection:
            if not (now := read_state(connection)).pinned:
                empty(connection, models.c.version == now.model)
                set_state(connection, model=None)

    def note_learned(self, marks: int, weights: Mapping[str, float]) -> None:
        with self._database.write() as connection:
            set_state(connection, learned=marks)
            connection.execute(trust.delete())
            doubted = [{"user": user, "weight": w} for user, w in weights.items() if w < 1]
            self._database.insert(connection, trust, doubted)
            retired = models.c.version != (read_state(connection).model or 0)
            empty(connection, retired & models.c.outdated & models.c.arrays.is_not(None))

    def trust(self) -> dict[str, float]:
        """The weight of each user whom the last `learn` did not trust in full."""
        with self._database.read() as connection:
            return dict(map(tuple, connection.execute(select(trust))))


def empty(connection: Connection, which: ColumnElement[bool]) -> None:
    """Take all that the log put into some models out of them. Their settings stay."""
    found = connection.execute(select(models.c.version, models.c.summary).where(which)).all()
    for version, summary in found:
        bare = summary | {"concepts": [], "distrusted": []}
        values = {"arrays": None, "outdated": True, "summary": bare}
        connection.execute(models.update().where(models.c.version == version), values)
    set_state(connection, refits=read_state(connection).refits + len(found))


def _same_encoder(connection: Connection, seen: State) -> State:
    if (now := read_state(connection)).identity != seen.identity:
        raise LikewiseError("The encoder was changed meanwhile. Learn again.")
    return now
