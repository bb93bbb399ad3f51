"""Choose the frames by which a video is found. `Decoder` runs this in a process of its own."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from likewise.common import limits
from likewise.common.arrays import Floats
from likewise.media.picture import Moment
from likewise.media.video import opened

if TYPE_CHECKING:
    from av import VideoFrame

EVERY_SECONDS, SAMPLE_SECONDS = 3.0, 0.2
#: Mean pixel differences between frames, out of 255: above CUT is a new scene, below SAME a repeat.
CUT, SAME = 25.0, 1.0


def moments(path: Path, side: int, seconds: float) -> list[Moment]:
    """The poster, and then a frame at each change of scene and every few seconds.

    It returns the frames found so far after `seconds` of work, or on reaching damage in the file.
    """
    deadline = time.monotonic() + seconds
    with opened(path) as video:
        second, frame = video.poster()
        first, looks = Moment(second, video.upright(frame, side)), _thumbnail(frame)
    with opened(path) as video:
        found, gap = list[Moment](), video.duration / (limits.MOMENTS - 1)
        kept = before = looks
        sampled = last = -np.inf
        for second, frame in video.frames(sparingly=True):
            if time.monotonic() > deadline:
                break
            if second - sampled < SAMPLE_SECONDS:
                continue
            looks, sampled = _thumbnail(frame), second
            is_due = _mean_difference(looks, before) > CUT or second - last >= EVERY_SECONDS
            if is_due and second - last >= gap and _mean_difference(looks, kept) > SAME:
                found.append(Moment(second, video.upright(frame, side)))
                kept, last = looks, second
            if len(found) == limits.MOMENTS:  # the video is longer than its header says
                found, gap = found[::2], 2 * second / limits.MOMENTS
            before = looks
    return [first, *found]


def _thumbnail(frame: "VideoFrame") -> Floats:
    small = frame.to_ndarray(width=32, height=24, format="rgb24", interpolation="AREA")
    return np.asarray(small, np.float32)


def _mean_difference(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).mean())
