"""Encoders that users bring: an object, an entry point, or an ONNX model."""

import json
import shutil

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save
from threadpoolctl import threadpool_info, threadpool_limits

import likewise
from likewise import LikewiseError, encoders
from tests.support import ROOT, picture


class Colours(encoders.Encoder):
    """The mean colour of whatever is not white."""

    reads_text = True

    def encode_images(self, pictures):
        return np.array([np.mean(picture, (0, 1)) - np.mean(picture) for picture in pictures])

    def encode_text(self, texts):
        return np.array([[word in text for word in ("red", "green", "blue")] for text in texts])


def stems(search):
    return {hit.path.stem for hit in search.hits}


def test_an_object_is_used_and_missed(tmp_path, photos):
    with likewise.open(tmp_path / "c", Colours()) as c:
        c.index(photos)
        assert (c.status().encoder, stems(c.search("blue", k=3))) == ("Colours", {"2", "5", "8"})
        assert c.encode_text(["red", "green", "red"]).argmax(1).tolist() == [0, 1, 0]
    with likewise.open(tmp_path / "c") as c:
        assert stems(c.search(like=photos / "0.png", k=2)) == {"3", "6"}
        with pytest.raises(LikewiseError, match=r"Colours, is not here.*pass the object"):
            c.search("green")
        c.reencode("classic")
        c.reencode(Colours())
        assert stems(c.search("green", k=3)) == {"1", "4", "7"}


def test_blas_has_one_thread_while_pictures_are_encoded_and_no_longer(tmp_path, photos):
    def threads():
        return {one["num_threads"] for one in threadpool_info() if "numpy" in one["filepath"]}

    class Watching(Colours):
        def encode_images(self, pictures):
            seen.update(threads())
            return super().encode_images(pictures)

    seen = set()
    with threadpool_limits(2, "blas"), likewise.open(tmp_path / "c", Watching()) as c:
        c.index(photos)
        assert (seen, threads()) == ({1}, {2})


def test_faulty_vectors_are_never_stored(tmp_path, photos):
    class Faulty(encoders.Encoder):
        def encode_images(self, pictures):
            return np.full((len(pictures), 3), np.nan)

    with likewise.open(tmp_path / "c", Faulty()) as c:
        with pytest.raises(LikewiseError, match="Faulty must give one row of finite numbers"):
            c.index(photos)
        assert len(c) == 0


def test_vectors_past_the_limit_of_width_are_refused(tmp_path, photos):
    class Wide(encoders.Encoder):
        def encode_images(self, pictures):
            return np.ones((len(pictures), 16_385))

    with likewise.open(tmp_path / "c", Wide()) as c:
        with pytest.raises(LikewiseError, match="the limit is 16,384"):
            c.index(photos)
        assert len(c) == 0


def test_an_entry_point_adds_a_name(tmp_path, photos, monkeypatch, run):
    (info := tmp_path / "site/plugin-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[likewise.encoders]\nhues = hues_plugin:Hues\n")
    (tmp_path / "site/hues_plugin.py").write_text(
        "from tests.encoders.test_own import Colours\nclass Hues(Colours):\n    name = 'hues'\n"
    )
    assert "Unknown encoder 'hues'" in run("index", photos, "--encoder", "hues", status=1)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert "9 added" in run("index", photos, "--encoder", "hues")
    assert set(run("search", "red", "-k", 3).split()) == {str(photos / f"{n}.png") for n in "036"}


def save_model(path, nodes, input_, constants=()):
    output = helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, 3])
    graph = helper.make_graph(nodes, "own", [input_], [output], constants)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=9), path)


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """A folder with a model that gives a picture's mean colour."""
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "exported").mkdir()
    save_model(
        folder / "model.onnx",
        [helper.make_node("ReduceMean", ["pixels"], ["vector"], axes=[2, 3], keepdims=0)],
        helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, 32, 32]),
    )
    settings = {"size": 32, "image_mean": [0.1, 0.2, 0.3], "image_std": [1, 2, 4]}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return folder


def test_an_onnx_model_gets_the_pixels_that_its_config_asks_for(exported, tmp_path):
    expected = (np.mean(picture(1), (0, 1)) / 255 - [0.1, 0.2, 0.3]) / [1, 2, 4]
    with likewise.open(tmp_path / "c", exported) as c:
        assert c.encode(picture(1))[0] == pytest.approx(expected / np.linalg.norm(expected), 0.01)
        with pytest.raises(LikewiseError, match="does not read words"):
            c.encode_text("red")


def add_words(exported, tmp_path, files, length):
    shutil.unpack_archive(ROOT / "tests/fixtures/tiny-models.zip", tmp_path)
    for name in files:
        shutil.copy(tmp_path / "clip" / name, exported)
    table = np.zeros((11, 3), np.float32)
    table[[4, 5, 6], [0, 1, 2]] = 1  # horse, red, barn
    save_model(
        exported / "text_model.onnx",
        [
            helper.make_node("Gather", ["table", "input_ids"], ["tokens"]),
            helper.make_node("ReduceMean", ["tokens"], ["vector"], axes=[1], keepdims=0),
        ],
        helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, length]),
        [numpy_helper.from_array(table, "table")],
    )


@pytest.mark.parametrize(
    ("files", "length"),
    [(["tokenizer.json", "tokenizer_config.json"], 9), (["tokenizer.json"], "tokens")],
)
def test_an_onnx_model_may_read_words(exported, tmp_path, files, length):
    add_words(exported, tmp_path, files, length)
    with likewise.open(tmp_path / "c", exported) as c:
        assert (c.encode_text(["a horse", "Red barn"]) > 0).tolist() == [[1, 0, 0], [0, 1, 1]]


def test_a_text_model_of_a_fixed_length_asks_for_its_filler(exported, tmp_path):
    add_words(exported, tmp_path, ["tokenizer.json"], 9)
    with pytest.raises(LikewiseError, match=r"exactly 9 tokens.*pad_token"):
        encoders.create(exported).encode_text(["a horse"])


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("preprocessor_config.json", '{"size": 64}', "refuses an input of shape"),
        ("preprocessor_config.json", "{}", "needs a preprocessor_config.json"),
        ("model.onnx", "no model", "Cannot load"),
    ],
)
def test_an_unusable_onnx_model_says_why(exported, file, content, cause):
    (exported / file).write_text(content)
    with pytest.raises(LikewiseError, match=cause):
        encoders.create(exported).encode_images([picture()])
