import inspect
import os
import shutil
from dataclasses import fields
from datetime import UTC, date, datetime

import pytest

import likewise
from likewise import LikewiseError, NotFoundError
from likewise.cli import searching
from likewise.exchange.matches import as_csv, details_of
from likewise.records.filters import _NARROWER, Filters
from likewise.server.schemas import NewSearch
from tests.support import exif, exported, picture, save_photos, xmp


@pytest.fixture
def c(place, photos):
    picture(20).resize((90, 300)).save(
        photos / "tall.jpg", exif=exif({0x9003: "1965:03:04 05:06:07"})
    )
    tags = exif({0x9003: "2024:12:31 23:00:00", 0x010F: "Canon", 0x0110: "Canon EOS R5"})
    picture(21).resize((900, 300)).save(photos / "wide.jpg", exif=tags)
    for name, stars in (("1", 2), ("2", 5), ("3", -1)):
        (photos / f"{name}.xmp").write_bytes(xmp(rating=stars))
    save_photos(photos / "a", [30])
    shutil.copy(photos / "4.png", save_photos(photos / "b", [31]) / "twin.png")
    for path in photos.rglob("*.png"):
        os.utime(path, (1e9, 1e9))
    with likewise.open(place, "classic") as collection:
        collection.index(photos)
        yield collection


def found(c, **options):
    return {hit.path.stem for hit in c.search(like=picture(40), k=99, **options).hits}


def test_each_filter(c, photos):
    everything = found(c)
    for options, names in [
        ({"rating": 2}, "1 2"),
        ({"camera": "canon r5"}, "wide"),
        ({"orientation": "portrait"}, "tall"),
        ({"min_size": 301}, "wide"),
        ({"kind": "video"}, ""),
        ({"since": 2024}, "wide"),
        ({"since": "2024-12", "until": 2024}, "wide"),
        ({"until": "1965-03"}, "tall"),
        ({"until": 1964}, ""),
        ({"folder": [photos / "a", photos / "b"]}, "30 31 twin"),
        ({"among": [photos / "5.png", "6.png", "gone.png"]}, "5 6"),
        ({"among": []}, ""),
        ({"among": ["1.png", "2.png"], "rating": 3}, "2"),
    ]:
        assert found(c, **options) == set(names.split()), options
    assert (found(c, kind="photo"), found(c, rating=0)) == (everything, everything - {"3"})


def test_filters_stay_with_a_search(c, photos):
    search = c.search(like=picture(40), among=["1.png", "2.png", "5.png"], rating=1)
    assert len(c.resume(search.id).hits) == len(search.save("best").search().hits) == 2
    assert len(c.resume(search.id, rating=None).hits) == 3


def test_the_log_holds_filters_and_other_options_side_by_side(album, photos):
    [hit] = album.search(like=picture(40), k=1, record=False).hits
    search = album.search(like=picture(40), folder=photos, among=[hit], until=1970, camera=" R5 ")
    expected = {"k": None, "min_relevance": None, "folder": str(photos), "since": None}
    expected |= {"until": 365 * 86_400, "method": "auto", "taught": True, "tag": None}
    expected |= {"without": None, "says": None, "among": [hit.id], "rating": None, "camera": "R5"}
    expected |= {"place": None, "orientation": None, "min_size": None, "kind": None}
    expected |= {"where": None}
    expected |= {"literal": False, "fold": None, "varied": False, "today": str(date.today())}
    [line] = exported(album)
    assert list(line["options"].items()) == list(expected.items())
    assert album.resume(search.id).options == search.with_options().options == search.options


def test_every_filter_has_a_keyword_a_flag_and_an_http_field():
    names = {field.name for field in fields(Filters)}
    assert names <= inspect.signature(likewise.Collection.search).parameters.keys()
    assert names - {"folder"} <= inspect.signature(searching.search).parameters.keys()
    assert names <= NewSearch.model_fields.keys()
    assert names - {"tag"} == _NARROWER.keys()


def test_a_bad_filter_is_named(album, photos):
    for options, error, cause in [
        ({"folder": photos / "typo"}, NotFoundError, "has no folder"),
        ({"folder": photos.with_name("collection")}, NotFoundError, "has no folder"),
        ({"rating": 6}, LikewiseError, "stars"),
        ({"orientation": "tall"}, LikewiseError, "portrait"),
        ({"since": "2024-13"}, LikewiseError, "not a date"),
    ]:
        with pytest.raises(error, match=cause):
            found(album, **options)


def test_an_old_date_is_exported_and_a_corrected_file_time_is_taken_up(c, photos):
    assert b"1965-03-04 05:06:07" in as_csv(details_of(c.sample(99)))
    os.utime(photos / "5.png", (0, datetime(2010, 5, 5, tzinfo=UTC).timestamp()))
    c.index()
    assert found(c, since=2010, until=2010) == {"5"}
