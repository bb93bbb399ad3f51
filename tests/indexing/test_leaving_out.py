"""Live Photos' clips, Google's trash, and kinds of file that cannot be read at all."""

import json
import struct

import pytest

from likewise.errors import DECODER_FAULT
from likewise.indexing.failures import failures
from tests.support import exif, film, picture

SHOT, ORIGINAL, MODEL, NOTE = "2015:06:07 08:09:10", 0x9003, 0x0110, 0x927C
IDENTIFIER, TIME = "com.apple.quicktime.content.identifier", "creation_time"


def apple(identifier):
    entries = struct.pack(">HHII", 1, 9, 1, 14) + struct.pack(">HHII", 0x11, 2, 5, 44)
    return {NOTE: b"Apple iOS\0\0\1MM\0\2" + entries + bytes(4) + identifier + b"\0"}


def names(c):
    return {path.name for image in c.sample(99) for path in image.paths}


@pytest.mark.parametrize(
    ("name", "shows", "still", "clip", "is_live"),
    [
        ("a.MOV", 30, {}, {}, True),
        ("a.MOV", 31, {}, {}, False),
        ("a_HEVC.MOV", 31, {ORIGINAL: SHOT}, {TIME: "2015-06-07T02:39:09Z"}, True),
        ("a.MOV", 30, {ORIGINAL: SHOT}, {TIME: "2015-06-07T08:14:10Z"}, False),
        ("a.mp4", 30, {ORIGINAL: SHOT}, {TIME: "2021-06-07T08:09:10Z"}, False),
        ("a.MOV", 30, {MODEL: "One"}, {"com.apple.quicktime.model": "Two"}, False),
        ("renamed.mov", 31, apple(b"AB12"), {IDENTIFIER: "AB12"}, True),
        ("a.MOV", 30, apple(b"AB12"), {IDENTIFIER: "CD34"}, False),
    ],
)
def test_a_clip_is_left_out_only_if_it_is_the_stills(
    album, photos, name, shows, still, clip, is_live
):
    film(photos / name, [picture(shows)], tags=clip)
    album.index()
    picture(30).save(photos / "a.jpg", exif=exif(still))
    album.index()
    assert (name in names(album)) != is_live
    (photos / "a.jpg").unlink()
    album.index()
    assert name in names(album)


def test_a_film_with_a_cover_is_no_live_photo_and_a_rescan_opens_neither(
    album, photos, monkeypatch
):
    film(photos / "0.mp4", [picture(0)], 20)
    film(photos / "1.mp4", [picture(1)], 3)
    assert album.index().added == 1
    monkeypatch.setattr("likewise.media.decoder_pool.Decoder._run", None)
    assert (album.index().unchanged, "0.mp4" in names(album)) == (10, True)


def test_what_was_in_the_trash_is_left_out_until_it_is_not(album, photos):
    picture(30).save(photos / "0-bearbeitet.png")
    for is_trashed, count in ((True, 8), (False, 10)):
        (photos / "0.png.suppl.json").write_text(json.dumps({"title": "0", "trashed": is_trashed}))
        album.index()
        assert len(album) == count


def test_a_kind_that_fails_is_said_once_and_is_an_error(album, photos, run):
    for number in range(3):
        (photos / f"{number}.avi").write_text(f"no video {number}")
    said = run("index", status=1)
    assert (said.count("damaged"), "3 video files" in said, "9 images" in said) == (1, True, True)
    film(photos / "sound.mkv", [picture(30)])
    assert "10 images" in run("index")


def test_one_file_is_enough_if_its_decoder_is_at_fault(tmp_path):
    path = tmp_path / "a.mp4"
    assert not failures([str(path)], [(path, "damaged")])
    assert failures([str(path)], [(path, f"{DECODER_FAULT}: no such argument")])
