"""What is done for speed alone gives what the plain way gives."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

from likewise import encoders
from likewise.encoders.neural import checkpoint, tokenizer
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.published import Published
from tests.support import picture

PIECES = [*"ab \t\n<>é馬🐎\0\U0010ffff", "horse", "  ", "the ", "ing", "<eos>", "<unused3>", "घोड़ा"]


def test_a_vocabulary_read_in_pieces_gives_the_same_tokens(monkeypatch):
    checkpoint = encoders.create("siglip2").checkpoint
    whole = checkpoint.read("tokenizer.json", tokenizer.whole)("")
    tokenizer.in_pieces(checkpoint)("")
    monkeypatch.setattr(tokenizer, "whole", None)
    library, rng = tokenizer.in_pieces(checkpoint), np.random.default_rng(0)
    for length in range(60):
        text = "".join(PIECES[n] for n in rng.integers(len(PIECES), size=length))
        assert list(library(text).encode(text).ids) == list(whole.encode(text).ids)


def test_merging_keeps_a_photos_vector_and_parts_but_is_another_encoder():
    plain, fast = map(encoders.create, ("siglip2", "siglip2-fast"))
    photos = list(map(Image.fromarray, load_sample_images().images))
    (theirs, their_parts), (ours, our_parts) = (one.encode_parts(photos) for one in (plain, fast))
    assert (ours * theirs).sum(1).min() > 0.93
    for our, their in zip(our_parts, their_parts, strict=True):
        assert (their.vectors @ our.vectors.T).max(1).mean() > 0.9
    assert not fast.makes(plain.identity)


def test_merging_down_to_every_token_changes_nothing(tiny):
    folder, runtime = Checkpoint.in_folder(tiny / "siglip-odd-side"), encoders.Runtime("float32")
    plain, pictures = Published.read(folder, runtime), [picture(0), picture(4)]
    grid = plain.layout.pixels.side // folder.json("config.json")["vision_config"]["patch_size"]
    stack = replace(plain.layout.images, merges=((0, grid**2),))
    merging = Published("merging", folder, replace(plain.layout, images=stack), runtime)
    assert merging.encode_images(pictures) == pytest.approx(plain.encode_images(pictures), abs=1e-4)


def test_a_damaged_note_is_not_taken_for_a_fingerprint(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "cache_folder", lambda: tmp_path)
    (file := tmp_path / "weights").write_bytes(b"1")
    right = checkpoint.fingerprint([file])
    for damage in (b"", b"\xff" * 64):
        next(tmp_path.glob("fingerprints/*")).write_bytes(damage)
        assert checkpoint.fingerprint([file]) == right
