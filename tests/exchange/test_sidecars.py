import re
import shutil
import subprocess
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


@pytest.fixture
def exiv2():
    """Reads a sidecar as digiKam and darktable do. It must not complain."""
    if not shutil.which("exiv2"):
        pytest.skip("needs `exiv2` on the PATH")

    def read(file):
        done = subprocess.run(["exiv2", "-PXkv", file], capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, "")
        return dict(re.findall(r"^Xmp\.(\S+) *(.*)", done.stdout, re.MULTILINE))

    return read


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


EMBEDDED = """<{root} xmlns:x="adobe:ns:meta/" xmlns:exif="http://ns.adobe.com/exif/1.0/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"
  xmlns:dji="http://www.dji.com/drone-dji/1.0/" dji:Latitude="41.9" dji:LRFTargetLon="41.9"
  xmlns:dc="http://purl.org/dc/elements/1.1/" exif:PixelXDimension="41"
  xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
 <Iptc4xmpExt:LocationShown><rdf:Bag>
  <rdf:li Iptc4xmpExt:City="Rome" exif:GPSLatitude="41,54N"/>
  <rdf:li rdf:parseType="Resource"><exif:GPSLongitude>41,54E</exif:GPSLongitude></rdf:li>
 </rdf:Bag></Iptc4xmpExt:LocationShown>
 <dc:subject><rdf:Bag><rdf:li>geo:lat=41.9</rdf:li><rdf:li>AC/DC</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></{root}>"""


@pytest.mark.parametrize("root", ["x:xmpmeta", "x:xapmeta"])
def test_a_new_sidecar_holds_no_position_and_no_copy_of_exif(
    album, photos, search, exiftool, exiv2, root
):
    picture(30).save(photo := photos / "a.jpg", xmp=EMBEDDED.format(root=root).encode())
    album.index()
    search.mark(yes=photo)
    album.tags.write_sidecars(min_relevance=None, beside=True)
    said = exiv2(file := photos / "a.jpg.xmp")
    assert not re.search("41|Orientation", file.read_text())
    assert said["iptcExt.LocationShown[1]/Iptc4xmpExt:City"] == "Rome"
    assert said["dc.subject"] == said["lr.hierarchicalSubject"] == f"AC/DC, {NAME}"
    assert said["digiKam.TagsList"] == f"AC\N{DIVISION SLASH}DC, {NAME}"
    assert exiftool.xmp(file)["XMP-iptcExt:LocationShown"][0] == {"City": "Rome"}


def test_each_list_has_the_same_levels_and_loses_them_with_the_tag(album, photos, exiftool, exiv2):
    def export(*names):
        album.tags.write_sidecars(None, names or None, None, beside=True)
        return [exiftool.xmp(photos / "3.xmp").get(name) for name in LISTS]

    exiftool.run("-XMP-dc:Subject=shelf", photos / "3.xmp")
    for name in ("shelf/lemon", "fruit | lemon", "lemon"):
        (found := album.search(like=photos / "0.png")).mark(yes=photos / "3.png")
        found.save(name)
    subject, lightroom, digikam = export()
    assert {*subject} == {"shelf", "lemon", "fruit"}
    assert {*lightroom} == {"shelf", "shelf|lemon", "fruit|lemon", "lemon"}
    assert digikam == [path.replace("|", "/") for path in lightroom]
    assert exiv2(photos / "3.xmp")["digiKam.TagsList"] == ", ".join(digikam)
    assert export("lemon") == [subject, lightroom, digikam]
    album.index()
    assert {word for image in album.sample(9) for word in image.description.keywords} == {"shelf"}
    del album.tags["lemon"], album.tags["fruit | lemon"]
    assert export() == [["shelf", "lemon"], ["shelf", "shelf|lemon"], ["shelf", "shelf/lemon"]]
    del album.tags["shelf/lemon"]
    assert export() == [["shelf"]] * 3


def test_folders_on_two_drives_are_laid_out_apart():
    roots = list(map(PureWindowsPath, ("C:/Photos", "D:/Photos", "//nas/share/old")))
    found = [laid_out(root / "a.xmp", roots).as_posix() for root in roots]
    assert found == ["C/Photos/a.xmp", "D/Photos/a.xmp", "nas/share/old/a.xmp"]
