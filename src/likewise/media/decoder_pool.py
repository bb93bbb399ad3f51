"""A pool of decoding processes, so that a crash or a hang costs only one file."""

import logging
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PIL import Image

from likewise.common import limits
from likewise.common.machine import cores
from likewise.errors import Unreadable, UnreadableImageError
from likewise.media import moments, video, video_excerpts
from likewise.media.decode import decode, tidy
from likewise.media.describing import Metadata, describe, rights
from likewise.media.describing.embedded import packet_of
from likewise.media.picture import Moment, Picture, Source, check_file
from likewise.media.portable import Portable, portable
from likewise.records.results import Description

T = TypeVar("T")
WATCHED_SECONDS = 0.25

logger = logging.getLogger(__name__)


class _Worker:
    """A plain subprocess, because multiprocessing would run the user's main script again."""

    def __init__(self) -> None:
        settings = {"OMP_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "likewise.media.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings,
        )
        self._deadline = math.inf
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """Kill the process at its deadline. A timer per file would cost as much as a small file."""
        while self.process.returncode is None:
            time.sleep(WATCHED_SECONDS)
            if time.monotonic() > self._deadline:
                self.process.kill()

    def ask(
        self, job: Callable[..., T], arguments: Sequence[object], seconds: float
    ) -> T | Unreadable:
        """Run the job in the process."""
        assert self.process.stdin
        assert self.process.stdout
        start = time.monotonic()
        self._deadline = start + seconds
        try:
            pickle.dump((job, *arguments), self.process.stdin)
            self.process.stdin.flush()
            answer: T | Unreadable = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if time.monotonic() - start >= seconds:
                return Unreadable(f"the decoder was stopped after {seconds:g} seconds")
            return Unreadable("the decoder crashed")
        finally:
            self._deadline = math.inf
        return answer

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class Decoder:
    """A pool of decoding processes, at most one for each core, started as they are needed."""

    def __init__(self, seconds: float = limits.DECODE_SECONDS) -> None:
        self._seconds = seconds
        self._idle: deque[_Worker] = deque()
        self._slots = threading.Semaphore(cores())

    def decode(self, source: Source, side: int) -> Picture:
        if isinstance(source, Image.Image):
            try:
                return tidy(source, side)
            except (OSError, ValueError) as error:
                raise UnreadableImageError(str(error)) from error
        return self._run(decode, source, side)

    def moments(self, path: Path, side: int) -> list[Moment]:
        """A video's frames. Sampling stops at half the timeout, so a slow video still has some."""
        return self._run(moments.moments, path, side, self._seconds / 2)

    def frame(self, path: Path, side: int, second: float) -> Picture:
        return self._run(video.still, path, side, second)

    def stretch(self, path: Path, start: float) -> bytes:
        """A part of a video that any browser plays."""
        return self._run(video_excerpts.convert, path, start)

    def seconds(self, path: Path) -> float:
        """How long a video is."""
        return self._run(video.length, path)

    def describe(self, path: Path, sidecars: Sequence[Path]) -> Description:
        return self.metadata(path, sidecars).description

    def metadata(self, path: Path, sidecars: Sequence[Path]) -> Metadata:
        found = self._run(describe, path, sidecars)
        for sidecar in found.unread:
            logger.warning("Passed over %s, which is damaged or too large.", sidecar)
        return found

    def rights(self, path: Path, sidecars: Sequence[Path]) -> dict[str, str]:
        """Its "credit" and its "copyright", as far as it has them."""
        return self._run(rights, path, sidecars)

    def packet(self, path: Path) -> bytes:
        """The XMP within a file."""
        return self._run(packet_of, path)

    def portable(self, path: Path) -> Portable:
        """The picture as a file that a training script reads."""
        return self._run(portable, path)

    def _run(self, job: Callable[..., T], source: Path | bytes, *arguments: object) -> T:
        if isinstance(source, Path):
            check_file(source)
            source = source.absolute()
        with self._slots:
            worker = self._take()
            try:
                answer = worker.ask(job, (source, *arguments), self._seconds)
            except BaseException:
                worker.stop()
                raise
            self._idle.append(worker)
        if isinstance(answer, Unreadable):
            raise UnreadableImageError(answer.reason)
        return answer

    def _take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).process.poll() is not None:
                worker.stop()
            return worker
        return _Worker()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()
