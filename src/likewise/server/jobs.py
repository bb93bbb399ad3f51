"""A thread for one kind of background work, which reports its progress."""

import logging
import threading
from collections.abc import Callable

from likewise.common.machine import give_way
from likewise.common.progress import Progress
from likewise.errors import LikewiseError
from likewise.server.messages import plain
from likewise.server.schemas import Activity

logger = logging.getLogger(__name__)


class _Interrupted(Exception):
    pass


class Job(threading.Thread):
    """Runs at a low priority: when it is `asked` to, and at intervals if it is due."""

    def __init__(
        self,
        work: Callable[[Progress], str],
        interval: float | None = None,
        is_due: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(daemon=True)
        self._work, self._interval, self._is_due = work, interval, is_due
        self.asked, self.stopping, self.activity = threading.Event(), threading.Event(), Activity()
        self._is_outdated = False

    def run(self) -> None:
        give_way()
        while True:
            if asked := self.asked.wait(self._interval):
                self.asked.clear()
            self._is_outdated = False
            try:
                if self.stopping.is_set():
                    return
                if asked or self._is_due():
                    self._report("Starting", 0, 0)
                    self.activity = Activity(message=plain(self._work(self._report)))
            except _Interrupted:
                continue
            except Exception as error:  # the next run may well succeed
                logger.warning("%s", error, exc_info=not isinstance(error, LikewiseError))
                self.activity = Activity(message=plain(error))

    def restart(self) -> None:
        self._is_outdated = True
        self.asked.set()

    def stop(self) -> None:
        self.stopping.set()
        self.restart()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._is_outdated or self.stopping.is_set():
            self.asked.set()
            raise _Interrupted
        self.activity = Activity(stage=stage, done=done, total=total, message=self.activity.message)
