"""SigLIP base at 224 pixels: the default encoder, for words and pictures."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from likewise.arrays import Floats
from likewise.encoders.base import Runtime
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.encoder import NeuralEncoder
from likewise.encoders.neural.tower import Tower

TOKENS = 64
END = 1  # ends the text, and pads it


class SigLIP(NeuralEncoder):
    name = "siglip"
    checkpoint = Checkpoint(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        813,
        "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    )
    revision = checkpoint.revision
    preprocessing = "bicubic to 224 x 224"
    width = 768
    input_side = 224
    reads_text = True

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._text = Tower("siglip-text", self.checkpoint, runtime)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = self.checkpoint.read(
            "tokenizer.json", self.runtime.weights, Tokenizer.from_file
        )
        # Version 1 encodes only once compiled. Users of transformers are held to version 0.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def encode_text(self, texts: Sequence[str]) -> Floats:
        tokens = np.full((len(texts), TOKENS), END, np.int64)
        for row, text in zip(tokens, texts, strict=True):
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids[: TOKENS - 1]
            row[: len(ids)] = ids
        return self._text.run(tokens)
