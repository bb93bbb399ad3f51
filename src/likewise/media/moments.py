"""Choose the frames by which a video is found. `Decoder` runs this in a process of its own."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from likewise import limits
from likewise.arrays import Floats
from likewise.media.picture import Moment
from likewise.media.video import opened

EVERY_SECONDS, GLANCE_SECONDS = 3.0, 0.2
#: Mean gaps between small copies of two frames, out of 255: a new scene, and nothing new at all.
CUT, SAME = 25.0, 1.0


def moments(path: Path, side: int, seconds: float) -> list[Moment]:
    """The poster, and then a frame at each change of scene and every few seconds.

    It gives what it has after so many `seconds` of work, and where the file turns bad.
    """
    deadline = time.monotonic() + seconds
    with opened(path) as video:
        second, frame = video.poster()
        first, looks = Moment(second, video.upright(frame, side)), _glance(frame)
    with opened(path) as video:
        found, gap = list[Moment](), video.duration / (limits.MOMENTS - 1)
        kept = before = looks
        glanced = last = -np.inf
        for second, frame in video.frames(sparingly=True):
            if time.monotonic() > deadline:
                break
            if second - glanced < GLANCE_SECONDS:
                continue
            looks, glanced = _glance(frame), second
            is_due = _gap(looks, before) > CUT or second - last >= EVERY_SECONDS
            if is_due and second - last >= gap and _gap(looks, kept) > SAME:
                found.append(Moment(second, video.upright(frame, side)))
                kept, last = looks, second
            if len(found) == limits.MOMENTS:  # it is longer than it says
                found, gap = found[::2], 2 * second / limits.MOMENTS
            before = looks
    return [first, *found]


def _glance(frame: Any) -> Floats:
    small = frame.to_ndarray(width=32, height=24, format="rgb24", interpolation="AREA")
    return np.asarray(small, np.float32)


def _gap(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).mean())
