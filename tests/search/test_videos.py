import io
from contextlib import closing
from socket import create_server

import numpy as np
import pytest
from PIL import Image

import likewise
from likewise.common import limits
from likewise.media.decoder_pool import Decoder
from likewise.media.moments import moments
from likewise.retrieval import snapshot
from tests.support import Tiles, difference, film, ids, tiled

RED = 255, 0, 0


def plain(colour):
    return Image.new("RGB", (64, 64), colour)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "library").mkdir()
    for number in range(40):
        tiled(number).save(folder / f"{number}.png")
    film(folder / "a.mp4", [tiled(50), tiled(51), plain(RED), tiled(52), tiled(53, first=RED)])
    film(folder / "b.mkv", [tiled(60), tiled(61)])
    return folder


@pytest.mark.parametrize("suffix", ["mp4", "MOV", "webm", "mkv", "avi"])
def test_each_scene_gives_one_moment_at_its_start(tmp_path, suffix):
    scenes = [tiled(number) for number in range(4)]
    poster, *rest = moments(film(tmp_path / f"v.{suffix}", scenes), 64, 60)
    assert [poster.time] + [one.time for one in rest] == pytest.approx([1, 2, 4, 6], abs=0.41)
    assert max(map(difference, scenes, [one.pixels for one in (poster, *rest)])) < 20


def test_a_long_video_is_covered_within_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOMENTS", 10)
    path = film(tmp_path / "v.mp4", [tiled(number) for number in range(60)], 1)
    times = [moment.time for moment in moments(path, 64, 60)]
    assert 8 <= len(times) <= 10
    assert max(times) > 50
    assert len(moments(path, 64, 0)) == 1  # with no time left


@pytest.mark.parametrize("scored_whole", [10_000, 0])
def test_a_video_is_one_hit_at_its_best_moment(place, folder, monkeypatch, scored_whole):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", scored_whole)
    with likewise.open(place, Tiles()) as c:
        assert (c.index(folder).added, len(c)) == (42, 42)
        search = c.search(like=plain(RED), k=99, folder=folder)
        best = search.hits[0]
        assert (best.path.name, best.time) == ("a.mp4", pytest.approx(4, abs=0.41))
        for hits in (search.hits, search.matches(0)):
            assert len(hits) == len({hit.id for hit in hits}) == 42
        assert search.remaining.expected < 3
        assert search.explain(best).score == pytest.approx(best.score, abs=1e-4)
        assert difference(Image.open(io.BytesIO(c.picture(best))), plain(RED)) < 20
        search.mark(yes=best)
        assert len(search.hits) == 41
        assert [hit.time for hit in search.matches(None)] == [best.time]


def test_long_videos_do_not_crowd_a_shortlist(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    for depth in ("FIRST_DEPTH", "LATER_DEPTH"):
        monkeypatch.setattr(f"likewise.retrieval.shortlists.{depth}", 4)
    for number in range(3):
        scenes = [tiled(100 * number + n, first=RED, last=RED) for n in range(100, 190)]
        film(folder / f"long-{number}.mp4", scenes, 3, 1)
    with likewise.open(tmp_path / "collection", Tiles()) as c:
        c.index(folder)
        assert len(set(ids(c.search(like=plain(RED), k=6).hits))) == 6


def test_moments_follow_their_video(place, folder):
    def second():
        hit = c.search(like=plain(RED), record=False).hits[0]
        return hit.time if hit.path.name == "a.mp4" else None

    with likewise.open(place, Tiles()) as c:
        c.index(folder)
        film(folder / "a.mp4", [tiled(50), plain(RED)])
        for change in (c.index, lambda: c.reencode(Tiles())):
            change()
            assert (second(), len(c), c.check()) == (pytest.approx(2, abs=0.41), 42, [])
        (folder / "a.mp4").unlink()
        c.index()
        assert (second(), c.purge(), len(c), c.check()) == (None, 1, 41, [])


def test_a_bad_video_costs_only_itself(album, photos):
    whole = film(photos / "whole.mkv", [tiled(number) for number in range(9)]).read_bytes()
    (photos / "half.mkv").write_bytes(whole[: len(whole) // 2])
    (photos / "empty.mp4").touch()
    (photos / "noise.avi").write_bytes(np.random.default_rng(0).bytes(9000))
    with create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/0.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        (photos / "playlist.mov").write_text(playlist)
        (photos / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mkv\n")
        report = album.index()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert report.added == 2
    assert {path.stem for path, _ in report.skipped} == {"empty", "noise", "playlist", "list"}


def test_without_the_extra_videos_are_counted_and_kept(album, photos, monkeypatch, caplog):
    film(photos / "old.mp4", [tiled(0)])
    album.index()
    film(photos / "new.mp4", [tiled(1)])
    monkeypatch.setattr("likewise.indexing.walk.find_spec", lambda name: None)
    assert (album.index().removed, len(album)) == (0, 10)
    assert "Left out 2 videos. Install likewise[video]" in caplog.text


def test_a_phones_video_is_upright(shared):
    with closing(Decoder()) as decoder:
        poster = decoder.decode(shared / "videos/iphone6-rotated-90.mov", 336)
    assert poster.details.width < poster.details.height
    assert poster.pixels.width < poster.pixels.height
