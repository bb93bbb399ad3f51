import os
import socket

import numpy as np
import pytest
from PIL import Image

from likewise import LikewiseError, encoders
from likewise.arrays import unit
from likewise.encoders.dinov2 import DINOv2
from likewise.encoders.neural.graph import CLIP, Dense, Graph
from tests.support import ROOT, command, picture

RECORDED = np.load(ROOT / "tests/fixtures/transformers.npz")


@pytest.mark.parametrize(("precision", "cosine"), [("float32", 0.999), ("int8", 0.95)])
@pytest.mark.parametrize("name", ["siglip", "dinov2"])
def test_graphs_agree_with_transformers(name, precision, cosine):
    encoder = encoders.create(name, encoders.Runtime(precision))
    ours = encoder.encode_images(list(map(Image.fromarray, RECORDED["pictures"])))
    assert (ours * unit(RECORDED[name])).sum(1).min() > cosine
    if encoder.reads_text:
        ours = encoder.encode_text(RECORDED["texts"].tolist())
        assert (ours * unit(RECORDED[f"{name}_text"])).sum(1).min() > cosine


def test_the_largest_int8_products_do_not_saturate(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    from onnxruntime import InferenceSession

    graph, weight = Graph("int8"), np.random.default_rng(0).uniform(0.5, 1, (64, 32))
    layer = Dense(weight.astype(np.float32), np.zeros(32, np.float32))
    [output] = graph.dense_of_normalised("input", layer)
    session = InferenceSession(graph.serialise(np.float32, (64,), output))
    [found] = session.run(None, {"input": np.full((4, 64), CLIP, np.float32)})
    assert found[0] == pytest.approx(CLIP * weight.sum(0), rel=0.01)


def test_a_damaged_cache_is_rebuilt_from_a_named_folder(tmp_path, monkeypatch):
    runtime = encoders.Runtime(weights=DINOv2.checkpoint.weights(None).parent)
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path))
    before = DINOv2(runtime).encode_images([picture()])
    for graph in tmp_path.rglob("*.onnx"):
        graph.write_bytes(graph.read_bytes()[:100])
    assert np.array_equal(DINOv2(runtime).encode_images([picture()]), before)


def test_a_damaged_small_file_is_copied_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    np.save(tmp_path / "small.npy", [7])
    checkpoint = DINOv2.checkpoint
    checkpoint.read("small.npy", tmp_path, np.load)
    (checkpoint.cache / "small.npy").write_text("damaged")
    assert checkpoint.read("small.npy", tmp_path, np.load) == [7]
    assert np.load(checkpoint.cache / "small.npy") == [7]


def test_half_a_download_is_never_used(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(LikewiseError, match="damaged"):
        DINOv2.checkpoint.weights(tmp_path)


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
