"""Runs the independent trials of a study side by side."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from likewise.machine import cores, workers
from likewise.progress import Progress, tracked

T = TypeVar("T")
R = TypeVar("R")
MOST_AT_ONCE = 4  # more threads would only wait for the interpreter


def each(work: Callable[[T], R], items: Sequence[T], stage: str, progress: Progress) -> list[R]:
    """The results, in the items' order. Each trial uses one thread, as its matrices are small."""
    libraries = ThreadpoolController().select(user_api="openmp")

    def alone(item: T) -> R:
        with libraries.limit(limits=1):  # OpenMP's limit must be set in each thread
            return work(item)

    with workers(min(cores(), MOST_AT_ONCE)) as pool:
        started = [pool.submit(alone, item) for item in items]
        return [one.result() for one in tracked(started, stage, progress)]
