import os
import shutil
import sys

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import likewise
from tests.support import exported, picture, save_photos, xmp


def counts(report):
    return {name: count for name, count in vars(report).items() if count and name != "unchanged"}


@pytest.fixture
def marked(album, photos):
    search = album.search(like=photos / "0.png")
    search.mark(yes=photos / "3.png")
    return search


@pytest.fixture
def no_encoding(album, monkeypatch):
    monkeypatch.setattr("likewise.encoders.classic.Classic.encode_images", None)


def test_add_edit_move_and_remove(place, photos):
    with likewise.open(place, "classic") as c:
        assert counts(c.index(photos)) == {"added": 9}
        assert counts(c.index(photos)) == {}
        before = {image.paths[0].name: image.id for image in c.sample(9)}
        picture(0).point(lambda value: value * 0.9).save(photos / "0.png")
        (photos / "1.png").rename(photos / "one.PNG")
        (photos / "2.png").unlink()
        save_photos(photos / "more", [30])
        assert counts(c.index()) == {"added": 1, "updated": 1, "moved": 1, "removed": 1}
        after = {image.paths[0].name: image.id for image in c.sample(99)}
        assert (after["0.png"], after["one.PNG"], len(c)) == (before["0.png"], before["1.png"], 9)
        assert c.check() == []


def test_a_moved_library_keeps_its_marks(album, photos, marked, no_encoding):
    moved = photos.rename(photos.with_name("elsewhere"))
    assert counts(album.index(moved)) == {"moved": 9}
    assert album.images(album.resume(marked.id).entry.yes)[0].paths == (moved / "3.png",)
    assert album.status().folders == [str(moved)]


def test_swapped_names_follow_their_content(album, photos, marked, no_encoding):
    for old, new in (("3.png", "x"), ("4.png", "3.png"), ("x", "4.png")):
        (photos / old).rename(photos / new)
    album.index(photos)
    assert album.images(marked.entry.yes)[0].paths == (photos / "4.png",)


def test_copies_are_one_hit(album, photos, no_encoding):
    shutil.copy(photos / "3.png", photos / "copy.png")
    assert counts(album.index(photos)) == {"copies": 1}
    assert sorted(len(hit.paths) for hit in album.search(like=photos / "0.png").hits) == [1] * 7 + [
        2
    ]


def test_an_unplugged_disk_hides_and_deletes_nothing(album, photos, marked, no_encoding):
    log, away = exported(album), photos.rename(photos.with_name("away"))
    assert (album.index(photos).removed, len(album), album.resume(marked.id).hits) == (9, 0, [])
    away.rename(photos)
    assert (album.index(photos).added, exported(album)) == (9, log)
    assert len(album.resume(marked.id).hits) == 7


def test_a_purged_image_returns_to_its_marks(album, photos, marked):
    (photos / "3.png").unlink()
    album.index()
    assert (album.purge(), album.status().missing, album.check()) == (1, 0, [])
    album.index(save_photos(photos, [3]))
    assert album.images(marked.entry.yes)[0].paths == (photos / "3.png",)


def test_an_interrupted_run_keeps_its_work(tmp_path, photos):
    def interrupt(stage, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with likewise.open(tmp_path / "c", "classic") as c:
        with pytest.raises(KeyboardInterrupt):
            c.index(photos, progress=interrupt)
        assert (len(c), c.index(photos).added) == (5, 4)


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in names")
def test_folders_as_they_are(photos):
    odd = [os.fsdecode(b"caf\xe9.png"), "new\nline.png", "-<b>'\".JPG", "é" * 100 + ".png"]
    for number, name in enumerate(odd, 10):
        picture(number).save(photos / name, "PNG")
    for passed in ("@eaDir", ".Trash-1000", "drafts"):
        save_photos(photos / passed, [40])
    (photos / "loop").symlink_to(photos)
    (photos / "broken.jpg").symlink_to("nowhere")
    (photos / "0.png.xmp").write_text("<xml/>")
    (photos / "bad.jpg").write_text("no picture")
    os.mkfifo(photos / "pipe.jpg")
    inner = save_photos(photos / "inner", [50])
    stamps = {path: path.stat().st_mtime_ns for path in photos.glob("*.png")}
    with likewise.open(photos / "collection", "classic") as c:
        report = c.index(photos, inner, exclude=["drafts"])
        assert {path.name for path, _ in report.skipped} == {"broken.jpg", "bad.jpg", "pipe.jpg"}
        assert {image.paths[0].name for image in c.sample(99)} > set(odd)
        assert all(c.picture(image.id).startswith(b"\xff\xd8") for image in c.sample(99))
        assert (report.added, c.index().added, len(c)) == (14, 0, 14)
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_a_damaged_thumbnail_is_made_again(album, tmp_path):
    before = album.picture(image := album.sample(1)[0].id)
    next((tmp_path / "collection").rglob("*.jpg")).write_bytes(
        before[:700] + bytes(50) + before[750:]
    )
    assert album.picture(image) == before


def rate(path, stars):
    """Change a file's metadata alone, as a photo manager does."""
    if path.suffix == ".png":
        (notes := PngInfo()).add_itxt("XML:com.adobe.xmp", xmp(rating=stars).decode())
        Image.open(path).save(path, pnginfo=notes, compress_level=1)
    else:
        data, packet = path.read_bytes(), b"http://ns.adobe.com/xap/1.0/\0" + xmp(rating=stars)
        path.write_bytes(data[:2] + b"\xff\xe1" + (len(packet) + 2).to_bytes(2) + packet + data[2:])


@pytest.mark.parametrize(
    ("ending", "steps"),
    [("png", "rate rename"), ("jpg", "rate index rename"), ("jpg", "hide index rate rename")],
)
def test_a_rated_and_renamed_photo_keeps_its_marks(place, photos, monkeypatch, ending, steps):
    picture(30).save(path := photos / f"old.{ending}")
    with likewise.open(place, "classic") as c:
        c.index(photos)
        (search := c.search(like=photos / "0.png")).mark(yes=path)
        monkeypatch.setattr("likewise.encoders.classic.Classic.encode_images", None)
        for step in steps.split():
            if step == "rate":
                rate(path, 4)
            elif step == "index":
                c.index()
            else:
                path = path.rename(
                    {"hide": photos.parent, "rename": photos}[step] / f"new.{ending}"
                )
        assert counts(c.index()) == {"moved": 1}
        [kept] = c.resume(search.id).matches(None)
        assert (kept.paths, kept.description.rating, len(c), c.check()) == ((path,), 4, 10, [])
        assert c.search(like=path.read_bytes()).entry.like == [kept.id]


def test_one_of_two_copies_is_rated_without_being_encoded(album, photos, marked, no_encoding):
    shutil.copy(photos / "3.png", photos / "twin.png")
    album.index()
    rate(photos / "twin.png", 5)
    assert counts(album.index()) == {"added": 1}
    assert album.images(marked.entry.yes)[0].paths == (photos / "3.png",)
    assert [hit.path.name for hit in album.search(like=photos / "0.png", rating=5).hits] == [
        "twin.png"
    ]


def test_rated_photos_that_swap_names_keep_their_own_vectors(album, photos):
    before = {n: album.search(like=photos / f"{n}.png").entry.like for n in (3, 4)}
    for old, new in (("3.png", "x"), ("4.png", "3.png"), ("x", "4.png")):
        (photos / old).rename(photos / new)
    for name in ("3.png", "4.png"):
        rate(photos / name, 2)
    album.index()
    assert {7 - n: album.search(like=photos / f"{n}.png").entry.like for n in (3, 4)} == before


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(album, photos):
    picture(20).save(path := photos / "a.bmp")
    album.index()
    before = path.stat()
    picture(20).point(lambda value: value * 0.9).save(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, counts(album.index())) == (before.st_size, {"updated": 1})


def test_a_folder_is_removed_and_comes_back_with_its_marks(album, photos, marked, no_encoding):
    (inner := photos / "inner").mkdir()
    (photos / "8.png").rename(inner / "8.png")
    album.index()
    with pytest.raises(likewise.NotFoundError, match="is within"):
        album.remove_folder(inner)
    album.index(inner)
    assert [folder.files for folder in album.indexed_folders()] == [9, 1]
    assert (album.remove_folder(photos), album.index().unchanged, len(album)) == (8, 1, 1)
    album.index(photos)
    assert album.resume(marked.id).matches(None)[0].path == photos / "3.png"


def test_the_first_to_be_indexed_are_the_newest_and_from_every_folder(tmp_path):
    for start, name in enumerate(("old", "middle", "new")):
        numbers = range(10 * start, 10 * start + 10)
        folder = save_photos(tmp_path / "photos" / name, numbers)
        for number in numbers:
            os.utime(folder / f"{number}.png", (number, number))

    def stop_after_five(stage, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with likewise.open(tmp_path / "c", "classic") as c:
        with pytest.raises(KeyboardInterrupt):
            c.index(tmp_path / "photos", progress=stop_after_five)
        assert {int(image.paths[0].stem) for image in c.sample(9)} == {29, 28, 27, 19, 9}
