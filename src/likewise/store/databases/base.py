"""Connections and transactions. Writers take turns, and readers see one moment."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, Engine, Table, bindparam, exc

from likewise.errors import LikewiseError, StorageError

T = TypeVar("T")
BATCH = 10_000  # below both databases' limits on a statement's parameters
WAITING = "Waiting for another `%s` on this collection to end."
NO_COLLECTION = "There is no collection at {}. Make one with `likewise index FOLDER`."


class Database:
    """What SQLite and PostgreSQL have in common."""

    #: Where the collection is, fit to print.
    name: str
    #: The folder for what can be made again: thumbnails and index files.
    cache: Path
    engine: Engine
    read_only = False

    def __init__(self) -> None:
        self._writer = threading.Lock()  # queues this process's threads fairly
        self._closed = False

    def begin(self, connection: Connection, *, writing: bool) -> None:
        raise NotImplementedError

    def exclusively(self, job: str) -> AbstractContextManager[object]:
        """Wait until no other thread or process is doing `job` on this collection."""
        raise NotImplementedError

    def problems(self) -> list[str]:
        """Damage that the database itself can see."""
        return []

    def drop_cached(self, kind: str, *, but_of: str | None = None) -> None:
        """Delete the cache's arrays of one kind, other than those of one identity."""
        for file in self.cache.glob(f"{kind}-*.npz"):
            if not (but_of and file.stem.endswith(but_of)):
                with suppress(OSError):
                    file.unlink()

    def insert(
        self, connection: Connection, table: Table, rows: Sequence[Mapping[str, object]]
    ) -> None:
        for batch in batches(rows):
            connection.execute(table.insert(), batch)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.explaining(), self.engine.connect() as connection:
            self.begin(connection, writing=False)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing, and on the disk when the block ends."""
        if self.read_only:
            raise StorageError(f"{self.name} is read-only. Copy it, or get leave to write to it.")
        with self._writer, self.explaining(), self.engine.begin() as connection:
            self.begin(connection, writing=True)
            yield connection

    def migrating(self) -> AbstractContextManager[Connection]:
        """A transaction in which to change the format."""
        return self.write()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        if self._closed:
            raise LikewiseError(f"The collection {self.name} is closed. Open it again.")
        try:
            yield
        except exc.DBAPIError as error:
            raise self.failure(error.orig) from error

    def failure(self, cause: BaseException | None) -> StorageError:
        reason = str(cause).strip().partition("\n")[0]
        return StorageError(f"Cannot use {self.name}: {reason}. Put that right, and try again.")

    def close(self) -> None:
        self._closed = True
        self.engine.dispose()


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def among(
    connection: Connection, query: Any, column: ColumnElement[Any], keys: Iterable[object]
) -> list[Any]:
    """The rows of a query whose column is one of any number of keys."""
    return [
        row
        for batch in batches(list(dict.fromkeys(keys)))
        for row in connection.execute(_keyed(query, column), {"keys": batch}).all()
    ]


@lru_cache(256)
def _keyed(query: Any, column: ColumnElement[Any]) -> Any:
    """Building a statement takes longer than running it."""
    return query.where(column.in_(bindparam("keys", expanding=True)))


def delete(connection: Connection, column: Column[Any], keys: Iterable[object]) -> None:
    for batch in batches(list(keys)):
        connection.execute(column.table.delete().where(column.in_(batch)))
