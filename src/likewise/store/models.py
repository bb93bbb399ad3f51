"""Learned models. Each is kept, and at most one is active."""

import time
from typing import Any

from sqlalchemy import func, select

from likewise.errors import LikewiseError, NotFoundError
from likewise.records import ModelInfo
from likewise.store.database import Database
from likewise.store.schema import models
from likewise.store.state import State, read_state, set_state


class ModelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ModelInfo]:
        query = select(*(column for column in models.c if column.name != "arrays"))
        with self._database.read() as connection:
            active = read_state(connection).model
            found = connection.execute(query.order_by(models.c.version))
            return [ModelInfo(**row._asdict(), active=row.version == active) for row in found]

    def arrays(self, version: int) -> bytes:
        with self._database.read() as connection:
            query = select(models.c.arrays).where(models.c.version == version)
            found = connection.execute(query).first() if 0 < version < 2**31 else None
        if found is None:
            raise NotFoundError(f"There is no model {version}. `likewise model list` lists them.")
        if found.arrays is None:
            raise LikewiseError(f"Model {version} was learned with another encoder. Learn again.")
        return bytes(found.arrays)

    def adopt(self, arrays: bytes, summary: dict[str, Any], seen: State) -> int:
        """Store and activate a model that was learned from the collection as it was `seen`."""
        with self._database.write() as connection:
            if read_state(connection).identity != seen.identity:
                raise LikewiseError("The encoder was changed meanwhile. Learn again.")
            version = (connection.scalar(select(func.max(models.c.version))) or 0) + 1
            values = {
                "time": time.time(),
                "marks": seen.marks,
                "summary": summary,
                "arrays": arrays,
            }
            connection.execute(models.insert(), {"version": version, "outdated": False, **values})
            set_state(connection, model=version)
        return version

    def use(self, version: int | None) -> None:
        if version is not None:
            self.arrays(version)
        with self._database.write() as connection:
            set_state(connection, model=version)

    def withdraw(self) -> None:
        """Go back to no model, because the log no longer bears the active one out."""
        with self._database.write() as connection:
            active = models.c.version == read_state(connection).model
            connection.execute(models.update().where(active).values(outdated=True))
            set_state(connection, model=None)

    def is_rolled_back(self) -> bool:
        sound = select(func.max(models.c.version)).where(~models.c.outdated)
        with self._database.read() as connection:
            return (connection.scalar(sound) or 0) > (read_state(connection).model or 0)

    def note_learned(self, marks: int) -> None:
        with self._database.write() as connection:
            set_state(connection, learned=marks)
