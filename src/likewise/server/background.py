"""Index, watch and learn while searches go on."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import watchfiles

from likewise.collection import Collection
from likewise.errors import LikewiseError
from likewise.machine import give_way
from likewise.media.formats import SUFFIXES, suffix
from likewise.media.sidecars import SIDECAR_SUFFIXES
from likewise.progress import Progress
from likewise.server.schemas import Activity
from likewise.wording import counted

RESCAN_SECONDS = 600  # a network disk reports no changes
LEARN_POLL_SECONDS = 5
#: Learning starts when the log has grown by this share and this many marks, or has gone quiet.
GROWTH, FEWEST_MARKS, QUIET_SECONDS = 0.1, 50, 60

logger = logging.getLogger(__name__)


class _Stopping(Exception):
    pass


class Job(threading.Thread):
    """Runs when it is asked to, and at intervals if it is due, in the time that requests leave."""

    def __init__(
        self, work: Callable[[Progress], str], interval: float, is_due: Callable[[], bool]
    ) -> None:
        super().__init__(daemon=True)
        self._work, self._interval, self._is_due = work, interval, is_due
        self.asked, self.stopping, self.activity = threading.Event(), threading.Event(), Activity()

    def run(self) -> None:
        give_way()
        while True:
            if asked := self.asked.wait(self._interval):
                self.asked.clear()
            try:
                if self.stopping.is_set():
                    return
                if asked or self._is_due():
                    self._report("Starting", 0, 0)
                    self.activity = Activity(message=self._work(self._report))
            except _Stopping:
                return
            except Exception as error:  # the next run may well succeed
                logger.warning("%s", error, exc_info=not isinstance(error, LikewiseError))
                self.activity = Activity(message=str(error))

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise _Stopping
        self.activity = Activity(stage=stage, done=done, total=total, message=self.activity.message)


class Background:
    def __init__(self, collection: Collection, folders: Sequence[str], *, learn: bool) -> None:
        self._collection, self._learns = collection, learn
        self.indexing = Job(self._index, RESCAN_SECONDS, lambda: True)
        self.learning = Job(self._learn, LEARN_POLL_SECONDS, self._learning_is_due)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._folders_changed, self._quiet = threading.Event(), (0, time.monotonic())
        # A server that cannot see a folder leaves it to one that can.
        self._folders = [f for f in collection.status().folders if Path(f).is_dir()]
        for folder in folders:
            self.add_folder(folder)

    def __enter__(self) -> Self:
        self.indexing.asked.set()
        for thread in (self.indexing, self.learning, self._watcher):
            if not self._collection.read_only:
                thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        for job in (self.indexing, self.learning):
            job.stopping.set()
            job.asked.set()
        self._folders_changed.set()
        for thread in (self.indexing, self.learning, self._watcher):
            if thread.is_alive():
                thread.join(10)

    def add_folder(self, folder: str) -> None:
        self._folders = list(dict.fromkeys([*self._folders, self._collection.add_folder(folder)]))
        self._folders_changed.set()
        self.indexing.asked.set()

    def _index(self, progress: Progress) -> str:
        known = self._collection.status().folders
        if not (folders := [folder for folder in self._folders if folder in known]):
            return ""
        skipped = self._collection.index(folders, progress=progress).skipped
        lines = [f"{path}: {reason}" for path, reason in skipped[:20]]
        return "\n".join([f"Skipped {counted(len(skipped), 'file')}:", *lines]) if skipped else ""

    def _watch(self) -> None:
        cache = self._collection.status().collection

        def matters(_: watchfiles.Change, name: str) -> bool:
            path = Path(name)
            could_be_photos = suffix(path.name) in SUFFIXES | SIDECAR_SUFFIXES or not path.is_file()
            return could_be_photos and not path.is_relative_to(cache)

        while not self.indexing.stopping.is_set():
            self._folders_changed.clear()
            with suppress(Exception):  # too many folders, or one has gone: the rescans remain
                for _ in watchfiles.watch(
                    *filter(Path.is_dir, map(Path, self._folders)),
                    watch_filter=matters,
                    stop_event=self._folders_changed,
                    ignore_permission_denied=True,
                ):
                    self.indexing.asked.set()
            if not self.indexing.stopping.is_set():
                self._folders_changed.wait(RESCAN_SECONDS)

    def _learn(self, progress: Progress) -> str:
        return str(self._collection.learn(progress=progress))

    def _learning_is_due(self) -> bool:
        if not self._learns or not (status := self._collection.status()).learn_due:
            return False
        if status.rolled_back:  # it would only undo that choice
            return False
        if status.new_marks != self._quiet[0]:
            self._quiet = status.new_marks, time.monotonic()
        has_grown = status.new_marks >= max(FEWEST_MARKS, GROWTH * status.marks)
        return has_grown or time.monotonic() - self._quiet[1] > QUIET_SECONDS
