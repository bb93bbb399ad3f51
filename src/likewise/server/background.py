"""Index, watch and learn while searches go on."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import watchfiles

from likewise.collection import Collection
from likewise.common.messages import counted
from likewise.common.progress import Progress
from likewise.indexing.backfill import READING
from likewise.indexing.run import IndexReport
from likewise.media.formats import SUFFIXES, suffix
from likewise.media.sidecars import SIDECAR_SUFFIXES
from likewise.records.results import Hit
from likewise.server.jobs import Job
from likewise.server.schemas import Activity

RESCAN_SECONDS = 600  # a network disk reports no changes
LEARN_POLL_SECONDS = 5
#: Learning starts when the log has grown by this share and this many marks, or has gone quiet.
GROWTH, FEWEST_MARKS, QUIET_SECONDS = 0.1, 50, 60

logger = logging.getLogger(__name__)


class Background:
    def __init__(self, collection: Collection, folders: Sequence[str], *, learn: bool) -> None:
        self._collection, self._learns = collection, learn
        self.indexing = Job(self._index, RESCAN_SECONDS)
        self.learning = Job(self._learn, LEARN_POLL_SECONDS, self._learning_is_due)
        self.comparing, self.warming = Job(self._compare), Job(self._warm_up)
        #: Whether `warming` has loaded what a search needs.
        self.is_warm = False
        #: The files that the last run of indexing could not read, each with the reason.
        self.skipped: list[tuple[Path, str]] = []
        #: The duplicates of a read-only collection, which has nowhere to store them.
        self.unstored_duplicates: list[list[Hit]] | None = None
        self._to_remove: set[str] = set()
        #: The last report of learning, and the model that was active after it.
        self._learned: tuple[str, int | None] = "", None
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._folders_changed = threading.Event()
        self._new_marks, self._last_marked = 0, time.monotonic()
        self._folders: list[str] = []
        self._look_for_folders()
        for folder in folders:
            self.add_folder(folder)

    def __enter__(self) -> Self:
        self.indexing.asked.set()
        self.comparing.start()
        self.warming.start()
        for thread in (self.indexing, self.learning, self._watcher):
            if not self._collection.read_only:
                thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        jobs = self.indexing, self.learning, self.comparing, self.warming
        for job in jobs:
            job.stop()
        self._folders_changed.set()
        for thread in (*jobs, self._watcher):
            if thread.is_alive():
                thread.join(10)

    def add_folder(self, folder: str) -> None:
        self._folders = list(dict.fromkeys([*self._folders, self._collection.add_folder(folder)]))
        self._folders_changed.set()
        self.indexing.activity.message = ""
        self.indexing.asked.set()

    def remove_folder(self, folder: str) -> None:
        """The indexing job does it. A run that is under way may take hours, so it is restarted."""
        self._to_remove.add(folder)
        self.indexing.restart()

    def learning_under(self, model: int | None) -> Activity:
        """A report names the active model, so it goes once anyone has chosen another."""
        activity, (report, its_model) = self.learning.activity, self._learned
        is_stale = activity.message == report and model != its_model
        return activity.model_copy(update={"message": ""}) if is_stale else activity

    def _look_for_folders(self) -> None:
        """Take on the folders that have files here. The others may be on disks not mounted."""
        known = self._collection.status().folders
        if new := [one for one in known if one not in self._folders and _has_files(one)]:
            self._folders = [*self._folders, *new]
            self._folders_changed.set()

    def _index(self, progress: Progress) -> str:
        said = self.indexing.activity.message
        while self._to_remove:
            folder = self._to_remove.pop()
            hidden = counted(self._collection.remove_folder(folder), "image")
            said = f"Removed {folder}, which hides {hidden}."
        self._look_for_folders()
        known = self._collection.status().folders
        if not (folders := [folder for folder in self._folders if folder in known]):
            self.skipped = []
            return said

        def interruptible(stage: str, done: int, total: int) -> None:
            """Reading the writing may take hours, so new photos interrupt it. It resumes later."""
            if stage == READING and self.indexing.asked.is_set():
                self.indexing.restart()
            progress(stage, done, total)

        report = self._collection.index(folders, progress=interruptible)
        # A run that changed nothing leaves the message of the last one that did.
        same = IndexReport(unchanged=report.unchanged, skipped=self.skipped, failed=report.failed)
        if (is_news := report != same) and self._collection.status().has_compared:
            self.comparing.asked.set()
        self.skipped = report.skipped
        return str(report) if is_news or not said else said

    def _warm_up(self, progress: Progress) -> str:
        self._collection.warm_up()
        self.is_warm = True
        return ""

    def _compare(self, progress: Progress) -> str:
        found = self._collection.duplicates(progress=progress)
        self.unstored_duplicates = found if self._collection.read_only else None
        return f"Found {counted(len(found), 'group')} of copies."

    def _watch(self) -> None:
        cache = self._collection.status().collection

        def matters(_: watchfiles.Change, name: str) -> bool:
            path = Path(name)
            could_be_photos = suffix(path.name) in SUFFIXES | SIDECAR_SUFFIXES or not path.is_file()
            return could_be_photos and not path.is_relative_to(cache)

        while not self.indexing.stopping.is_set():
            self._folders_changed.clear()
            try:
                paths = list(filter(Path.is_dir, map(Path, self._folders)))
                for _ in paths and watchfiles.watch(
                    *paths,
                    watch_filter=matters,
                    stop_event=self._folders_changed,
                    ignore_permission_denied=True,
                ):
                    self.indexing.asked.set()
            except Exception as error:  # too many folders, or one has gone
                logger.warning(
                    "Cannot watch the folders (%s), so changes show within %d minutes.",
                    error,
                    RESCAN_SECONDS // 60,
                )
            if not self.indexing.stopping.is_set():
                self._folders_changed.wait(RESCAN_SECONDS)

    def _learn(self, progress: Progress) -> str:
        report = self._collection.learn(progress=progress)
        self._learned = str(report), report.model
        return str(report)

    def _learning_is_due(self) -> bool:
        if not self._learns or not (status := self._collection.status()).learn_due:
            return False
        if status.rolled_back:  # learning would undo the admin's choice of model
            return False
        if status.new_marks != self._new_marks:
            self._new_marks, self._last_marked = status.new_marks, time.monotonic()
        logs = (status.new_marks, status.marks), (status.new_visits, status.visits)
        has_grown = any(new >= max(FEWEST_MARKS, GROWTH * count) for new, count in logs)
        # Visits never stop, and a few of them change no model.
        is_owed = status.new_marks or not status.new_visits
        return has_grown or bool(is_owed and time.monotonic() - self._last_marked > QUIET_SECONDS)


def _has_files(folder: str) -> bool:
    """An empty mount point has none."""
    with suppress(OSError):
        return any(Path(folder).iterdir())
    return False
