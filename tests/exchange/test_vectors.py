import numpy as np
import pytest

import likewise
from likewise import LikewiseError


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
