"""A collection in a PostgreSQL database, which many servers can share."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Table,
    create_engine,
    exc,
    func,
    make_url,
    select,
)

from likewise.common.machine import cache_folder
from likewise.errors import LikewiseError, StorageError, import_extra
from likewise.store.databases.base import WAITING, Database

COPIED_FROM = 100  # rows; below this, an INSERT is as quick
CONNECT_SECONDS = 10

logger = logging.getLogger(__name__)


class PostgreSQL(Database):
    def __init__(self, address: str) -> None:
        super().__init__()
        import_extra("psycopg", "postgres")
        try:
            url = make_url(address).set(drivername="postgresql+psycopg")
            if "@" in (url.host or "") + (url.database or ""):
                raise ValueError
        except (ValueError, exc.ArgumentError):
            raise LikewiseError(  # without its cause, which would quote the password
                "Write the URL as postgresql://user:password@host:port/database, "
                "with any @ or / in the password as %40 or %2F."
            ) from None
        secrets = [key for key in url.query if "password" in key.lower()]
        bare = url.difference_update_query(secrets).set(drivername="postgresql")
        self.name = bare.render_as_string(hide_password=True)
        self.cache = (
            cache_folder() / "collections" / hashlib.sha256(self.name.encode()).hexdigest()[:16]
        )
        # A pooled connection is tested before use, so a restarted database costs no request.
        timeout = {} if "connect_timeout" in url.query else {"connect_timeout": CONNECT_SECONDS}
        # A prepared statement would be lost, or be another's, behind a pooler of transactions.
        settings = {"prepare_threshold": None, **timeout}
        self.engine = create_engine(url, pool_pre_ping=True, max_overflow=15, connect_args=settings)

    def begin(self, connection: Connection, *, writing: bool) -> None:
        if writing:  # one writer at a time, as in SQLite; and acknowledged only once on the disk
            durable = func.set_config("synchronous_commit", "on", True)
            connection.execute(select(func.pg_advisory_xact_lock(*_key("write")), durable))
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def exclusively(self, job: str) -> Iterator[None]:
        """The lock belongs to an idle transaction, which a pooler keeps on one connection.

        It goes when its holder dies. With no snapshot, it does not hold back a vacuum.
        """
        with self.explaining():
            connection = self.engine.connect().execution_options(isolation_level="READ COMMITTED")
        try:
            with self.explaining():
                for timeout in ("idle_in_transaction_session_timeout", "statement_timeout"):
                    connection.execute(select(func.set_config(timeout, "0", True)))
                if not connection.scalar(select(func.pg_try_advisory_xact_lock(*_key(job)))):
                    logger.warning(WAITING, job)
                    connection.execute(select(func.pg_advisory_xact_lock(*_key(job))))
                connection.exec_driver_sql("SHOW server_version")  # drops the last query's snapshot
            yield
        finally:
            with suppress(exc.DBAPIError):
                connection.rollback()
            connection.close()

    def insert(
        self, connection: Connection, table: Table, rows: Sequence[Mapping[str, object]]
    ) -> None:
        if len(rows) < COPIED_FROM:
            return super().insert(connection, table, rows)
        names = list(rows[0])
        as_json = {name for name in names if isinstance(table.c[name].type, JSON)}
        columns = ", ".join(f'"{name}"' for name in names)
        with self.copying(connection, f'COPY "{table.name}" ({columns}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row([json.dumps(row[n]) if n in as_json else row[n] for n in names])
        return None

    @contextmanager
    def copying(self, connection: Connection, statement: str) -> Iterator[Any]:
        import psycopg

        try:
            with connection.connection.cursor() as cursor, cursor.copy(statement) as copy:  # type: ignore[attr-defined]
                yield copy
        except psycopg.Error as error:
            raise self.failure(error) from error

    def failure(self, cause: BaseException | None) -> StorageError:
        if re.search('extension "vector"', str(cause)):
            return StorageError(
                f"{self.name} needs pgvector 0.8 or later. Install it, and have a superuser run "
                "CREATE EXTENSION vector in that database."
            )
        return super().failure(cause)


def _key(job: str) -> tuple[ColumnElement[int], ColumnElement[int]]:
    return func.hashtext("likewise"), func.hashtext(func.concat(func.current_schema(), f" {job}"))
