"""What Likewise asks of the computer it runs on."""

import os
import platform
import shutil
import sys
import threading
import uuid
import zlib
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import platformdirs

T = TypeVar("T")

_SCRATCH = f".likewise-{zlib.crc32(platform.node().encode()):08x}-"
_UNFINISHED = "likewise-unfinished-"


def cores() -> int:
    """How many processors this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_way() -> None:
    """From now on, this thread and whatever it starts get a small share of a busy core.

    Only Linux has a priority for each thread. Elsewhere this would slow the whole process.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 12)


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, so it is done again only when more modules are loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _OneBlasThread(ContextDecorator):
    """For work that gives each core a thread of its own, and for many small matrix products.

    BLAS's threads spin while they wait, so beside one busy core they make such work far slower.
    The limit is the whole process's, so it is lifted when the last such work ends.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limits = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                pools = _thread_pools(len(sys.modules))
                self._limits.enter_context(pools.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limits.close()


one_blas_thread = _OneBlasThread()


@contextmanager
def workers(count: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """A thread for each core. Work that has not begun when the block ends is dropped."""
    with one_blas_thread:
        pool = ThreadPoolExecutor(count or cores())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def cache_folder() -> Path:
    """Where converted encoders are kept, for all of this user's collections."""
    return Path(os.environ.get("LIKEWISE_CACHE") or platformdirs.user_cache_dir("likewise"))


def as_bytes(text: str) -> bytes:
    """Text as the file system spells it, or as UTF-8 if it has no spelling for that."""
    try:
        return os.fsencode(text)
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace")


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that no reader sees half a file.

    From the start, it is no more open to others than the file that it replaces, or else is `like`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent)
    scratch = path.with_name(f"{_SCRATCH}{os.getpid()}-{uuid.uuid4().hex[:8]}.part")
    try:
        if model := next((one for one in (path, like) if one and one.is_file()), None):
            scratch.touch(0o600)
            with suppress(OSError, AttributeError):  # not every disk or system has owners and modes
                status = model.stat()
                scratch.chmod(status.st_mode & 0o666 | 0o200)
                os.chown(scratch, -1, status.st_gid)
                os.chown(scratch, status.st_uid, -1)
        yield scratch
        if model == path:
            with suppress(OSError):
                shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder for large work. If a killed process leaves one, the next deletes it.

    It is not hidden, since it may hold copies of photos. A lock beside it says that it is in use.
    """
    from filelock import FileLock

    def remove(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        Path(f"{folder}.lock").unlink(missing_ok=True)

    parent.mkdir(parents=True, exist_ok=True)
    for left in parent.glob(f"{_UNFINISHED}{'[0-9a-f]' * 8}"):
        with suppress(OSError, NotImplementedError):
            with FileLock(f"{left}.lock", timeout=0):
                pass
            remove(left)
    folder = parent / f"{_UNFINISHED}{uuid.uuid4().hex[:8]}"
    with ExitStack() as stack:
        stack.callback(remove, folder)
        with suppress(NotImplementedError):  # some network disks have no locks
            stack.enter_context(FileLock(f"{folder}.lock"))
        folder.mkdir(0o700)
        yield folder


@lru_cache(4096)
def _sweep(folder: Path) -> None:
    """Delete the scratch files of this machine's killed processes, once in each process."""
    for scratch in folder.glob(f"{_SCRATCH}*.part*"):
        with suppress(OSError, ValueError, OverflowError):
            if not _is_alive(int(scratch.name.split("-")[2])):
                scratch.unlink()


def _is_alive(process: int) -> bool:
    try:
        if os.name == "posix":  # on Windows, signal 0 is no harmless question
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


class Once(Generic[T]):
    """A value that is made when it is first needed, by one thread while the others wait."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._lock = make, threading.Lock()
        #: The value, once there is one.
        self.made: list[T] = []

    def __call__(self) -> T:
        return self.made_by(self._make)

    def made_by(self, make: Callable[[], T]) -> T:
        if not self.made:
            with self._lock:
                self.made = self.made or [make()]
        return self.made[0]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Another process makes its own."""
        return Once, (self._make,)


class LruCache:
    """The last few things that were made. One thread makes each, while others that need it wait."""

    def __init__(self, room: int) -> None:
        self._room, self._lock = room, threading.Lock()
        self._made: dict[Hashable, Once[object]] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make` is not kept, since it may hold on to far more than it makes."""
        with self._lock:
            once = self._made[key] = self._made.pop(key, Once(object))
            while len(self._made) > self._room:
                del self._made[next(iter(self._made))]
        return cast(T, once.made_by(make))
