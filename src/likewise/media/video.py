"""Read a video's frames. `Decoder` runs this in a process of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PIL import Image

from likewise.common import limits
from likewise.errors import UnreadableImageError, import_extra
from likewise.media import hdr
from likewise.media.formats import CONTAINERS
from likewise.media.picture import LONGEST_SIDE, Details, Picture

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream, VideoFrame
    from av.container import InputContainer

_OPTIONS = {"format_whitelist": ",".join(CONTAINERS), "protocol_whitelist": "none"}
POSTER_SECONDS = 1.0  # the very first frame is often black
#: Past this many pixels, only key frames are decoded. Encoders put one at each change of scene.
DECODED_PIXELS = 6e9
#: A stream without an index is entered between key frames, so a seek may have to aim further back.
LEAD_SECONDS = 0, 2, 15
#: The matrices from YCbCr to RGB, by their numbers in ITU-T H.273.
_MATRICES = {
    1: "bt709",
    4: "fcc",
    5: "bt601",
    6: "bt601",
    7: "smpte240m",
    9: "bt2020",
    10: "bt2020",
}


def still(path: Path, side: int, second: float | None = None) -> Picture:
    """The frame at `second`, or by default the poster frame that represents the video."""
    with opened(path) as video:
        _, frame = video.poster() if second is None else video.frame_at(second)
        width, height = video.size(frame)[:: -1 if frame.rotation % 180 else 1]
        details = Details(width, height, duration=video.duration)
        return Picture(video.upright(frame, side), details)


def length(path: Path) -> float:
    with opened(path) as video:
        return video.duration


class Video:
    def __init__(self, container: "InputContainer") -> None:
        from av import VideoStream

        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or not stream.codec_context:
            raise UnreadableImageError("the file has no pictures that Likewise can decode")
        self.container, self.stream = container, stream
        self.stream.codec_context.options = {"max_pixels": str(limits.PIXELS)}
        self.duration = max((container.duration or 0) / 1e6, 0)
        self.rate = float(self.stream.guessed_rate or 30)

    def frames(self, *, sparingly: bool = False) -> Iterator[tuple[float, "VideoFrame"]]:
        """Each picture with its time in seconds. `sparingly` reads a long video's key frames."""
        from av import VideoFrame

        found = self.frames_and_sound([], sparingly=sparingly)
        return ((second, frame) for second, frame in found if isinstance(frame, VideoFrame))

    def frames_and_sound(
        self, sounds: Sequence["AudioStream"], *, sparingly: bool = False
    ) -> Iterator[tuple[float, "VideoFrame | AudioFrame"]]:
        """The frames of the pictures and of these streams, interleaved.

        A damaged packet is skipped, and damage to the container ends the iteration.
        """
        from av import AudioFrame, FFmpegError, VideoFrame

        codec = self.stream.codec_context
        pixels = self.duration * self.rate * codec.width * codec.height
        codec.skip_frame = "NONKEY" if sparingly and pixels > DECODED_PIXELS else "DEFAULT"
        start, second = (self.container.start_time or 0) / 1e6, -1 / self.rate
        with suppress(FFmpegError):
            for packet in self.container.demux(self.stream, *sounds):
                with suppress(FFmpegError):
                    for frame in packet.decode():
                        assert isinstance(frame, VideoFrame | AudioFrame)
                        step = (packet.stream is self.stream) / self.rate
                        second = second + step if frame.time is None else frame.time - start
                        yield max(second, 0), frame

    def seek(self, second: float) -> None:
        """Go to a key frame that is no later than this second."""
        from av import FFmpegError

        def go(to: float) -> None:
            with suppress(FFmpegError):
                self.container.seek(round(to * 1e6) + (self.container.start_time or 0))

        for lead in LEAD_SECONDS if second else ():
            go(aim := second - lead)
            found = next((time for time, frame in self.frames() if frame.key_frame), None)
            go(aim)
            if found is not None and found <= second:
                return

    def poster(self) -> tuple[float, "VideoFrame"]:
        return self._first_from(min(POSTER_SECONDS, self.duration / 2))

    def frame_at(self, second: float) -> tuple[float, "VideoFrame"]:
        self.seek(second)
        return self._first_from(second - 0.5 / self.rate)

    def _first_from(self, second: float) -> tuple[float, "VideoFrame"]:
        found = None
        for found in self.frames():
            if found[0] >= second:
                break
        if found is None:
            raise UnreadableImageError("the video has no frame that can be decoded")
        return found

    def size(self, frame: "VideoFrame") -> tuple[int, int]:
        """In square pixels, before it is turned."""
        return max(round(frame.width * (self.stream.sample_aspect_ratio or 1)), 1), frame.height

    def upright(self, frame: "VideoFrame", side: int) -> Image.Image:
        """In sRGB, and with no more than `side` pixels on its shorter side."""
        size, codec = self.size(frame), self.stream.codec_context
        scale = min(side / min(size), LONGEST_SIDE / max(size), 1)
        width, height = (max(round(length * scale), 1) for length in size)
        pixels = _as_rgb(frame, width, height)
        if codec.color_trc in (hdr.PQ, hdr.HLG):
            pixels = pixels.filter(hdr.table(codec.color_primaries, codec.color_trc))
        return pixels.rotate(frame.rotation, expand=True)


def _as_rgb(frame: "VideoFrame", width: int, height: int) -> Image.Image:
    """By FFmpeg's own filters, since PyAV's conversion differs from one version to the next."""
    from av.filter import Graph

    # Where a video names no matrix, players go by its height. JPEG's is always that of BT.601.
    is_high = frame.height >= 720 and not frame.format.name.startswith("yuvj")
    matrix = _MATRICES.get(frame.colorspace, "bt709" if is_high else "bt601")
    source = f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1"
    # An interlaced frame is two moments woven together, so one of them is kept.
    steps = [("buffer", source), ("field" if frame.interlaced_frame else "null", None)]
    # The scaler refuses transfers and primaries that it does not know, though it changes neither.
    steps += [("setparams", "color_trc=unknown:color_primaries=unknown")]
    steps += [("scale", f"{width}:{height}:flags=area:in_color_matrix={matrix}")]
    steps += [("format", "rgb24"), ("buffersink", None)]
    graph = Graph()
    graph.link_nodes(*(graph.add(*step) for step in steps)).configure()
    graph.vpush(frame)
    return cast(Image.Image, graph.vpull().to_image())  # type: ignore[no-untyped-call]


@contextmanager
def opened(path: Path) -> Iterator[Video]:
    av = import_extra("av", "video")
    # Before version 19, PyAV refuses a file whose tags are not UTF-8, unless it is told not to.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    with path.open("rb") as file:
        try:
            container = av.open(file, container_options=_OPTIONS, **lenient)
        except (av.FFmpegError, OSError) as error:
            raise UnreadableImageError(
                "damaged, or not a kind of video that Likewise reads"
            ) from error
        with container:
            yield Video(container)
