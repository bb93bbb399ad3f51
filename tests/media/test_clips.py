"""Videos as camcorders and phones write them."""

import io
import time
from contextlib import closing
from datetime import UTC, datetime

import av
import numpy as np
import pytest

from likewise import LikewiseError
from likewise.common import limits
from likewise.media import hdr, video, video_excerpts
from likewise.media.decoder_pool import Decoder
from likewise.media.describing import describe
from tests.support import difference, film, tiled

SCENES = [tiled(number) for number in range(6)]
KINDS = {
    "a.MTS": ("libx264", "mpegts"),
    "a.ts": ("mpeg2video", "mpegts"),
    "a.mpg": ("mpeg2video", "mpeg"),
    "a.MOD": ("mpeg2video", "vob"),
    "a.wmv": ("wmv2", "asf"),
    "a.3gp": ("mpeg4", "3gp"),
    "a.flv": ("flv", "flv"),
    "a.avi": ("mjpeg", "avi"),
    "a.mov": ("libx265", "mov"),
}


@pytest.fixture(scope="module")
def decoder():
    with closing(Decoder()) as decoder:
        yield decoder


def frames(data):
    with av.open(io.BytesIO(data)) as container:
        return [(frame.time, frame.to_image()) for frame in container.decode(video=0)]


@pytest.mark.parametrize("name", KINDS)
def test_any_video_is_shown_and_played_from_a_moment(tmp_path, name):
    path = film(tmp_path / name, SCENES, 1, 25, *KINDS[name])
    assert difference(video.still(path, 64, 3.4).pixels, SCENES[3]) < 20
    (start, first), *_, (end, last) = frames(video_excerpts.convert(path, 2.4))
    assert (start, end) == pytest.approx((0, 3.6), abs=0.15)
    assert max(difference(first, SCENES[2]), difference(last, SCENES[5])) < 20


def test_they_are_indexed_and_source_code_is_not(album, photos):
    for name in ("a.MTS", "a.ts", "a.MOD"):
        film(photos / name, SCENES[:1], 1, 25, *KINDS[name])
    for name in ("main.ts", "go.mod"):
        (photos / name).write_text("export const a = 1\n")
    report = album.index()
    assert (report.added, report.skipped) == (3, [])


def test_a_stretch_keeps_the_sound_and_its_bounds(shared, monkeypatch):
    path = shared / "videos/100_0306.AVI"
    monkeypatch.setattr(limits, "STRETCH_SECONDS", 1)
    with av.open(io.BytesIO(video_excerpts.convert(path, 0.5))) as made:
        assert [stream.codec_context.name for stream in made.streams] == ["h264", "aac"]
        assert [float(s.duration * s.time_base) for s in made.streams] == pytest.approx(
            [1, 1], abs=0.3
        )
    monkeypatch.setattr(limits, "CONVERTING_SECONDS", 0)
    assert len(frames(video_excerpts.convert(path, 0.5))) == 1


def test_the_cache_of_stretches_is_bounded(album, photos, tmp_path, monkeypatch):
    film(photos / "a.avi", SCENES)
    album.index()
    [hit] = album.search(like=SCENES[0], kind="video").hits
    monkeypatch.setattr(limits, "STRETCHES_BYTES", 2 * len(album.stretch(hit)))
    for start in range(6):
        album.stretch(hit, start)
    sizes = [file.stat().st_size for file in tmp_path.glob("collection/cache/stretches/*")]
    assert 0 < sum(sizes) <= limits.STRETCHES_BYTES
    with pytest.raises(LikewiseError, match="no frame"):
        album.stretch(hit, 99)


@pytest.mark.parametrize("transfer", [hdr.PQ, hdr.HLG])
def test_a_high_range_is_shown_as_in_a_still(tmp_path, transfer):
    coded = SCENES[0].point(lambda level: 60 + level // 3)
    colours = {"color_trc": transfer, "color_primaries": hdr.BT_2020}
    path = film(tmp_path / "a.mp4", [coded], codec="libx264", **colours)
    shown = video.still(path, 64).pixels
    assert (
        difference(shown, hdr.to_srgb(coded, hdr.BT_2020, transfer)) < 6 < difference(shown, coded)
    )


UNIVERSAL = {"creation_time": "2019-07-05T03:15:03Z"}
SONY = b'\0\0\0\x40free<CreationDate value="2019-07-04T22:15:03-05:00"/>'.ljust(64)


@pytest.mark.parametrize(
    ("name", "tags", "tail"),
    [
        ("a.mov", {"com.apple.quicktime.creationdate": "2019-07-04T22:15:03-0500"}, b""),
        ("a.mp4", {"com.samsung.android.utc_offset": "-0500"}, b""),
        ("a.mp4", {"date": "2019-07-04T22:15:03-0500"}, b""),
        ("VID_20190704_221503.mp4", {"date": "2019"}, b""),
        ("a.mp4", {}, SONY),
        ("a.mkv", {"DATE_RECORDED": "2019-07-04 22:15:03"}, b""),
        ("a.mkv", {}, b"MDPM\x0c\x18\x2a\x20\x19\x07\x19\x04\x22\x15\x03"),
    ],
)
def test_a_clips_day_is_the_day_where_it_was_shot(decoder, tmp_path, name, tags, tail):
    path = film(tmp_path / name, SCENES[:1], tags=UNIVERSAL | tags)
    path.write_bytes(path.read_bytes() + tail)
    assert decoder.describe(path, []).taken == datetime(2019, 7, 4, 22, 15, 3, 0, UTC).timestamp()


@pytest.mark.parametrize(
    ("handler", "tags", "clock"),
    [
        (b"VideoHandle\0", {}, "2019-07-04 22:15:03"),
        (b"VideoHandler", {"com.android.version": "14"}, "2019-07-04 22:15:03"),
        (b"GoPro AVC\0\0\0", {}, "2019-07-05 03:15:03"),
    ],
)
def test_only_a_phones_clip_takes_this_machines_zone(tmp_path, monkeypatch, handler, tags, clock):
    path = film(tmp_path / "a.mp4", SCENES[:1], tags=UNIVERSAL | tags)
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", handler))
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "America/Chicago")
        time.tzset()
        taken = describe(path, []).description.taken
    time.tzset()
    assert taken == datetime.fromisoformat(f"{clock}Z").timestamp()


def test_a_clips_own_tags_are_read(decoder, tmp_path, shared):
    tags = {"title": "Zoë", "keywords": "boats, dawn", "com.android.model": "Pixel 8"}
    said = decoder.describe(film(tmp_path / "a.mp4", SCENES[:1], tags=tags), [])
    assert (said.title, said.keywords, said.camera) == ("Zoë", ("boats", "dawn"), "Pixel 8")
    assert decoder.describe(shared / "videos/iphone6-rotated-90.mov", []).camera == "Apple iPhone 6"
    path = shared / "videos/20240128_120909.mp4"  # whose sidecar repeats the time in UTC
    taken = decoder.describe(path, [path.with_suffix(".mp4.xmp")]).taken
    assert taken == datetime(2024, 1, 28, 12, 9, 9, 0, UTC).timestamp()


def test_a_tag_that_is_not_utf8_costs_no_video(decoder, tmp_path):
    path = film(tmp_path / "a.avi", SCENES[:1], tags={"title": "Zo#"})
    path.write_bytes(path.read_bytes().replace(b"Zo#", b"Zo\xeb"))
    assert np.shape(decoder.decode(path, 64).pixels) == (64, 64, 3)
    assert decoder.describe(path, []).title.startswith("Zo")
