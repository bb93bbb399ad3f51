import pytest

import likewise
from likewise import LikewiseError
from tests.support import exported, picture


@pytest.mark.parametrize(
    ("encoder", "settings"),
    [
        ("dinov2", {}),
        ("words", {"codebook": "ercf"}),
        ("words", {"codebook": "discriminative", "assignment": "soft"}),
    ],
)
def test_another_encoder_keeps_the_log(place, photos, encoder, settings):
    with likewise.open(place, "classic") as c, likewise.open(place) as other:
        c.index(photos)
        search = other.search(like=[photos / "0.png", picture(30)])
        search.mark(yes=photos / "1.png", no=[photos / "7.png", photos / "8.png"])
        assert c.learn("cpsl").adopted
        log, away = exported(c), (photos / "8.png").rename(photos.with_name("8.png"))
        assert c.reencode(encoder, **settings).updated == 8
        [kept] = exported(c)
        assert kept.pop("stand_ins")
        assert kept.pop("images").items() >= log[0].pop("images").items()
        assert ([kept], c.check(), other.status().encoder, other.status().model) == (
            log,
            [],
            encoder,
            None,
        )
        assert other.search(like=picture(4).resize((220, 220))).hits[0].path.stem in "345"
        away.rename(photos / "8.png")
        assert (c.index().updated, len(other.resume(search.id).hits)) == (1, 5)


def test_vectors_cannot_be_encoded_again(toy):
    with pytest.raises(LikewiseError, match="no picture to encode"):
        toy.reencode("classic")


def test_the_words_encoder_fits_itself_at_the_first_index(tmp_path, photos):
    with likewise.open(tmp_path / "c", "words") as c:
        assert c.index(photos).added == 9
    with likewise.open(tmp_path / "c") as c:
        assert c.search(like=picture(4)).hits[0].path.stem == "4"


def test_an_example_of_an_old_codebook_is_not_read_by_a_new_one(tmp_path, photos):
    with likewise.open(tmp_path / "c", "words") as c:
        c.index(photos)
        search = c.search(like=picture(4).resize((220, 220)))
        nearest = {hit.id for hit in search.hits[:3]}
        c.reencode("words", assignment="soft")
        again = c.search(like=picture(4).resize((220, 220)))
        assert search.entry.like[0]["encoder"] != again.entry.like[0]["encoder"]
        assert c.resume(search.id).hits[0].id in nearest
