"""Words to the token numbers that a text tower takes."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from likewise.common.arrays import Ints
from likewise.common.machine import Once
from likewise.encoders.neural import vocabulary
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.layout import Tokens
from likewise.media.picture import Stamp

LARGE_BYTES = 10_000_000
#: Gives a tokenizer of the library that can encode this text.
Library = Callable[[str], Any]


class Tokenizer:
    def __init__(self, library: Library, tokens: Tokens) -> None:
        self._library, self._tokens = library, tokens

    def __call__(self, text: str) -> tuple[Ints, int]:
        """The input for one text, and how many of its tokens are not padding."""
        length, padding = self._tokens.length, self._tokens.padding
        library = self._library(text := text.lower() if self._tokens.lower_case else text)
        encoded = library.encode(text)
        ids = np.array(encoded.ids, np.int64)[np.array(encoded.attention_mask, bool)]
        if len(ids) > length:  # the last token ends the text, and must stay
            ids = np.append(ids[: length - 1], ids[-1])
        if padding is None:
            return ids, len(ids)
        filler = library.token_to_id(padding)
        return np.pad(ids, (0, length - len(ids)), constant_values=filler), len(ids)


def whole(file: str) -> Library:
    """From a tokenizer.json."""
    loaded = _load(file, Stamp.of(Path(file).stat()))
    return lambda _: loaded


def in_pieces(checkpoint: Checkpoint) -> Library:
    """A large vocabulary is loaded whole only once, to be kept in a form that is quick to read."""
    kept = checkpoint.cache / "vocabulary.sqlite"

    def read(file: str) -> Library:
        if (path := Path(file)).stat().st_size > LARGE_BYTES:
            with suppress(OSError, sqlite3.Error):
                vocabulary.write(json.loads(path.read_bytes()), kept)
        return whole(file)

    def library(text: str) -> Any:
        with suppress(Exception):  # missing or damaged
            return _parse(vocabulary.for_text(kept, text))
        return everything()(text)

    everything = Once(lambda: checkpoint.read("tokenizer.json", read))
    return library


@lru_cache(2)
def _load(file: str, _: Stamp) -> Any:
    """A large vocabulary takes seconds, so a process's collections share it."""
    return _parse(Path(file).read_text("utf-8"))


def _parse(description: str) -> Any:
    import tokenizers

    loaded: Any = tokenizers.Tokenizer.from_str(description)
    # Version 1 encodes only once compiled. Users of transformers are held to version 0.
    return loaded.compile() if hasattr(loaded, "compile") else loaded
