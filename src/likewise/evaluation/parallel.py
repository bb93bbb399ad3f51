"""Runs the independent trials of a study side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from likewise.machine import cores
from likewise.progress import Progress, tracked

T, R = TypeVar("T"), TypeVar("R")
MOST_AT_ONCE = 4  # more threads would only wait for the interpreter


def each(work: Callable[[T], R], items: Sequence[T], stage: str, progress: Progress) -> list[R]:
    """The results, in the items' order. A trial's matrices are too small to share out."""
    pool = ThreadPoolExecutor(min(cores(), MOST_AT_ONCE))
    try:
        with threadpool_limits(1, "blas"):
            started = [pool.submit(work, item) for item in items]
            return [one.result() for one in tracked(started, stage, progress)]
    finally:
        pool.shutdown(cancel_futures=True)
