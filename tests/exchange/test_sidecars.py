import json
import shutil
import subprocess

import pytest

from likewise import LikewiseError

NAME = "Café <&> 猫"


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        pytest.skip("needs `exiftool` on the PATH")

    def read(file):
        arguments = "-json", "-G1", "-struct", "-XMP:all", "-Warning"
        [found] = json.loads(subprocess.check_output(["exiftool", *arguments, file]))
        return found

    return read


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
    assert (file, exiftool(file)["XMP-dc:Subject"]) == (tmp_path / "xmp/3.png.xmp", [NAME])
    assert album.tags.write_sidecars(tmp_path / "xmp", min_relevance=None).unchanged == 1
    assert contents(photos) == before
    album.tags.write_sidecars(min_relevance=None, beside=True, lightroom=True)
    assert contents(photos) == before | {"3.xmp": file.read_bytes()}


def test_real_sidecars_keep_all_else(album, photos, search, shared, exiftool):
    samples = [file for file in (shared / "described").rglob("*") if file.suffix.lower() == ".xmp"]
    assert samples
    for sample in samples:
        before = exiftool(file := shutil.copyfile(sample, photos / "3.xmp"))
        assert album.tags.write_sidecars(min_relevance=None, beside=True).written == [file]
        after = exiftool(file)
        assert after["XMP-dc:Subject"] == [*before.get("XMP-dc:Subject", []), NAME]
        assert after.keys() - before.keys() <= {"XMP-dc:Subject", "XMP-likewise:Added"}
        for key, value in before.items():
            assert after[key] in (value, isinstance(value, list) and [*value, NAME]), sample


def test_a_no_takes_back_only_a_keyword_that_likewise_added(album, photos, search, exiftool):
    album.tags.write_sidecars(min_relevance=None, beside=True)
    subprocess.run(["exiftool", "-q", f"-XMP-dc:Subject={NAME}", photos / "6.xmp"], check=True)
    search.mark(no=[photos / "3.png", photos / "6.png"])
    album.tags.write_sidecars(min_relevance=None, beside=True)
    assert not exiftool(photos / "3.png.xmp").get("XMP-dc:Subject")
    assert exiftool(photos / "6.xmp")["XMP-dc:Subject"] == [NAME]


@pytest.mark.parametrize("damage", ["text", "link"])
def test_a_sidecar_that_is_not_one_is_left_alone(album, photos, search, damage):
    if damage == "link":
        (photos / "3.xmp").symlink_to(photos / "3.png")
    else:
        (photos / "3.xmp").write_text("<x:xmpmeta")
    before = contents(photos)
    report = album.tags.write_sidecars(min_relevance=None, beside=True)
    assert ([path.name for path, _ in report.skipped], contents(photos)) == (["3.xmp"], before)
