"""Convert an excerpt of a video, on demand, to an MP4 file that every browser plays."""

import io
import time
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from likewise.common import limits
from likewise.errors import UnreadableImageError
from likewise.media.video import Video, opened

if TYPE_CHECKING:
    from av import AudioFrame, AudioResampler, VideoFrame
    from av.container import OutputContainer

SIDE, MOST_FRAMES, SOUND_RATE = 540, 30, 48_000
_TICK = Fraction(1, 1000)
#: PyAV codes RGB with BT.601's matrix, in the limited range. Unless told, browsers would guess.
_COLOURS = {
    "colorspace": "smpte170m",
    "color_range": "tv",
    "color_primaries": "bt709",
    "color_trc": "bt709",
}
#: A pause in the sound that is longer than this is filled with silence, to keep it in step.
GAP_SECONDS = 0.1


def convert(path: Path, start: float) -> bytes:
    """Up to `STRETCH_SECONDS` from `start`, or less if the video ends or conversion times out."""
    import av

    deadline, made = time.monotonic() + limits.CONVERTING_SECONDS, io.BytesIO()
    with opened(path) as video, av.open(made, "w", "mp4") as container:
        video.stream.codec_context.thread_type = "AUTO"
        sound = video.container.streams.best("audio")
        sounds = [sound] if isinstance(sound, av.AudioStream) and sound.codec_context else []
        writer = _Writer(container, video, has_sound=bool(sounds))
        video.seek(start)
        for second, frame in video.frames_and_sound(sounds):
            second -= start
            is_late = time.monotonic() > deadline and writer.has_begun
            if isinstance(frame, av.VideoFrame) and (second >= limits.STRETCH_SECONDS or is_late):
                break
            if not -0.5 / video.rate <= second < limits.STRETCH_SECONDS:
                continue
            if isinstance(frame, av.VideoFrame):
                writer.show(frame, max(second, 0))
            else:
                writer.play(frame, max(second, 0))
        writer.finish()
    return made.getvalue()


class _Writer:
    def __init__(self, container: "OutputContainer", video: Video, *, has_sound: bool) -> None:
        self._container, self._video, self._last = container, video, -1.0
        options = {"preset": "ultrafast"} | _COLOURS
        self._pictures = container.add_stream("libx264", MOST_FRAMES, options)
        self._pictures.codec_context.time_base = _TICK
        self._sound = container.add_stream("aac", SOUND_RATE) if has_sound else None
        self._resamplers: dict[tuple[str, str, int], AudioResampler] = {}
        # Sound waits for the first picture, whose size the file's header needs.
        self._waiting: list[AudioFrame | None] = []
        self._samples = 0

    @property
    def has_begun(self) -> bool:
        return self._last >= 0

    def show(self, frame: "VideoFrame", second: float) -> None:
        from av import VideoFrame

        if second - self._last < 0.9 / MOST_FRAMES:
            return
        pixels = self._video.upright(frame, SIDE)
        if not self.has_begun:  # H.264 takes even sides only
            codec = self._pictures.codec_context
            codec.width, codec.height = (n + n % 2 for n in pixels.size)
        shown = VideoFrame.from_image(pixels)  # type: ignore[no-untyped-call]
        shown.pts, shown.time_base, self._last = round(second / _TICK), _TICK, second
        self._container.mux(self._pictures.encode(shown))

    def play(self, frame: "AudioFrame", second: float) -> None:
        from av import AudioFrame, AudioResampler

        pieces = []
        if (gap := round(second * SOUND_RATE) - self._samples) > GAP_SECONDS * SOUND_RATE:
            pieces.append(AudioFrame.from_ndarray(np.zeros((2, gap), "f4"), "fltp", "stereo"))
            pieces[0].sample_rate = SOUND_RATE
        # A resampler takes one kind of sound, and a broadcast's may change at any moment.
        if (kind := (frame.format.name, frame.layout.name, frame.rate)) not in self._resamplers:
            self._resamplers = {kind: AudioResampler("fltp", "stereo", SOUND_RATE)}
        frame.pts = None
        for piece in pieces + self._resamplers[kind].resample(frame):
            piece.pts, piece.time_base = self._samples, Fraction(1, SOUND_RATE)
            self._samples += piece.samples
            self._waiting.append(piece)
        self._flush()

    def finish(self) -> None:
        if not self.has_begun:
            raise UnreadableImageError("the video has no frame from that second on")
        self._waiting.append(None)
        self._flush()
        self._container.mux(self._pictures.encode())

    def _flush(self) -> None:
        while self._sound and self.has_begun and self._waiting:
            self._container.mux(self._sound.encode(self._waiting.pop(0)))
