import json
import shutil
import struct
from contextlib import closing
from datetime import UTC, datetime

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.media.decoder_pool import Decoder
from likewise.media.describing.fields import Fields, merged
from likewise.media.sidecars import Sidecars
from likewise.records.results import Description
from tests.support import exif, picture, xmp

WHEN = datetime(2015, 6, 7, 8, 9, 10, tzinfo=UTC).timestamp()
ORIGINAL, DIGITISED, MODIFIED = 0x9003, 0x9004, 0x0132


@pytest.fixture(scope="module")
def describe():
    with closing(Decoder()) as decoder:

        def describe(path):
            names = Sidecars(one.name for one in path.parent.iterdir()).of(path.name)
            return decoder.describe(path, [path.with_name(name) for name in names])

        yield describe


def saved(path):
    if path.suffix == ".jxl":
        path.write_bytes(imagecodecs.jpegxl_encode(np.asarray(picture()), usecontainer=True))
    elif path.suffix == ".psd":
        header = b"8BPS" + struct.pack(">H6xHIIHH", 1, 1, 8, 8, 8, 1)
        path.write_bytes(header + bytes(14 + 64))
    else:
        picture().save(path)
    return path


def test_real_files_and_their_sidecars(describe, shared):
    squirrel = describe(shared / "described/IMG_5910.jpg")
    assert (squirrel.rating, squirrel.keywords[:3]) == (4, ("Alvin the Squirrel", "USA", "test"))
    assert (squirrel.people, squirrel.creator) == (("Alvin the Squirrel",), "Patrik")
    assert squirrel.place == "Berkeley, California, United States"
    trip = describe(shared / "described/20240107_110258.jpg")
    assert (trip.keywords, trip.camera) == (("Travel",), "samsung SM-A715F")
    assert "Balu the bear" in describe(shared / "described/wild-1-small.jpg").keywords
    falcon = describe(shared / "described/prairie_falcon.jpg")
    assert falcon.title == "Prairie falcon female with eggs"
    assert {"Other Keywords", "SFAN"} < set(falcon.keywords)
    assert describe(shared / "formats/camera-jpeg/olympus-c960.jpg").caption is None


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("digikam-example", "caption", "2014-Drachenfest-Waterfront-Bremen"),
        ("jPhotoTagger-example", "place", "GarmischPatenkirchen, Bayern, Deutschland"),
        ("lightroom13-flatxmp", "people", ("Person1", "Person2")),
        ("lightroom13-flatxmp", "taken", 328817998),
        ("lightroom6-testimagedesc1", "title", "Test caption"),
    ],
)
def test_real_sidecars(describe, shared, tmp_path, name, field, value):
    shutil.copy(shared / f"described/{name}.xmp", tmp_path / "a.XMP")
    picture().save(tmp_path / "a.jpg")
    assert getattr(describe(tmp_path / "a.jpg"), field) == value


@pytest.mark.parametrize(
    ("ending", "caption", "keyword"),
    [(end, "XMP:Description", "XMP:Subject") for end in ("jpg", "png", "tif", "webp", "avif")]
    + [(end, "XMP:Description", "XMP:Subject") for end in ("gif", "jp2", "jxl", "psd")]
    + [(end, "IPTC:Caption-Abstract", "IPTC:Keywords") for end in ("png", "jp2", "psd")]
    + [(end, "EXIF:UserComment", "EXIF:XPKeywords") for end in ("jpg", "jp2", "jxl", "psd")]
    + [("png", "PNG:Description", "XMP:Subject"), ("gif", "Comment", "XMP:Subject")]
    + [(end, "IPTC:Caption-Abstract", "IPTC:Keywords") for end in ("jpg", "tif")]
    + [(end, "EXIF:ImageDescription", "EXIF:XPKeywords") for end in ("jpg", "png", "tif")],
)
def test_what_exiftool_writes_is_read(describe, exiftool, tmp_path, ending, caption, keyword):
    path = saved(tmp_path / f"a.{ending}")
    tags = f"-{caption}=Zoë à Köln", f"-{keyword}=fête", "-DateTimeOriginal=2015:06:07 08:09:10"
    exiftool.run(*tags, path)
    assert describe(path) == Description(caption="Zoë à Köln", keywords=("fête",), taken=WHEN)


@pytest.mark.parametrize(
    ("declared", "written", "caption"),
    [
        (b"", "Café.\rRené’s €5".encode("cp1252"), "Café. René’s €5"),
        (b"", "Café.\r東京".encode(), "Café. 東京"),
        (b"", "Café".encode() + b"\0\xff", "Café"),
        (b"", b"Caf\xe9\x81", "Café"),
        (b"\x1c\1\x5a\0\3\x1b%G", "Москва".encode()[:-1], "Москв"),
    ],
)
def test_a_captions_encoding(describe, tmp_path, declared, written, caption):
    record = declared + b"\x1c\2\x78" + len(written).to_bytes(2) + written
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + len(record).to_bytes(4) + record + b"\0"
    picture().save(tmp_path / "a.jpg", extra=b"\xff\xed" + (len(block) + 2).to_bytes(2) + block)
    assert describe(tmp_path / "a.jpg").caption == caption


def test_compressed_metadata_and_every_list_of_keywords_are_read(describe, exiftool, tmp_path):
    tags = "-XMP:Subject=Boats", "-IPTC:Keywords=boats", "-IPTC:Keywords=dawn"
    exiftool.run(*tags, path := saved(tmp_path / "a.jpg"))
    assert describe(path).keywords == ("Boats", "dawn")
    packed = b"brobxml " + imagecodecs.brotli_encode(xmp(keywords=["quay"]))
    data = saved(path := tmp_path / "b.jxl").read_bytes()
    path.write_bytes(data[:32] + (len(packed) + 4).to_bytes(4) + packed + data[32:])
    assert describe(path).keywords == ("quay",)


@pytest.mark.parametrize(
    ("tag", "written", "caption"),
    [
        *((0x010E, text, None) for text in ("SONY DSC", "<Samsung D70 / D75>", "DCIM\\100GOPRO")),
        *((0x010E, text, text) for text in ("My first digital camera", "Minolta", "Dad at DSC")),
        *((0x010E, text, text) for text in ("Untitled", "<3 you >", "Unknown")),
        (0x9286, b"UNICODE\0" + "Москва".encode("utf-16-be"), "Москва"),
        (0x9286, b"UNICODE\0" + "€5 note".encode("utf-16-le"), "€5 note"),
        (0x9286, bytes(8) + "€5 note".encode(), "€5 note"),
        (0x9286, b"ASCII\0\0\0filter: 0; scene: 2;", None),
        (0x9286, b"ASCII\0\0\0Screenshot", None),
        (0x9286, bytes(range(1, 40)), None),
    ],
)
def test_a_persons_caption_is_kept_and_a_cameras_is_not(describe, tmp_path, tag, written, caption):
    picture().save(tmp_path / "a.jpg", exif=exif({tag: written, 0x010F: "Minolta", 0x0110: "X1"}))
    assert describe(tmp_path / "a.jpg") == Description(caption=caption, camera="Minolta X1")


@pytest.mark.parametrize(("kind", "value"), [(2, b"abc\0"), (4, struct.pack("<I", 10**8))])
def test_a_windows_tag_of_the_wrong_type_costs_only_itself(describe, tmp_path, kind, value):
    model = struct.pack("<HHI4s", 0x0110, 2, 3, b"X1")
    title = struct.pack("<HHI4s", 0x9C9B, kind, 4 if kind == 2 else 1, value)
    block = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + model + title + bytes(4)
    picture().save(tmp_path / "a.jpg", exif=block)
    assert describe(tmp_path / "a.jpg") == Description(camera="X1")


def test_which_source_wins_and_a_damaged_one_counts_as_none(describe, tmp_path, caplog):
    tags = exif({0x010E: "exif", 0x013B: "Ana"})
    picture().save(path := tmp_path / "a.jpg", exif=tags, xmp=xmp(caption="xmp"))
    sidecars = {
        "a.jpg.xmp": xmp(caption="long"),
        "a.xmp": xmp(caption="short").decode().encode("utf-16"),
        "a.jpg.json": json.dumps({"title": "a.jpg", "description": "takeout"}).encode("utf-8-sig"),
    }
    for name, data in sidecars.items():
        (tmp_path / name).write_bytes(data)
    for name, caption in zip(sidecars, ("long", "short", "takeout"), strict=True):
        assert describe(path) == Description(caption=caption, creator="Ana")
        (tmp_path / name).write_bytes(sidecars[name][:30])
    assert (describe(path).caption, "a.jpg.json, which is damaged" in caplog.text) == ("xmp", True)


@pytest.mark.parametrize(
    "tags",
    [
        {ORIGINAL: "0000:00:00 00:00:00", MODIFIED: "2015:06:07 08:09:10"},
        {ORIGINAL: "    :  :     :  :  ", DIGITISED: "2015:06:07 08:09:10"},
        {DIGITISED: "2015:06:07 08:09:10", MODIFIED: "2022:01:01 00:00:00"},
        *({ORIGINAL: text} for text in ("2015-06-07T08:09:10+02:00", "2015/06/07 08:09:10")),
        *({ORIGINAL: text} for text in ("2015:6:7 8:9:10", "Sun Jun  7 08:09:10 2015")),
        {ORIGINAL: "2015:06:07", DIGITISED: "20150607 080910"},
    ],
)
def test_every_usual_tag_and_spelling_of_a_date(describe, tmp_path, tags):
    picture().save(tmp_path / "a.jpg", exif=exif(tags))
    assert describe(tmp_path / "a.jpg").taken == WHEN


def sidecar(**tags):
    given = " ".join(f'e:{name}="{value}"' for name, value in tags.items())
    return f'<x xmlns:e="http://ns.adobe.com/exif/1.0/" {given}/>'


@pytest.mark.parametrize(
    ("latitude", "south", "longitude", "west"),
    [
        ("34.6037", "S", "58.3816", "W"),
        ("-34.6037", "South", "-58.3816", "West"),
        ("34,36.222S", "", "58,22,53.8W", ""),
        ("34/1 36/1 1332/100", "S", "58/1 22/1 538/10", "W"),
    ],
)
def test_south_and_west_in_each_spelling(describe, tmp_path, latitude, south, longitude, west):
    sides = {"GPSLatitudeRef": south, "GPSLongitudeRef": west}
    (tmp_path / "a.xmp").write_text(sidecar(GPSLatitude=latitude, GPSLongitude=longitude, **sides))
    assert describe(saved(tmp_path / "a.jpg")).location.startswith("Buenos Aires")


SEATTLE = {"GPSLatitude": "47.606N", "GPSLongitude": "122.332W"}
EVENING = "2023:12:31 21:00:00"


@pytest.mark.parametrize(
    ("name", "tags", "said", "position", "clock"),
    [
        ("a", {}, "2024-01-01T05:00:00Z", SEATTLE, "2023-12-31 21:00"),
        ("PXL_20240101_050000123", {}, "2024-01-01T05:00:00+00:00", SEATTLE, "2023-12-31 21:00"),
        ("a", {ORIGINAL: EVENING}, "2024-01-01T05:00:00.000Z", {}, "2023-12-31 21:00"),
        ("a", {0x9011: "-08:00"}, "2024-01-01T05:00:00Z", {}, "2023-12-31 21:00"),
        ("IMG_20231231_210000", {}, "2024-01-01T05:00:00Z", {}, "2023-12-31 21:00"),
        ("IMG-20231231-WA0001", {}, "2024-01-01T05:00:00Z", {}, "2023-12-31 00:00"),
        # These are no moments in UTC: the camera's clock again, a bare day, and a local time.
        ("a", {ORIGINAL: EVENING}, "2023-12-31T21:00:00Z", SEATTLE, "2023-12-31 21:00"),
        ("a", {}, "1985-06-01T00:00:00Z", SEATTLE, "1985-06-01 00:00"),
        ("a", {ORIGINAL: EVENING}, "2023-12-31T18:00:00-08:00", SEATTLE, "2023-12-31 18:00"),
    ],
)
def test_a_time_in_utc_becomes_the_local_one(describe, tmp_path, name, tags, said, position, clock):
    picture().save(path := tmp_path / f"{name}.jpg", exif=exif(tags))
    path.with_suffix(".xmp").write_text(sidecar(DateTimeOriginal=said, **position))
    assert describe(path).taken == datetime.fromisoformat(f"{clock}Z").timestamp()


def test_takeouts_time_is_local_too(describe, tmp_path):
    position = {"latitude": 47.606, "longitude": -122.332}
    said = {"photoTakenTime": {"timestamp": WHEN + 7 * 3600}, "geoData": position}
    (tmp_path / "a.jpg.json").write_text(json.dumps(said))
    assert describe(saved(tmp_path / "a.jpg")).taken == WHEN


@pytest.mark.parametrize(
    ("ending", "wrap"),
    [
        ("nef", lambda tiff: tiff),
        ("orf", lambda tiff: tiff[:2] + b"OR" + tiff[4:]),
        ("cr3", lambda tiff: b"\0\0\0\x18ftypcrx \0\0\1\0CMT1" + tiff),
        ("raf", lambda tiff: b"FUJIFILMCCD-RAW \xff\xd8\xff\xe1\1\0Exif\0\0" + tiff),
    ],
)
def test_a_raw_file_has_its_date_and_camera(describe, tmp_path, ending, wrap):
    tags = exif({ORIGINAL: "2015:06:07 08:09:10", 0x010F: "NIKON CORPORATION", 0x0110: "NIKON D70"})
    (path := tmp_path / f"a.{ending}").write_bytes(wrap(tags.removeprefix(b"Exif\0\0")))
    assert describe(path) == Description(camera="NIKON D70", taken=WHEN)


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("IMG_1.JPG", "IMG_1.JPG.supplemental-metadata.json"),
        ("IMG_1(2).jpg", "IMG_1.jpg(2).json"),
        ("IMG_1(2).jpg", "IMG_1.jpg.supplemental-metadata(2).json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.json"),
        ("PXL_20240107_110258123.MP.jpg", "PXL_20240107_110258123.MP.jpg.supplemental-met.json"),
        ("IMG_1-modifié(2).jpg", "IMG_1.jpg.métadonnées supplémentaires(2).json"),
        ("IMG_1-編集済み.jpg", "IMG_1.jpg..json"),
        ("a" * 47 + "(1).jpg", "a" * 46 + "(1).json"),
        ("a" * 44 + ".jpeg", "a" * 44 + ".j.json"),
        ("a" * 42 + "-bear.jpg", "a" * 42 + ".jpg.json"),
        ("я" * 30 + ".jpg", "я" * 23 + ".json"),
        ("caf\u00e9.nef", "cafe\u0301.XMP"),
    ],
)
def test_sidecars_are_known_by_their_names(photo, sidecar):
    others = ["IMG_1(3).jpg.json", "IMG_12.xmp", "metadata.json"]
    assert Sidecars([sidecar, photo, *others]).of(photo) == [sidecar]


@given(st.lists(st.text(st.characters()) | st.sampled_from(["nan", "1e999", "9999:99:99"])))
def test_any_text_gives_a_description_that_a_database_can_hold(texts):
    found = merged([Fields(*[texts] * len(Fields._fields))])
    assert b"\0" not in " ".join([found.caption or "", *found.keywords]).encode()
    assert found.rating in (None, *range(-1, 6))
