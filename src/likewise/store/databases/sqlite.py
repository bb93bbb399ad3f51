"""A collection in a folder."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePath
from urllib.parse import quote

from filelock import FileLock, Timeout
from sqlalchemy import Connection, QueuePool, create_engine

from likewise.common.machine import cache_folder, replacing
from likewise.errors import LikewiseError, NotFoundError, StorageError
from likewise.store.databases.base import NO_COLLECTION, WAITING, Database

FILE = "likewise.db"
WAIT_SECONDS = 120

logger = logging.getLogger(__name__)


class SQLite(Database):
    def __init__(self, folder: Path, *, create: bool) -> None:
        super().__init__()
        self.name, self.cache, self._file = str(folder), folder / "cache", folder / FILE
        try:
            if not self._file.exists():
                if not create:
                    raise NotFoundError(NO_COLLECTION.format(folder))
                self._create(folder)
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"Cannot make a collection at {folder}: {error}.") from error
        self.read_only = not (os.access(folder, os.W_OK) and os.access(self._file, os.W_OK))
        self.engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1
        )

    def _create(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with self.exclusively("create"):
            if self._file.exists():
                return
            with replacing(self._file) as scratch, closing(sqlite3.connect(scratch)) as connection:
                connection.execute("PRAGMA page_size = 16384")  # several vectors to a page
                connection.execute("PRAGMA journal_mode = WAL")

    def _connect(self) -> sqlite3.Connection:
        mode = "mode=rw"
        if self.read_only:
            # Reading in WAL mode needs the side files. If nobody has made them, nobody is writing.
            mode = "mode=ro" if Path(f"{self._file}-wal").exists() else "immutable=1"
        try:
            return self._open(mode)
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
                raise
        # A full disk has no room for the file through which processes share the database. One
        # process alone can do without, and so still take the log to safety.
        return self._open(f"{mode}&vfs=unix-excl")

    def _open(self, settings: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"file://{_uri_path(self._file)}?{settings}",
            uri=True,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.execute("PRAGMA synchronous = FULL")  # a mark survives a power cut
            connection.execute("PRAGMA secure_delete = ON")  # what is forgotten is overwritten
            connection.execute("PRAGMA journal_size_limit = 67108864")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A read-only collection is left as it is, and read through a copy in the user's cache."""
        read_only = self.read_only
        try:
            if read_only:
                self._file, self.read_only = self._copy_in_cache(), False
                self.engine.dispose()
            with self.write() as connection:
                yield connection
        finally:
            self.read_only = read_only
            self.engine.dispose()

    def _copy_in_cache(self) -> Path:
        files = [self._file, *self._file.parent.glob(f"{FILE}-wal")]
        stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        folder = cache_folder() / "upgraded" / sha256(os.fsencode(self._file)).hexdigest()[:16]
        copy = folder / f"{sha256(repr(stamps).encode()).hexdigest()[:16]}.db"
        if not copy.exists():
            for stale in folder.glob("*.db*"):
                stale.unlink(missing_ok=True)
            with (
                replacing(copy) as scratch,
                closing(self._connect()) as source,
                closing(sqlite3.connect(scratch)) as target,
            ):
                source.backup(target)
        return copy

    def begin(self, connection: Connection, *, writing: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    @contextmanager
    def exclusively(self, job: str) -> Iterator[None]:
        if self.read_only:
            raise LikewiseError(f"{self.name} is read-only. Copy it, or get leave to write to it.")
        with suppress(OSError):
            self.cache.mkdir(exist_ok=True)
            (self.cache / "CACHEDIR.TAG").write_text(
                "Signature: 8a477f597d28d172789f06886806bc55\n"
            )
        lock = FileLock(
            self.cache.with_name(f".{job}.lock")
        )  # the cache may be deleted at any time
        try:
            lock.acquire(timeout=1)
        except Timeout:
            logger.warning(WAITING, job)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def problems(self) -> list[str]:
        with self.read() as connection:
            found = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
            return [problem for problem in found if problem != "ok"]


def _uri_path(file: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a network share goes into the path."""
    path = quote(os.fsencode(file.as_posix()))
    return path if path.startswith("/") else f"/{path}"
