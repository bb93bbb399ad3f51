"""Words that can be read in pictures."""

import json

import pytest

import likewise
from likewise.encoders.reader import Reader
from likewise.records.results import Line, pack_lines
from likewise.retrieval import writing_lookup
from likewise.text import ocr_matching
from tests.support import picture, save_photos, sign

SIGNS = {"horizon": "HORIZON Dairy", "bank": "BANK", "formula": "=cmd <b>Okonkwo</b>"}


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library").resolve()
    photos = save_photos(folder / "photos", range(12))
    for n, text in enumerate([*SIGNS.values(), "STAR"]):
        sign(text, picture(1)).save(photos / f"{100 + n}.png")
    with likewise.open(folder / "collection") as collection:
        collection.index(photos, writing=True)
        yield collection


@pytest.mark.parametrize("words", ["the word Horizon", '"horizon"', "horizon dairy", "'horizn'"])
def test_writing_finds_its_picture_with_its_box_and_its_quote(c, words):
    best = (search := c.search(words, record=False)).hits[0]
    assert (best.writing, search.explain(best).writing) == (SIGNS["horizon"], [SIGNS["horizon"]])
    assert best.box == pytest.approx((0.08, 0.77, 0.63, 0.9), abs=0.07)
    assert search.hits[1].relevance < 0.2


def test_a_word_on_a_sign_is_not_the_thing(c):
    assert c.search("a river bank", record=False).nothing_fits
    assert c.search('"nowhere"', record=False).nothing_fits
    assert c.search("a red star", record=False).hits[0].writing is None


def test_it_is_read_last_resumes_and_follows_its_picture(place, photos):
    def stop(stage, done, total):
        if stage == "Reading":
            assert len(c.search(like=picture(30), record=False).hits) == 10
            raise KeyboardInterrupt

    sign("Larkfield").save(photos / "a.png")
    with likewise.open(place, "classic") as c:
        with pytest.raises(KeyboardInterrupt):
            c.index(photos, writing=True, progress=stop)
        c.index(writing=True)
        assert [hit.path.name for hit in c.search("larkfield").matches()] == ["a.png"]
        c.index(writing=True, progress=stop)  # nothing is left to read
        (photos / "a.png").unlink()
        c.index()
        assert (c.purge(), c.search('"larkfield"').nothing_fits, c.check()) == (1, True, [])


def test_a_word_may_be_read_in_two_but_is_not_found_in_scraps_of_others():
    split = ("market", "MAR KET"), ("market", "the mar ker"), ("bakery", "CITYBAKERY open")
    assert all(ocr_matching.chance(*pair) > 0.5 for pair in split)
    scraps = ("star", "best art"), ("pferd", "köp fer!"), ("ship", "FASHION"), ("goat", "OATHAY")
    assert [ocr_matching.chance(*pair) for pair in scraps] == [0, 0, 0, 0]


def test_near_spellings_count_for_less():
    lines = "Horses here", "THEHORSESHOP", "HORZES", "houses", "nothing"
    chances = [ocr_matching.chance("horses", line) for line in lines]
    assert chances == sorted(set(chances), reverse=True)
    assert (chances[0], chances[-1], ocr_matching.chance("2019", "2018")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("typed", "same", "others"),
    [
        ("INV-2024-00817", ["No. inv 2024/00817.", "INV202400817"], ["INV-2024-00352 00817"]),
        ("0817", ["#0817", "Room0817"], ["00817", "08170", "08 17", "0818"]),
        ("555 0142", ["Tel. 555-0142", "5550142"], ["555 0199", "0142 555", "555 01420"]),
        ("12.50", ["€12,50"], ["1250", "50.12", "112.50"]),
        ("1,250", ["1250", "1.250"], ["12.50", "11,250", "1,250,000"]),
        ("10:10", ["at 10:10"], ["10:15"]),
        ("B52", ["B-52", "b52"], ["B53", "AB52", "B520"]),
        ("４４７１", ["電話4471"], ["4472"]),
    ],
)
def test_a_number_matches_only_itself(typed, same, others):
    [term] = writing_lookup.terms_of(typed)
    chances = [ocr_matching.chance(term, line) for line in same + others]
    assert chances == [1] * len(same) + [0] * len(others)


def test_words_stay_apart_from_numbers():
    assert writing_lookup.terms_of("Café at gate B7, 2 dogs") == [
        "b 7",
        "2",
        "cafe",
        "gate",
        "dogs",
    ]
    assert writing_lookup.terms_of("x" * 40) == ["x" * 40]


def test_only_capitals_look_like_another_alphabet():
    assert [ocr_matching.chance("море", line) for line in ("MOPE", "mope")] == [1, 0]


def store_writing(c, texts, pack=pack_lines):
    """The ids of the images that are given these lines."""
    images = c.sample(len(texts))
    records = {
        image.row: pack([Line(text, (0, 0, 1, 1))])
        for image, text in zip(images, texts, strict=True)
    }
    c._store.row_records.add("writing", records, True)
    return [image.id for image in images]


def found(c, words):
    return {hit.id for hit in c.search(words, record=False, fold=False).matches()}


def test_numbers_and_look_alike_letters_are_found(place, photos):
    with likewise.open(place, "classic") as c:
        c.index(photos)
        texts = "INV-2024-00817", "INV-2024-00352", "B-52", "A7", "PECTOPAH"
        ids = store_writing(c, texts)
        for id_, typed in zip(ids, [*texts[:2], "b52", "A7", "ресторан"], strict=True):
            assert found(c, f'"{typed}"') == {id_}


def test_a_word_is_found_however_many_pictures_hold_it(place, photos, monkeypatch):
    monkeypatch.setattr(writing_lookup, "CANDIDATES", 2)
    with likewise.open(place, "classic") as c:
        c.index(photos)
        ids = store_writing(c, ["Invoice"] * 4)
        assert found(c, '"invoice"') == set(ids)


def test_an_earlier_readers_writing_counts_until_it_is_read_again(place, photos, monkeypatch):
    read = []

    def reader(_, picture):
        read.append(picture)
        return [Line("Plumbing", (0, 0, 1, 1))]

    def stop(stage, done, total):
        if stage == "Reading":
            raise KeyboardInterrupt

    monkeypatch.setattr(Reader, "read", reader)
    with likewise.open(place, "classic") as c:
        c.index(photos, writing=True)
        old = set(store_writing(c, ["Marlowe Plumb"] * 2, lambda its: json.dumps(its).encode()))
        with pytest.raises(KeyboardInterrupt):
            c.index(writing=True, progress=stop)
        assert found(c, '"marlowe"') == old
        read.clear()
        c.index(writing=True)
        c.index(writing=True)
        assert (len(read), found(c, '"marlowe"'), c.check()) == (2, set(), [])
        assert {image.writing for image in c.sample(99)} == {"Plumbing"}
        assert c._store.writing.sharing(ocr_matching.grams("marlowe"), 1, 99) == []


def test_a_quotation_needs_its_number(place, photos):
    with likewise.open(place, "classic") as c:
        c.index(photos)
        ids = store_writing(c, ["Harbour Hotel room 214", "Harbour Hotel room 215"])
        assert found(c, '"Harbour Hotel room 214"') == {ids[0]}
