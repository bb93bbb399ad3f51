"""Words that can be read in pictures."""

import pytest

import likewise
from likewise.text import spelling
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


def test_near_spellings_count_for_less():
    lines = "Horses here", "THEHORSESHOP", "HORZES", "houses", "nothing"
    chances = [spelling.chance("horses", spelling.words_of(line)) for line in lines]
    assert chances == sorted(set(chances), reverse=True)
    assert (chances[0], chances[-1], spelling.chance("2019", ["2018"])) == (1, 0, 0)
