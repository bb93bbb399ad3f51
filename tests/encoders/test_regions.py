import numpy as np

from likewise.common.arrays import unit
from likewise.encoders.neural import regions


def test_a_far_echo_of_a_thing_does_not_move_its_box(monkeypatch):
    monkeypatch.setattr(regions, "PARTS", 2)
    background, thing = np.eye(2, 16, dtype=np.float32)
    tokens = background + np.random.default_rng(0).normal(0, 0.02, (10, 10, 16)).astype("f4")
    tokens[1:3, 2:5] = tokens[9, 9] = thing
    vectors, boxes = regions.merge(tokens.reshape(100, 16))
    assert np.allclose(boxes[np.argmax(unit(vectors) @ thing)], (0.2, 0.1, 0.5, 0.3), atol=0.02)
