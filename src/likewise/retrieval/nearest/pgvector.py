"""Nearest rows from pgvector: HNSW on half-precision keys, in a table that is only a cache."""

import logging
import struct
from collections.abc import Callable

import numpy as np
from sqlalchemy import Connection, text

from likewise.common.arrays import Bools, Floats, Ints, unit
from likewise.retrieval.nearest.base import Scan, keys
from likewise.store.databases.postgres import PostgreSQL

MOST_NUMBERS = 4000  # pgvector's limit for an index on halfvec
MOST_EF_SEARCH = 1000
#: A walk of the graph that would visit more rows than this is slower than reading them in turn.
MOST_WALKED = 20_000
#: A row that a walk finds costs about as much as so many that are read.
WALKING_COST = 3
CENTRE_ROW = -1

logger = logging.getLogger(__name__)


class PgvectorIndex:
    def __init__(self, database: PostgreSQL, name: str, centre: Callable[[], Floats]) -> None:
        """`name` changes when the vectors do. The table of any other name is dropped."""
        self._database, self._table = database, f"nearest_{int(name, 16):032x}"
        with database.write() as connection:
            connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
            listed = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
            tables = connection.scalars(
                text(f"{listed} AND tablename ~ '^nearest_[0-9a-f]{{32}}$'")
            ).all()
            for stale in set(tables) - {self._table}:
                connection.execute(text(f"DROP TABLE {stale}"))
            if self._table not in tables:
                self._centre = centre()
                columns = f"row integer PRIMARY KEY, key halfvec({len(self._centre)}) NOT NULL"
                connection.execute(text(f"CREATE TABLE {self._table} ({columns})"))
                # Kept in the row, since a key stored apart costs a further read at each comparison.
                if len(self._centre) < 2000:
                    connection.execute(
                        text(f"ALTER TABLE {self._table} ALTER key SET STORAGE PLAIN")
                    )
                self._copy(connection, CENTRE_ROW, self._centre[None])
            stored = text(f"SELECT key::real[] FROM {self._table} WHERE row = {CENTRE_ROW}")
            self._centre = np.array(connection.scalar(stored), np.float32)

    def count(self) -> int:
        with self._database.read() as connection:
            return self._count(connection)

    def catch_up(self, rows: int, scan: Scan) -> None:
        if self.count() >= rows:
            return
        # This has a lock of its own, so that marks are stored while the graph is built.
        with (
            self._database.exclusively("nearest"),
            self._database.explaining(),
            self._database.engine.begin() as connection,
        ):
            count = first = self._count(connection)
            for batch in scan(first, rows):
                self._copy(connection, count, keys(batch, self._centre))
                count += len(batch)
            if first == 0:  # building after the load is many times quicker than inserting
                logger.info("Building the index of this large collection, once.")
                connection.execute(text("SET LOCAL maintenance_work_mem = '1GB'"))
                # Workers would want that as shared memory, of which a container has 64 MB.
                connection.execute(text("SET LOCAL max_parallel_maintenance_workers = 0"))
                connection.execute(
                    text(f"CREATE INDEX ON {self._table} USING hnsw (key halfvec_ip_ops)")
                )
                connection.execute(text(f"ANALYZE {self._table}"))

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        if (count := int(np.count_nonzero(allowed))) <= k:
            return np.flatnonzero(allowed)
        found = []
        with self._database.read() as connection:
            for probe in unit(probes):
                literal = str(probe.round(5).tolist())
                depth = int((3 if thorough else 1.2) * k * len(allowed) / count)
                # The rows that a search has seen already are left out, and they are the nearest.
                depth += min(len(allowed) - count, 3 * k)
                rows: Ints = np.zeros(0, int)
                while len(rows) < k and depth <= min(MOST_WALKED, count / WALKING_COST):
                    rows, depth = self._walk(connection, literal, k, allowed, depth), 3 * depth
                found.append(
                    rows if len(rows) == k else self._read(connection, literal, k, allowed)
                )
        return np.unique(np.concatenate(found))

    def _walk(self, connection: Connection, probe: str, k: int, allowed: Bools, depth: int) -> Ints:
        """Up to `k` allowed rows among the nearest `depth`. Past ef_search, the scan iterates."""
        connection.exec_driver_sql(
            f"SET LOCAL hnsw.ef_search = {min(max(depth, 100), MOST_EF_SEARCH)}; "
            "SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL enable_seqscan = off; "
            f"SET LOCAL hnsw.max_scan_tuples = {5 * MOST_WALKED}; "
            "SET LOCAL hnsw.scan_mem_multiplier = 16"
        )
        query = (
            f"SELECT row FROM {self._table} ORDER BY key <#> CAST(:probe AS halfvec) LIMIT :depth"
        )
        rows = np.fromiter(
            connection.scalars(text(query), {"probe": probe, "depth": depth}), np.int64
        )
        rows = rows[(rows >= 0) & (rows < len(allowed))]
        return rows[allowed[rows]][:k]

    def _read(self, connection: Connection, probe: str, k: int, allowed: Bools) -> Ints:
        """The exact answer. Adding 0 to the distance keeps the planner off the graph."""
        connection.exec_driver_sql("SET LOCAL enable_seqscan = on")
        query = (
            f"SELECT row FROM {self._table} WHERE row IN (SELECT unnest(CAST(:rows AS integer[]))) "
            "ORDER BY (key <#> CAST(:probe AS halfvec)) + 0 LIMIT :k"
        )
        rows = "{" + ",".join(map(str, np.flatnonzero(allowed).tolist())) + "}"
        return np.fromiter(
            connection.scalars(text(query), {"probe": probe, "k": k, "rows": rows}), np.int64
        )

    def _count(self, connection: Connection) -> int:
        return int(connection.scalar(text(f"SELECT max(row) + 1 FROM {self._table}")))

    def _copy(self, connection: Connection, first: int, new: Floats) -> None:
        header = struct.pack(">HH", new.shape[1], 0)  # halfvec's binary form: length, 0, numbers
        with self._database.copying(
            connection, f"COPY {self._table} FROM STDIN (FORMAT BINARY)"
        ) as copy:
            copy.set_types(["integer", "bytea"])
            for row, key in enumerate(new.astype(">f2"), first):
                copy.write_row((row, header + key.tobytes()))
