"""Dates, places, names of files and filters alone, on a collection."""

import json
import subprocess
from datetime import UTC, datetime

import pytest
from PIL import Image

import likewise
from tests.support import as_file, exif, exported, film, picture

LISBON, AREZZO = (38.7139, -9.1394), (43.4674, 11.8851)


def located(when, position):
    (tags := Image.Exif()).load(exif({0x9003: when}))
    latitude, longitude = ((abs(angle), 0.0, 0.0) for angle in position)
    tags.get_ifd(0x8825).update({1: "N", 2: latitude, 3: "EW"[position[1] < 0], 4: longitude})
    return tags


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    """Photo n is from month n of 2008. The first six are from Lisbon, and the rest from Arezzo."""
    folder = tmp_path_factory.mktemp("library").resolve()
    (photos := folder / "photos").mkdir()
    for n in range(1, 13):
        tags = located(f"2008:{n:02}:10 12:00:00", LISBON if n <= 6 else AREZZO)
        picture(n).save(photos / f"IMG_{5900 + n}.jpg", exif=tags)
    with likewise.open(folder / "collection") as collection:
        collection.index(photos)
        yield collection


def numbers(hits):
    return [int(hit.path.stem[-2:]) for hit in hits]


def matches(c, text, **options):
    return sorted(numbers(c.search(text, record=False, **options).matches()))


def test_a_date_narrows_and_hides_nothing(c):
    search = c.search("something red between February and July 2008", record=False)
    assert (sorted(numbers(search.hits[:2])), len(search.hits)) == ([3, 6], 12)
    assert sorted(numbers(search.matches())) == [3, 6]
    assert c.search("something red in October 1999", record=False).nothing_fits
    assert c.search("in October 2008", literal=True, record=False).request.since is None


def test_dates_and_filters_alone_list_the_newest_first(c):
    assert numbers(c.search("autumn 2008", record=False).hits) == [11, 10, 9]
    search = c.search(since="2008-10", until="2008-12")
    assert (numbers(search.hits), search.remaining) == ([12, 11, 10], (3, 3, 3))
    search.mark(yes=search.hits[2], no=search.hits[1])
    tag = search.save("late")
    assert numbers(tag.matches()) == numbers(c.search("late", record=False).matches()) == [10, 12]
    assert search.explain(search.hits[0]).relevance == 1
    assert c.import_log(as_file(exported(c))).searches == 0


def test_last_summer_is_counted_from_when_it_was_asked(c):
    line = {
        "id": "old",
        "text": "last summer",
        "time": datetime(2009, 2, 1, tzinfo=UTC).timestamp(),
    }
    c.import_log(as_file([line]))
    assert numbers(c.resume("old").hits) == [8, 7, 6]


@pytest.mark.parametrize("name", ["Italy", "italia", "Tuscany", "Arezzo", "photos from Italien"])
def test_a_place_is_found_by_any_of_its_names(c, name):
    assert matches(c, name) == list(range(7, 13))


def test_a_place_goes_with_things_and_is_a_filter(c):
    assert matches(c, "something red in Lisboa") == [3, 6]
    search = c.search(place="Lissabon, Portugal", record=False)
    assert (numbers(search.hits), search.hits[0].place) == ([6, 5, 4, 3, 2, 1], "Lisbon, Portugal")
    assert not c.search(place="Lisbon, Italy", record=False).hits


def test_no_export_holds_a_position(c, tmp_path):
    tag = c.search(place="Italy").save("italy")
    tag.export(tmp_path / "a.jsonl")
    c.tags.write_sidecars(tmp_path, ["italy"])
    c.export_log(tmp_path / "log.jsonl")
    texts = [file.read_text() for file in tmp_path.iterdir()]
    assert (len(texts), any("43.46" in text or "GPS" in text for text in texts)) == (8, False)


@pytest.mark.parametrize("name", ["IMG_5910", "img_5910.JPG"])
def test_a_files_name_finds_it(c, name):
    search = c.search(name, record=False)
    assert (numbers(search.matches()), search.nothing_fits) == ([10], False)


def test_what_must_not_show_may_stand_alone(c):
    assert {n % 3 for n in numbers(c.search("without red", k=4, record=False).hits)} <= {1, 2}


def test_positions_in_videos_sidecars_and_takeout(album, photos):
    tags = {"location": "+40.7580-073.9855/", "creation_time": "2019-07-05T02:15:03Z"}
    film(photos / "a.mp4", [picture(30)], tags=tags)
    position = {"latitude": 48.8584, "longitude": 2.2945}
    (photos / "0.png.json").write_text(json.dumps({"title": "0.png", "geoData": position}))
    angles = "-XMP:GPSLatitude=-33.8568", "-XMP:GPSLongitude=151.2153"
    subprocess.run(["exiftool", "-q", *angles, photos / "1.xmp"], check=True)
    album.index()
    found = {hit.path.stem: hit for hit in album.search(min_size=1).hits if hit.place}
    towns = {name: hit.place.partition(",")[0] for name, hit in found.items()}
    assert towns == {"a": "New York City", "0": "Paris", "1": "Sydney"}
    assert found["a"].taken == datetime(2019, 7, 4, 22, 15, 3, 0, UTC).timestamp()


def test_the_command_says_how_it_read_the_words(album, run):
    assert len(run("search", "--kind", "photo").split()) == 9
    found = json.loads(run("search", "since 1999", "--json"))
    assert (found["request"]["since"], len(found["hits"])) == (915148800, 9)
