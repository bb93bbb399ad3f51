import json
import os
import pickle
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import likewise
from likewise import LikewiseError, encoders
from likewise.common.arrays import unit
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.graph import CLIP, Dense, Graph
from likewise.encoders.neural.named import DINOv2
from likewise.encoders.neural.published import Published
from likewise.encoders.neural.session import open_session
from tests.support import ROOT, command, picture

RECORDED = np.load(ROOT / "tests/fixtures/transformers.npz")
TINY = ["clip", "siglip-odd-side", "dinov2-gated", "dinov2-registers"]


def agreement(encoder, name):
    """The least cosine between the encoder's vectors and those that transformers gave."""
    ours = encoder.encode_images(list(map(Image.fromarray, RECORDED["pictures"])))
    cosines = [*(ours * unit(RECORDED[name])).sum(1)]
    if f"{name}_text" in RECORDED:
        ours = encoder.encode_text(RECORDED["texts"].tolist())
        cosines += [*(ours * unit(RECORDED[f"{name}_text"])).sum(1)]
    assert ours.shape[1] == encoder.width
    return min(cosines)


ROUNDED = pytest.mark.xfail(reason="On the worst input, eight bits keep a cosine of 0.95 to 0.97.")


@pytest.mark.parametrize(
    ("precision", "cosine"),
    [("float32", 0.999), ("int8", 0.95), pytest.param("int8", 0.98, marks=ROUNDED)],
)
@pytest.mark.parametrize("name", ["siglip2", "siglip", "dinov2"])
def test_named_models_agree_with_transformers(name, precision, cosine):
    assert agreement(encoders.create(name, encoders.Runtime(precision)), name) > cosine


@pytest.mark.parametrize(("precision", "cosine"), [("float32", 0.99999), ("int8", 0.995)])
@pytest.mark.parametrize("name", TINY)
def test_any_layout_agrees_with_transformers(tiny, name, precision, cosine):
    assert agreement(encoders.create(tiny / name, encoders.Runtime(precision)), name) > cosine


@pytest.mark.parametrize("name", ["siglip2", "siglip"])
def test_a_short_name_means_what_the_publisher_describes(name):
    short = encoders.create(name)
    read = Published.read(short.checkpoint, short.runtime)
    assert (read.layout, read.logit()) == (short.layout, pytest.approx(short.logit(), abs=0.01))
    assert encoders.create(short.checkpoint.repository).identity == short.identity


def test_released_identities_stand():
    assert [list(encoders.create(name).identity.values()) for name in ("siglip", "dinov2")] == [
        ["siglip", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "bicubic to 224 x 224"],
        ["dinov2", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "bicubic to 112 x 112"],
    ]


def test_a_name_on_the_hub_is_held_to_its_commit(tmp_path, photos):
    with likewise.open(tmp_path / "c", "facebook/dinov2-small") as c:
        c.index(photos)
    with likewise.open(tmp_path / "c") as c:
        assert c.search(like=picture(4).resize((200, 200))).hits[0].path.stem == "4"
    assert encoders.create("facebook/dinov2-small").identity == {
        "name": "facebook/dinov2-small",
        "revision": DINOv2().revision,
        "preprocessing": "bicubic to 256 on the shorter side, cropped to 224 x 224",
    }


def test_a_models_folder_may_move_but_not_change(tiny, tmp_path, photos):
    with likewise.open(tmp_path / "c", tiny / "clip") as c:
        c.index(photos)
        words = c.encode_text("a horse")
    moved = (tiny / "clip").rename(tiny / "moved")
    with likewise.open(tmp_path / "c") as c:
        assert len(c.search(like=photos / "0.png").hits) == 8
        with pytest.raises(LikewiseError, match=r"folder has gone.*--weights"):
            c.search("a barn")
    for way in ({"weights": moved}, {"encoder": moved}):
        with likewise.open(tmp_path / "c", **way) as c:
            assert np.array_equal(c.encode_text("a horse"), words)
    shutil.copytree(tiny / "siglip-odd-side", tiny / "clip")
    with likewise.open(tmp_path / "c") as c, pytest.raises(LikewiseError, match="another revision"):
        c.encode(picture())


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"model_type": "resnet"}, "'resnet' is not supported.*SigLIP 2.*onnx"),
        ("config.json", {"hidden_act": "relu"}, "'relu' is not supported"),
        ("config.json", {"num_hidden_layers": 5}, "do not fit its config"),
        ("config.json", {"hidden_size": "wide"}, "config files.*unusable"),
        ("preprocessor_config.json", {"crop_size": {"height": 7, "width": 14}}, "square"),
        ("preprocessor_config.json", None, "has no preprocessor_config.json"),
        ("model.safetensors", None, "has no model.safetensors.*DINOv2"),
    ],
)
def test_an_unusable_model_says_why(tiny, file, change, cause):
    path = tiny / "dinov2-registers" / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change)) if change else path.unlink()
    with pytest.raises(LikewiseError, match=cause):
        encoders.create(path.parent).load()


def test_a_loaded_encoder_can_travel_to_a_worker(tiny):
    vectors = (encoder := encoders.create(tiny / "clip")).encode_images([picture()])
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).encode_images([picture()]), vectors)


def test_a_new_collection_takes_the_model_whose_weights_are_given(tmp_path):
    with likewise.open(tmp_path / "a", weights=DINOv2().checkpoint.weights()[0].parent) as c:
        assert c.status().encoder == "dinov2"
    with likewise.open(tmp_path / "b") as c:
        c.add_vectors(["own"], np.ones((1, 768)))
        assert (c.status().encoder, len(c)) == ("siglip2", 1)


def test_the_largest_int8_products_do_not_saturate(tmp_path):
    weight = np.random.default_rng(0).uniform(0.5, 1, (64, 96))
    with (tmp_path / "data").open("wb") as tensors:
        graph = Graph("int8", tensors, "data")
        layer = Dense(weight.astype(np.float32), np.zeros(96, np.float32))
        [output] = graph.dense_of_normalised("input", layer)
    (tmp_path / "model").write_bytes(graph.serialise(np.float32, (64,), vector=output))
    session = open_session(tmp_path / "model", "cpu")
    [found] = session.run(None, {"input": np.full((4, 64), CLIP, np.float32)})
    assert found[0] == pytest.approx(CLIP * weight.sum(0), rel=0.01)


@pytest.mark.parametrize("pattern", ["*.onnx", "*.data", "*.json"])
def test_a_damaged_cache_is_rebuilt(tiny, tmp_path, pattern):
    before = encoders.create(tiny / "clip").encode_text(["a horse"])
    files = list((tmp_path / "cache").rglob(pattern))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    assert np.array_equal(encoders.create(tiny / "clip").encode_text(["a horse"]), before)


def test_zeros_among_the_converted_weights_are_noticed(tiny, tmp_path):
    before = encoders.create(tiny / "clip").encode_text(["a horse"])
    [file] = (tmp_path / "cache").rglob("*.data")
    file.write_bytes((data := file.read_bytes())[: len(data) // 3].ljust(len(data), b"\0"))
    assert np.array_equal(encoders.create(tiny / "clip").encode_text(["a horse"]), before)


def test_two_that_need_a_graph_at_once_convert_it_once(tiny, caplog):
    caplog.set_level("INFO")
    both = [encoders.create(tiny / "clip") for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda one: one.encode_text(["a horse"]), both)
    assert np.array_equal(first, second)
    assert (caplog.text.count("Converting"), "damaged" in caplog.text) == (1, False)


def test_half_a_download_is_never_used(tiny, tmp_path):
    for folder in (tmp_path, tiny / "clip"):
        (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(LikewiseError, match="damaged"):
        DINOv2(encoders.Runtime(weights=tmp_path)).load()
    with pytest.raises(LikewiseError, match="damaged"):
        Published.read(Checkpoint.in_folder(tiny / "clip"), encoders.Runtime()).load()


def test_without_a_network_it_says_so_and_works_once_cached(tmp_path, photos):
    encoders.create("dinov2").load()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        offline |= {"HF_HUB_CACHE": str(tmp_path / "hub")}
        bare = offline | {"LIKEWISE_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
        failed = command("index", photos, "--encoder", "dinov2", env=bare)
        assert (failed.returncode, b"Traceback" in failed.stderr) == (1, False)
        assert b"88 MB" in failed.stderr
        assert b"Cannot download" in failed.stderr
        assert b"9 added" in command("index", photos, env=offline).stdout
