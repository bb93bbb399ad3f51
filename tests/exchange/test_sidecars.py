import shutil
from pathlib import PureWindowsPath

import pytest

from likewise import LikewiseError
from likewise.exchange.sidecars import laid_out
from tests.support import picture, xmp

NAME = "Café <&> 猫"
LISTS = "XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList"


@pytest.fixture
def search(album, photos):
    (found := album.search(like=photos / "0.png")).mark(yes=photos / "3.png")
    found.save(NAME)
    return found


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_sidecars_go_only_where_they_are_asked_for(album, photos, search, tmp_path, exiftool):
    before = contents(photos)
    with pytest.raises(LikewiseError, match="Name a folder"):
        album.tags.write_sidecars()
    [file] = album.tags.write_sidecars(tmp_path / "xmp", min_relevance=None).written
    assert (file, exiftool.xmp(file)["XMP-dc:Subject"]) == (tmp_path / "xmp/3.png.xmp", [NAME])
    assert album.tags.write_sidecars(tmp_path / "xmp", min_relevance=None).unchanged == 1
    assert contents(photos) == before
    report = album.tags.write_sidecars(min_relevance=None, beside=True, lightroom=True)
    assert (report.written, [path.name for path, _ in report.skipped]) == ([], ["3.png"])
    album.tags.write_sidecars(min_relevance=None, beside=True)
    assert contents(photos) == before | {"3.png.xmp": file.read_bytes()}


def test_real_sidecars_keep_all_else(album, photos, search, shared, exiftool):
    samples = [file for file in (shared / "described").rglob("*") if file.suffix.lower() == ".xmp"]
    assert samples
    for sample in samples:
        before = exiftool.xmp(file := shutil.copyfile(sample, photos / "3.xmp"))
        assert album.tags.write_sidecars(min_relevance=None, beside=True).written == [file]
        after = exiftool.xmp(file)
        assert after["XMP-dc:Subject"] == [*before.get("XMP-dc:Subject", []), NAME]
        assert after.keys() - before.keys() <= {*LISTS, "XMP-likewise:Added"}
        for key, value in before.items():
            assert after[key] in (value, isinstance(value, list) and [*value, NAME]), sample


def test_a_no_takes_back_only_a_keyword_that_likewise_added(album, photos, search, exiftool):
    album.tags.write_sidecars(min_relevance=None, beside=True)
    exiftool.run(f"-XMP-dc:Subject={NAME}", photos / "6.xmp")
    search.mark(no=[photos / "3.png", photos / "6.png"])
    album.tags.write_sidecars(min_relevance=None, beside=True)
    assert not exiftool.xmp(photos / "3.png.xmp").get("XMP-dc:Subject")
    assert exiftool.xmp(photos / "6.xmp")["XMP-dc:Subject"] == [NAME]


@pytest.mark.parametrize("damage", ["text", "link"])
def test_a_sidecar_that_is_not_one_is_left_alone(album, photos, search, damage):
    if damage == "link":
        (photos / "3.xmp").symlink_to(photos / "3.png")
    else:
        (photos / "3.xmp").write_text("<x:xmpmeta")
    before = contents(photos)
    report = album.tags.write_sidecars(min_relevance=None, beside=True)
    assert ([path.name for path, _ in report.skipped], contents(photos)) == (["3.xmp"], before)


@pytest.mark.parametrize("group", ["XMP", "IPTC"])
def test_a_new_sidecar_hides_nothing_that_the_photo_says(album, photos, search, exiftool, group):
    picture(30).save(photo := photos / "a.jpg")
    names = ("Subject", "Description") if group == "XMP" else ("Keywords", "Caption-Abstract")
    given = [
        f"-{group}:{name}={text}" for name, text in zip(names, ("Lisbon", "A tram"), strict=True)
    ]
    exiftool.run("-overwrite_original", "-Rating=4", *given, photo)
    album.index()
    search.mark(yes=photo)
    [before] = album.images(search.entry.yes[-1:])
    album.tags.write_sidecars(min_relevance=None, beside=True)
    said = exiftool.xmp(photos / "a.jpg.xmp")
    assert [said[name] for name in LISTS] == [["Lisbon", NAME]] * 3
    assert (said["XMP-dc:Description"], said["XMP-xmp:Rating"]) == ("A tram", 4)
    album.index()
    assert album.images([before.id])[0].description == before.description


def test_guesses_are_not_read_back_and_go_with_their_tag(album, photos, search, exiftool):
    before = album.tags[NAME].matches(0)
    album.tags.write_sidecars(min_relevance=0, beside=True)
    album.index()
    assert album.tags[NAME].matches(0) == before
    assert not any(image.description.keywords for image in album.sample(9))
    album.tags[NAME].rename("red")
    album.tags.write_sidecars(min_relevance=0, beside=True)
    assert exiftool.xmp(photos / "5.png.xmp")["XMP-dc:Subject"] == ["red"]
    del album.tags["red"]
    assert len(album.tags.write_sidecars(beside=True).written) == 9
    assert not any(map(exiftool.xmp(photos / "5.png.xmp").get, LISTS))


def test_a_sidecar_keeps_its_line_breaks_and_its_privacy(album, photos, search, exiftool):
    (file := photos / "3.xmp").touch(0o600)
    file.write_bytes(xmp().replace(b'xmp:Rating=""', b'xmp:Label="one&#xA;two"'))
    album.tags.write_sidecars(min_relevance=None, beside=True)
    assert (exiftool.xmp(file)["XMP-xmp:Label"], file.stat().st_mode & 0o777) == ("one\ntwo", 0o600)


def test_folders_on_two_drives_are_laid_out_apart():
    roots = list(map(PureWindowsPath, ("C:/Photos", "D:/Photos", "//nas/share/old")))
    found = [laid_out(root / "a.xmp", roots).as_posix() for root in roots]
    assert found == ["C/Photos/a.xmp", "D/Photos/a.xmp", "nas/share/old/a.xmp"]
