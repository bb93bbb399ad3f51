"""The colours, lines and sound of converted video."""

import io

import av
import numpy as np
import pytest

from likewise.media import video, video_excerpts

GREEN = 40, 200, 60
#: The shares of red and blue in luma, by a matrix's number in ITU-T H.273.
SHARES = {1: (0.2126, 0.0722), 6: (0.299, 0.114), 9: (0.2627, 0.0593)}


def coded(matrix, *, full=False):
    """Y, Cb and Cr of the green."""
    (red, blue), (r, g, b) = SHARES[matrix], np.divide(GREEN, 255)
    luma = red * r + (1 - red - blue) * g + blue * b
    chroma = np.array([(b - luma) / (1 - blue), (r - luma) / (1 - red)]) / 2
    return [255 * luma, *(128 + 255 * chroma)] if full else [16 + 219 * luma, *(128 + 224 * chroma)]


def recorded(luma, chroma=(128, 128), *, frames=12, sound=None, start=0, **options):
    """A transport stream. `sound` is a layout and a rate."""
    rest = np.repeat(chroma, luma.size // 4).reshape(-1, luma.shape[1])
    planes = np.vstack([luma, rest]).round().astype("u1")
    with av.open(made := io.BytesIO(), "w", "mpegts") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast"} | options)
        stream.height, stream.width = luma.shape
        voice = sound and container.add_stream("ac3", sound[1], layout=sound[0])
        for number in range(frames):
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts = 25 * start + number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if voice:
            tone = np.sin(np.arange(sound[1] * frames // 25, dtype="f4") / 9)[None] / 2
            frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            frame.sample_rate, frame.pts = sound[1], start * sound[1]
            container.mux(voice.encode(frame) + voice.encode())
    return made.getvalue()


def first_frame(path):
    with av.open(io.BytesIO(video_excerpts.convert(path, 0))) as container:
        return next(container.decode(video=0))


@pytest.mark.parametrize(
    ("shape", "matrix", "options"),
    [
        ((1280, 720), 1, {"colorspace": "bt709"}),
        ((64, 64), 1, {"colorspace": "bt709", "color_range": "pc"}),
        ((720, 64), 6, {"colorspace": "smpte170m"}),
        ((64, 64), 9, {"colorspace": "bt2020nc"}),
        ((720, 64), 1, {}),
        ((64, 64), 6, {}),
        ((64, 64), 6, {"color_trc": "log100"}),
    ],
)
def test_colours_are_kept_and_a_stretch_names_its_matrix(tmp_path, shape, matrix, options):
    luma, *chroma = coded(matrix, full="color_range" in options)
    (path := tmp_path / "a.ts").write_bytes(recorded(np.full(shape, luma), chroma, **options))
    assert video.still(path, 64).pixels.getpixel((9, 9)) == pytest.approx(GREEN, abs=4)
    frame = first_frame(path)
    found = [bytes(plane)[0] for plane in frame.planes]
    assert found == pytest.approx(coded(frame.colorspace), abs=3)


@pytest.mark.parametrize("is_interlaced", [True, False])
def test_only_an_interlaced_frame_loses_a_field(tmp_path, is_interlaced):
    comb = np.tile([[40], [200]], (32, 64))
    options = {"flags": "+ildct"} if is_interlaced else {}
    (path := tmp_path / "a.ts").write_bytes(recorded(comb, **options))
    for pixels in (video.still(path, 64).pixels, first_frame(path).to_image()):
        assert (pixels.size, np.ptp(pixels.convert("L")) < 20) == ((64, 64), is_interlaced)


@pytest.mark.parametrize("middle", [("5.1", 48_000), ("mono", 32_000), None])
def test_sound_stays_in_step_when_it_changes_or_pauses(tmp_path, middle):
    sounds, grey = [("stereo", 48_000), middle, ("stereo", 48_000)], np.full((64, 64), 99)
    parts = (recorded(grey, frames=25, sound=one, start=n) for n, one in enumerate(sounds, 1))
    (path := tmp_path / "a.ts").write_bytes(b"".join(parts))
    with av.open(io.BytesIO(video_excerpts.convert(path, 0))) as made:
        left = np.hstack([frame.to_ndarray()[0] for frame in made.decode(audio=0)])
    assert len(left) / 48_000 == pytest.approx(3, abs=0.15)
    is_loud = [left[n * 48_000 + 20_000 :][:4000].std() > 0.05 for n in range(3)]
    assert is_loud == [True, bool(middle), True]
