"""Wrap an index that may lag behind the collection, and scan the rows that it lacks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, top
from likewise.common.machine import give_way
from likewise.common.progress import Progress, silent
from likewise.retrieval.nearest.base import Index, Scan

#: Once searches have spent so many seconds on reading the rows that it lacks, it is built behind
#: them. A program that makes one search and ends is not held up by a build.
PATIENCE = 3.0

logger = logging.getLogger(__name__)


class LaggingIndex:
    def __init__(
        self, index: Index, scan: Scan, exactly: Callable[[Any, Floats], Floats], at_once: int
    ) -> None:
        """`exactly` scores a batch of `scan` for some probes, a column for each.

        A search itself adds the missing rows if they are no more than `at_once`.
        """
        self._index, self._scan, self._exactly, self._at_once = index, scan, exactly, at_once
        self._count, self._waited, self._closed = 0, 0.0, False
        self._building = threading.RLock()
        self._background = ThreadPoolExecutor(1, "likewise-index", give_way)

    def build(self, rows: int, progress: Progress = silent) -> None:
        """Take in the first `rows` rows, however long that takes."""

        def scan(start: int, stop: int) -> Iterator[Any]:
            done = 0
            for batch in self._scan(start, stop):
                if self._closed:
                    raise CancelledError
                yield batch
                if stop - start > self._at_once:
                    progress("Preparing searches", done := done + len(batch), stop - start)

        with self._building:
            self._index.catch_up(rows, scan)
            self._count = max(self._count, rows)

    def catch_up(self, rows: int) -> None:
        if self._count >= rows:
            return
        self._count = self._index.count()
        if rows - self._count > self._at_once:
            if self._waited > PATIENCE:
                self._waited = 0
                self._background.submit(self.build, rows)
        elif self._building.acquire(blocking=False):
            try:
                self.build(rows)
            finally:
                self._building.release()

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        """As `Index.nearest`, with up to `k` more for each probe from the rows that it lacks."""
        count = self._count
        found = (
            self._index.nearest(probes, k, allowed[:count], thorough=thorough)
            if count
            else np.zeros(0, int)
        )
        if not len(lacking := np.flatnonzero(allowed[count:])):
            return found
        if not self._waited and len(lacking) > self._at_once:
            logger.info("Searches are slower until the search index has caught up.")
        start = time.monotonic()
        batches = self._scan(count, len(allowed))
        scores = np.vstack([self._exactly(batch, probes) for batch in batches])[lacking]
        self._waited += time.monotonic() - start
        return np.union1d(found, count + lacking[np.unique([top(one, k) for one in scores.T])])

    def close(self) -> None:
        """A build stops after its present step."""
        self._closed = True
        self._background.shutdown(cancel_futures=True)
