import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.common.arrays import unit
from likewise.ranking.images import parts
from likewise.ranking.images.moments import Moments


@given(st.integers(48, 800), st.integers(1, parts.PARTS), st.integers(0, 99))
def test_a_record_keeps_directions_boxes_and_products(width, count, seed):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.normal(size=(count, width)) + rng.normal(size=width))
    boxes, probe = rng.random((count, 4)), unit(rng.normal(size=width))
    codes = parts.read([None, parts.pack(vectors, boxes)], width)
    assert parts.present(codes).tolist() == [False, True]
    unpacked = parts.unpack(codes[1:], width)[:count]
    assert (unit(unpacked) * vectors).sum(1).min() > 0.9
    assert np.abs(parts.boxes(codes)[1, :count] - boxes).max() < 0.002
    products = parts.Products(codes)(probe)
    assert not products[0].any()
    assert products[1, :count] == pytest.approx(unpacked @ probe, abs=0.6 / width**0.5)


def test_a_stored_record_always_reads_the_same():
    code = np.frombuffer(hashlib.shake_128().digest(7900), parts.record(768)).copy()
    code["step"], code["scales"] = 0.01, 0.5
    assert parts.unpack(code, 768)[35, :3] == pytest.approx([-1.1204, -1.8463, 0.7655], abs=1e-3)


def test_only_a_videos_best_moment_shines():
    moments = Moments(np.array([1, 3, 4, 5, 6]), np.array([1, 3, 1, 1, 3]), np.arange(5.0))
    rows, scores = np.array([6, 0, 1, 2, 3, 4, 5]), np.array([1, 0, 2, 0, 3, 9, 4.0])
    assert rows[~moments.outshone(rows, scores)].tolist() == [0, 2, 3, 4]
    assert moments.lead(rows).tolist() == [3, 0, 1, 2, 3, 1, 1]
