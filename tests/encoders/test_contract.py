import numpy as np
import pytest
from PIL import Image

from likewise import LikewiseError, encoders
from tests.support import picture


@pytest.fixture(scope="module", params=[name for name in encoders.registry() if name != "external"])
def encoder(request):
    made = encoders.create(request.param)
    made.fit(map(picture, range(6)), [])
    return made


def test_a_vector_does_not_depend_on_its_batch(encoder):
    together = encoder.encode_images([picture(0), Image.new("RGB", (90, 60), "white"), picture(1)])
    assert together.dtype == np.float32
    assert together.shape == (3, encoder.width or together.shape[1])
    assert np.array_equal(together[2], encoder.encode_images([picture(1)])[0])


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_any_shape_gives_finite_numbers(encoder, size):
    assert np.isfinite(encoder.encode_images([Image.new("RGB", size)])).all()


def test_a_smaller_copy_is_nearest_to_its_original(encoder):
    originals = [picture(number) for number in (0, 4, 8, 9)]
    vectors = encoder.encode_images(originals)
    copies = encoder.encode_images([original.resize((200, 200)) for original in originals])
    assert np.linalg.norm(copies[:, None] - vectors, axis=2).argmin(1).tolist() == [0, 1, 2, 3]


def test_what_was_fitted_can_be_restored(encoder):
    twin = encoders.create(encoder.name)
    twin.restore(encoder.arrays())
    assert np.array_equal(twin.encode_images([picture(2)]), encoder.encode_images([picture(2)]))


def test_words_are_read_or_refused(encoder):
    if not encoder.reads_text:
        with pytest.raises(LikewiseError, match="does not read words"):
            encoder.encode_text(["red"])
        return
    words = encoder.encode_text(["a red circle", "a green square", "a blue triangle"])
    scores = words @ encoder.encode_images([picture(0), picture(4), picture(8)]).T
    assert scores.argmax(1).tolist() == [0, 1, 2]
