from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import likewise
from likewise import LikewiseError
from tests.support import exported, picture


@pytest.mark.parametrize("name", ["v.npz", "v.npy"])
def test_vectors_go_out_and_come_in(toy, tmp_path, name):
    assert toy.export_vectors(tmp_path / name) == 320
    with likewise.open(tmp_path / "other", "external") as other:
        assert other.import_vectors(tmp_path / name) == len(other) == 320
        assert other.search(like="3").hits == toy.search(like="3").hits


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"ids": ["a", "b"], "vectors": [[1] * 32, [np.nan] * 32]}, "Vector 2 holds NaN"),
        ({"ids": ["a"], "vectors": [[0] * 32]}, "all zeros"),
        ({"ids": ["a"], "vectors": [[1, 2]]}, "have 2 numbers each"),
        ({"ids": ["a", "a"], "vectors": np.ones((2, 32))}, "'a' is given 2 times"),
        ({"ids": ["a"], "vectors": np.ones((2, 32))}, "1 ids for 2 vectors"),
        ({"ids": np.array(["a"], object), "vectors": np.ones((1, 32))}, "Python objects"),
        ({"vectors": np.ones((1, 32))}, "no ids"),
    ],
)
def test_bad_vectors_are_refused_whole(toy, tmp_path, arrays, cause):
    np.savez(tmp_path / "v.npz", **arrays)
    with pytest.raises(LikewiseError, match=cause):
        toy.import_vectors(tmp_path / "v.npz")
    assert len(toy) == 320


def test_a_backup_is_of_one_moment(toy_anywhere, tmp_path):
    search = toy_anywhere.search(like="0")
    search.mark(yes=1, no=101)
    with ThreadPoolExecutor(1) as pool:
        marking = pool.map(lambda row: search.mark(yes=row, no=100 + row), range(2, 60))
        toy_anywhere.copy_to(tmp_path / "backup")
        list(marking)
    with likewise.open(tmp_path / "backup") as backup:
        [line] = exported(backup)
        assert (len(line["yes"]), len(backup), backup.check()) == (len(line["no"]), 320, [])
    with pytest.raises(LikewiseError, match="holds a collection already"):
        toy_anywhere.copy_to(tmp_path / "backup")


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
        assert (exported(c), c.check(), other.status().encoder, other.status().model) == (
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
