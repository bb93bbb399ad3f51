"""Dates, places, names of files and filters alone, on a collection."""

import json
import subprocess
import time
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from PIL import Image
from sqlalchemy import MetaData

import likewise
from likewise.store import connect, migrations
from tests.support import as_file, exif, exported, film, ids, picture, save_photos, xmp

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


def test_a_date_is_a_filter(c):
    search = c.search("something red between February and July 2008", record=False)
    assert sorted(numbers(search.hits[:2])) == sorted(numbers(search.matches())) == [3, 6]
    assert sorted(numbers(search.hits)) == [2, 3, 4, 5, 6, 7]
    assert {*numbers(search.suggest()), *numbers(search.borderline())} <= {2, 3, 4, 5, 6, 7}
    assert (search.remaining.high <= 6, search.filtered_out) == (True, None)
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


def test_a_search_keeps_the_askers_day(c):
    search = c.search("yesterday", today="2008-03-11")
    for one in (search, c.resume(search.id), search.save("the day before").search()):
        assert numbers(one.hits) == [3]
    with pytest.raises(likewise.LikewiseError, match="'soon' is not a day"):
        c.search("yesterday", today="soon")


@pytest.mark.parametrize("name", ["Italy", "italia", "Tuscany", "Arezzo", "photos from Italien"])
def test_a_place_is_found_by_any_of_its_names(c, name):
    assert matches(c, name) == list(range(7, 13))


def test_a_place_goes_with_things_and_is_a_filter(c):
    assert matches(c, "something red in Lisboa") == [3, 6]
    search = c.search(place="Lissabon, Portugal", record=False)
    assert (numbers(search.hits), search.hits[0].place) == ([6, 5, 4, 3, 2, 1], "Lisbon, Portugal")
    assert not c.search(place="Lisbon, Italy", record=False).hits


def test_places_are_all_met_unless_they_are_alternatives(c):
    assert matches(c, "in Lisbon, Portugal") == matches(c, "in Lisbon or France") == [*range(1, 7)]
    assert (matches(c, "in Lisbon, Italy"), len(matches(c, "in Lisbon and Italy"))) == ([], 12)


@pytest.mark.parametrize(
    ("text", "options", "filters"),
    [
        (" in France", {}, ["in France"]),
        (" in Tokyo in 2008", {}, ["in Tokyo", "1 Jan 2008 to 31 Dec 2008"]),
        (" in Italy", {"until": "2008-03", "rating": 0}, ["in Italy", "until 2008-03-31"]),
        ("", {"camera": "Acme", "among": []}, ["among 0 listed images", "camera Acme"]),
    ],
)
def test_filters_that_leave_nothing_are_named(c, text, options, filters):
    search = c.search(f"something red{text}", record=False, **options)
    assert (search.hits, search.matches(), search.nothing_fits) == ([], [], True)
    assert (search.request.words, search.filtered_out.filters[:2]) == ("something red", filters)
    assert search.filtered_out.matches == len(matches(c, "something red")) > 0


def test_filters_that_leave_only_misses_or_stand_alone(c):
    search = c.search("something red in February 2008", record=False)
    search.mark(no=search.hits)
    assert search.filtered_out.filters == ["1 Feb 2008 to 29 Feb 2008"]
    assert str(c.search("in France", record=False).filtered_out) == (
        "Nothing matches within these filters: in France. Without them, 12 images would match."
    )
    assert c.search("a submarine", record=False).filtered_out is None


def test_a_piece_that_is_turned_into_words_stays_so(c):
    search = c.search("something red in France since May 2008", literal="in France")
    tag = search.save("french")
    for one in (search, c.resume(search.id), tag.search(), c.search("french", record=False)):
        assert (one.request.words, one.request.places) == ("something red in France", ())
        assert min(numbers(one.hits)) == 5
    assert c.import_log(as_file(exported(c))).searches == 0
    assert c.resume(search.id, literal=False).request.places == ("France",)


def test_folders_and_descriptions_name_places_and_folders_are_filters(tmp_path, photos):
    for number, name in enumerate(("Lisbon 2019", "Turkey 2020", "shop"), 12):
        save_photos(photos / name, [number])
    save_photos(photos / "shop", [0])
    for number, caption in ((1, "A tram in Lisbon"), (2, "a roast turkey"), (3, "Turkey by night")):
        (photos / f"{number}.xmp").write_bytes(xmp(caption))
    with likewise.open(tmp_path / "collection") as c:
        c.index(photos)

        def found(text):
            return sorted(str(hit.path.relative_to(photos)) for hit in c.search(text).hits)

        assert found("shapes in Lisbon") == ["1.png", "Lisbon 2019/12.png"]
        assert found("shapes in Turkey") == ["3.png", "Turkey 2020/13.png"]
        assert found("shapes in the shop folder") == ["shop/0.png", "shop/14.png"]
        assert len(found("shapes in the shop")) == len(found("shapes in Japan")) == 12


def test_borderline_images_are_unmarked_and_few(c):
    search = c.search("something red", record=False)
    search.mark(no=search.borderline())
    assert not {*ids(search.borderline())} & {*search.entry.no}
    assert (len(search.borderline(2)) <= 2, search.borderline(0)) == (True, [])
    assert c.search("in 2008", record=False).borderline() == []


def test_no_export_holds_a_position(c, tmp_path):
    tag = c.search(place="Italy").save("italy")
    tag.export(tmp_path / "a.jsonl")
    c.tags.write_sidecars(tmp_path, ["italy"])
    c.export_log(tmp_path / "log.jsonl")
    texts = [file.read_text() for file in tmp_path.iterdir()]
    assert (len(texts), any("43.46" in text or "GPSL" in text for text in texts)) == (8, False)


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


def test_a_photo_is_found_by_its_district_and_after_a_comma(album, photos):
    for number, position in ((30, (45.504, -73.556)), (31, (41.889, 12.47))):
        picture(number).save(photos / f"{number}.jpg", exif=located("2008:01:01", position))
    album.index()
    for name in ("Montréal", "montréal", "Montreal", "Québec"):
        assert numbers(album.search(f"photos, {name}").hits) == [30]
    for search in (album.search("in Trastevere"), album.search(place="Trastevere, Roma")):
        assert [hit.place for hit in search.hits] == ["Rome, Lazio, Italy"]


def test_an_upgrade_has_the_files_described_again_once(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    picture(30).save(photos / "30.jpg", exif=located("2008:01:01", (41.8986, 12.4769)))
    with likewise.open(tmp_path / "new", "classic") as c:
        c.index(photos, writing=False)
    with closing(connect(tmp_path / "old", create=True)) as old, old.write() as writer:
        migrations.upgrade(writer, 5)
        (format_5 := MetaData()).reflect(writer)
        tables = (t for t in format_5.sorted_tables if t.name not in ("alembic_version", "audits"))
        with closing(connect(tmp_path / "new", create=False)) as new, new.read() as reader:
            for table in tables:
                for row in reader.execute(table.select()).mappings():
                    writer.execute(table.insert(), dict(row))
        writer.execute(format_5.tables["descriptions"].update(), {"location": "Vatican City"})
        writer.execute(format_5.tables["images"].update(), {"taken": 0})
    with likewise.open(tmp_path / "old") as c:
        assert numbers(c.search(place="Vatican City").hits) == [30]
        assert [str(c.index(writing=False)) for _ in "12"] == ["1 described.", "1 unchanged."]
        assert numbers(c.search("in Rome in 2008").hits) == [30]
        assert not c.search(place="Vatican City").hits


def test_a_date_can_be_left_out(c):
    assert matches(c, "not between February and November 2008") == [1, 12]


def test_today_and_a_files_own_time_go_by_this_machines_zone(album, photos, zone):
    zone("WEST+12" if datetime.now(UTC).hour < 11 else "EAST-14")
    save_photos(photos, [30])
    album.index()
    search = album.search("today")
    assert datetime.fromtimestamp(search.request.since, UTC).date() == date.today()
    assert 30 in [int(hit.path.stem) for hit in search.hits]


@pytest.fixture
def zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


def test_the_command_says_how_it_read_the_words(album, run):
    assert len(run("search", "--kind", "photo").split()) == 9
    found = json.loads(run("search", "since 1999", "--json"))
    assert (found["request"]["since"], len(found["hits"])) == (915148800, 9)


def test_a_foreign_without_stays_words_if_a_description_has_the_phrase(album, photos):
    picture(40).save(photos / "leche sin lactosa.jpg")
    picture(41).save(photos / "nata con fresas sin gluten.jpg")
    album.index()
    assert album.search("leche sin lactosa", record=False).request.without == ()
    assert album.search("nata sin fresas", record=False).request.without == ("fresas",)
