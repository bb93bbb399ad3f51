"""Videos to frames. `Decoder` runs this in a process of its own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from likewise import limits
from likewise.arrays import Floats
from likewise.errors import UnreadableImageError, import_extra
from likewise.media.picture import LONGEST_SIDE, Details, Moment, Picture

#: A playlist under a video's name would make the decoder open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "none"}
POSTER_SECONDS = 1.0  # the very first frame is often black
EVERY_SECONDS, GLANCE_SECONDS = 3.0, 0.2
#: Mean gaps between small copies of two frames, out of 255: a new scene, and nothing new at all.
CUT, SAME = 25.0, 1.0
#: Past this many pixels, only key frames are decoded. Encoders put one at each change of scene.
DECODED_PIXELS = 6e9


def poster(path: Path, side: int) -> Picture:
    """The frame that stands for a video wherever one picture must."""
    with _opened(path) as video:
        _, frame = video.poster()
        width, height = video.size(frame)[:: -1 if frame.rotation % 180 else 1]
        details = Details(width, height, duration=video.duration)
        return Picture(video.upright(frame, side), details)


def shot(path: Path) -> list[str]:
    """The camera's clock, in each way that the file gives it."""
    with _opened(path) as video:
        return video.shot


def moments(path: Path, side: int, seconds: float) -> list[Moment]:
    """The poster, and then a frame at each change of scene and every few seconds.

    It gives what it has after so many `seconds` of work, and where the file turns bad.
    """
    deadline = time.monotonic() + seconds
    with _opened(path) as video:
        second, frame = video.poster()
        first, looks = Moment(second, video.upright(frame, side)), _glance(frame)
    with _opened(path) as video:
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


class _Video:
    def __init__(self, container: Any) -> None:
        self._container, self._stream = container, container.streams.best("video")
        if self._stream is None or self._stream.codec_context is None:
            raise UnreadableImageError("the file has no pictures that Likewise can decode")
        self._stream.codec_context.options = {"max_pixels": str(limits.PIXELS)}
        self.duration = max((container.duration or 0) / 1e6, 0)

    @property
    def shot(self) -> list[str]:
        keys, tags = ("com.apple.quicktime.creationdate", "creation_time"), self._container.metadata
        return [tags[key] for key in keys if key in tags]

    def frames(self, *, sparingly: bool = False) -> Iterator[tuple[float, Any]]:
        """With their seconds. A damaged packet is passed over, and a damaged container ends."""
        from av import FFmpegError

        codec, rate = self._stream.codec_context, float(self._stream.guessed_rate or 30)
        is_long = sparingly and self.duration * rate * codec.width * codec.height > DECODED_PIXELS
        codec.skip_frame = "NONKEY" if is_long else "DEFAULT"
        start, second = (self._container.start_time or 0) / 1e6, -1 / rate
        with suppress(FFmpegError):
            for packet in self._container.demux(self._stream):
                with suppress(FFmpegError):
                    for frame in packet.decode():
                        second = second + 1 / rate if frame.time is None else frame.time - start
                        yield max(second, 0), frame

    def poster(self) -> tuple[float, Any]:
        found = None
        for found in self.frames():
            if found[0] >= min(POSTER_SECONDS, self.duration / 2):
                break
        if found is None:
            raise UnreadableImageError("the video has no frame that can be decoded")
        return found

    def size(self, frame: Any) -> tuple[int, int]:
        """In square pixels, before it is turned."""
        return max(round(frame.width * (self._stream.sample_aspect_ratio or 1)), 1), frame.height

    def upright(self, frame: Any, side: int) -> Image.Image:
        size = self.size(frame)
        scale = min(side / min(size), LONGEST_SIDE / max(size), 1)
        width, height = (max(round(length * scale), 1) for length in size)
        pixels: Image.Image = frame.to_image(width=width, height=height, interpolation="AREA")
        return pixels.rotate(frame.rotation, expand=True)


@contextmanager
def _opened(path: Path) -> Iterator[_Video]:
    av = import_extra("av", "video")
    with path.open("rb") as file:
        try:
            container = av.open(file, container_options=_CONTAINERS, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise UnreadableImageError(
                "damaged, or not a kind of video that Likewise reads"
            ) from error
        with container:
            yield _Video(container)


def _glance(frame: Any) -> Floats:
    small = frame.to_ndarray(width=32, height=24, format="rgb24", interpolation="AREA")
    return np.asarray(small, np.float32)


def _gap(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).mean())
