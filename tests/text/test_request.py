from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.text import request

TODAY = date(2024, 3, 13)  # a Wednesday
PLACES = {"lisbon": "Lisbon", "roma": "Rome", "nice": "Nice", "orange": "Orange", "paris": "Paris"}


class Library:
    def has_photos(self, during):
        return any(end > datetime(2000, 1, 1, tzinfo=UTC).timestamp() for _, end in during)

    def is_said(self, phrase):
        return phrase == "no entry"

    def is_described(self, phrase):
        return phrase == "sin lactosa"

    def is_name(self, word):
        return word in ("June", "Avril")

    def places(self, names):
        return {name: PLACES[name.lower()] for name in names if name.lower() in PLACES}

    def famous_place(self, name):
        return name if name in ("France", "Jordan", "China", "Turkey") else None

    def folders(self):
        return ["/p", "/p/Kitchen", "/p/shop", "/p/old/shop", "/p/Lisbon 2019", "/p/a (b)"]


def read(text, *literal):
    return request.read(text, TODAY, Library(), literal)


def day(seconds):
    return seconds and datetime.fromtimestamp(seconds, UTC).date().isoformat()


def test_every_kind_of_piece_at_once():
    found = read("horses in Lisbon last summer, with no riders")
    assert (found.shows, found.places, found.without) == (("horses",), ("Lisbon",), ("riders",))
    assert [piece.rest for piece in found.pieces] == [
        "horses last summer, with no riders",
        "horses in Lisbon, with no riders",
        "horses in Lisbon last summer",
    ]


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("October 2008", "2008-10-01", "2008-11-01"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("last winter", "2023-12-01", "2024-03-01"),
        ("two summers ago", "2022-06-01", "2022-09-01"),
        ("July 4th, 2019", "2019-07-04", "2019-07-05"),
        ("25/12/2019", "2019-12-25", "2019-12-26"),
        ("between May and July 2019", "2019-05-01", "2019-08-01"),
        ("2015-2017", "2015-01-01", "2018-01-01"),
        ("since March 2020", "2020-03-01", None),
        ("taken before 2010", None, "2010-01-01"),
        ("last weekend", "2024-03-09", "2024-03-11"),
        ("yesterday", "2024-03-12", "2024-03-13"),
        ("the past 3 months", "2023-12-13", "2024-03-14"),
        ("photos from the 2010s", "2010-01-01", "2020-01-01"),
    ],
)
def test_dates(text, since, until):
    for typed, shows in ((text, ()), (f"dogs, {text.removeprefix('photos ')}", ("dogs",))):
        found = read(typed)
        assert (day(found.since), day(found.until), found.shows) == (since, until, shows)


def test_a_winter_with_a_year_is_either_winter_and_not_the_summer_between():
    spans = [tuple(map(day, span)) for span in read("winter 2019 skiing").spans]
    assert spans == [("2018-12-01", "2019-03-01"), ("2019-12-01", "2020-03-01")]


@pytest.mark.parametrize(
    ("text", "shows", "without"),
    [
        ("kitchen without anyone", "kitchen", ["people"]),
        ("pizza but not with people in it", "pizza", ["people"]),
        ("a room with nobody in it", "a room", ["people"]),
        (
            "a street with no cars, bikes or buses at night",
            "a street at night",
            ["cars", "bikes", "buses"],
        ),
        ("a man who is not wearing a hat", "a man", ["hat"]),
        ("a man with no shirt riding a bike", "a man riding a bike", ["shirt"]),
        ("a table that doesn’t have any food on it", "a table", ["food"]),
        ("animals except dogs and no cats", "animals", ["dogs", "cats"]),
        ("beach -people", "beach", ["people"]),
        ("beach no people", "beach", ["people"]),
        ("ramen no egg", "ramen", ["egg"]),
        ("paella with no chorizo", "paella", ["chorizo"]),
        ("Küche ohne Menschen", "Küche", ["people"]),
        ("Straße ohne Autos und Räder bei Nacht", "Straße bei Nacht", ["Autos", "Räder"]),
        ("Mann ohne roten Hut", "Mann", ["roten Hut"]),
        ("plage sans personne", "plage", ["people"]),
        ("homme sans lunettes de soleil dans la rue", "homme dans la rue", ["lunettes de soleil"]),
        ("rue sans voitures et sans vélos", "rue", ["voitures", "vélos"]),
        ("playa sin personas de noche", "playa de noche", ["people"]),
        ("calle sin coches ni motos", "calle", ["coches", "motos"]),
        ("men sans shirts", "men", ["shirts"]),
        ("céu sem nuvens", "céu", ["nuvens"]),
        ("улица без машин", "улица", ["машин"]),
        ("Strand, keine Menschen", "Strand", ["people"]),
        ("plage sans aucun bateau", "plage", ["bateau"]),
        ("plage, pas de voitures", "plage", ["voitures"]),
        ("没有人和车的街道", "街道", ["people", "车"]),
        ("海滩，没有人", "海滩", ["people"]),
        ("雲のない青空", "青空", ["雲"]),
        ("誰もいない海", "海", ["people"]),
    ],
)
def test_what_must_not_show(text, shows, without):
    assert (read(text).shows, list(read(text).without)) == ((shows,), without)


@pytest.mark.parametrize(
    ("text", "shows", "writing"),
    [
        ("the word Horizon", (), "Horizon"),
        ("“no entry in May 2019”", (), "no entry in May 2019"),
        ("a sign that says open late", ("a sign",), "open late"),
    ],
)
def test_writing(text, shows, writing):
    assert (read(text).shows, read(text).writing, len(read(text).pieces)) == (shows, (writing,), 1)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "no parking sign",
            "a no entry sign",
            "no entry",
            "no smoking",
            "Doctors Without Borders",
        ),
        *("a 1960s car", "a protest march", "June", "a forest in winter", "christmas tree", "1984"),
        *("the last supper", "bus number 2000", "a man in orange", "a nice beach", "Paris Hilton"),
        *("black and white dog", "a dog's owner's hat", "a t-shirt"),
        *("A boy in Jordan shoes", "a toy made in China", "turkey", "a letter from Jordan"),
        *("a man in Paris shorts", "a portrait of Jack Paris", "2010 people", "Theresa May"),
        *("a cat in the kitchen", "papers in the red folder", "papers in a shop folder"),
        *("a map of Paris", "fields outside Lisbon"),
        *("Sin City poster", "rugby sin bin", "original sin michelangelo", "pollen sem image"),
        *("a sans serif logo", "comic sans meme", "sans souci palace", "Orang utan sumatra"),
        *("Keine Panik poster", "ballet pas de deux", "有没有猫", "人が少ない海", "洋なしの写真"),
        *("Ohne Titel", "leche sin lactosa", "the Mars 2020 rover", "Cinco de Mayo 2019 parade"),
        *(
            "barco no mar",
            "Cavalo no campo",
            "gato no sofa",
            "hotel no Porto",
            "perro que no corre",
        ),
        "A dog runs over the grass and a boy jumps over a fence.",
    ],
)
def test_words_that_only_look_like_more_stay_as_they_are(text):
    assert read(text) == request.Request.literal(text)


def test_places_and_lists():
    for text, words, places in [
        ("Roma trams", "trams", ("Rome",)),
        ("a beach in Nice", "a beach", ("Nice",)),
        ("A bus in France.", "A bus", ("France",)),
        ("people in Paris walking", "people walking", ("Paris",)),
        ("a bus in Paris, France at night", "a bus at night", ("Paris", "France")),
        ("flowers, Nice", "flowers", ("Nice",)),
        ("flowers, France", "flowers", ("France",)),
        ("photos from Turkey", "", ("Turkey",)),
    ]:
        assert (read(text).words, read(text).places) == (words, places)
        assert not read(text).in_any_place
    assert not read("ham, turkey").pieces
    either = read("a bus in Lisbon, Paris or China at night")
    assert (either.words, len(either.places), either.in_any_place) == ("a bus at night", 3, True)
    assert read("a cat and a dog").shows == ("a cat", "a dog")
    assert read("a castle at night").clauses == ["a castle", "at night"]
    assert read("two old men sit on a bench").clauses == ["two old men sit on a bench"]


@pytest.mark.parametrize(
    ("text", "folders"),
    [
        ("peppers in the shop folder", ("/p/shop", "/p/old/shop")),
        ("peppers folder:shop", ("/p/shop", "/p/old/shop")),
        ("in folder kitchen, peppers", ("/p/Kitchen",)),
        ('peppers from the folder called "Lisbon 2019"', ("/p/Lisbon 2019",)),
        ("peppers in my a (b) folder", ("/p/a (b)",)),
    ],
)
def test_folders(text, folders):
    assert (read(text).words, read(text).folders, len(read(text).pieces)) == ("peppers", folders, 1)


def test_a_year_that_ends_a_phrase_is_a_date():
    assert (read("dogs 2019").words, day(read("dogs 2019").since)) == ("dogs", "2019-01-01")


def test_each_piece_goes_back_to_words_alone():
    text = 'a sign "open in May" Lisbon last summer in the shop folder, with no riders'
    whole = read(text)
    assert (len(whole.pieces), whole.unfiltered) == (5, 'a sign "open in May" with no riders')
    for piece in whole.pieces:
        found = read(text, piece.typed)
        assert found.pieces == tuple(one for one in whole.pieces if one != piece)
        assert found.words == f"a sign {piece.typed}"
    assert read("a bus in France", "france") == request.Request.literal("a bus in France")


WORDS = 'no not with in May 2019 last the word " , - and or 31 0 999 years ago Nice since a to 90s'


@given(st.lists(st.sampled_from(WORDS.split()), max_size=300).map(" ".join) | st.text())
def test_any_text_is_read_into_a_bounded_request(text):
    found = read(text)
    assert max(len(found.pieces), len(found.without)) <= request.MOST_PIECES
    assert not read(text, *(piece.typed for piece in found.pieces)).pieces
    assert all(start < end for start, end in found.spans)
