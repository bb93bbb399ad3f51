"""Words to the token numbers that a text tower takes."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from likewise.arrays import Ints
from likewise.encoders.neural.layout import Tokens
from likewise.media.picture import Stamp


class Tokenizer:
    def __init__(self, file: str, tokens: Tokens) -> None:
        self._library, self._tokens = _load(file, Stamp.of(Path(file).stat())), tokens

    def __call__(self, text: str) -> tuple[Ints, int]:
        """The input for one text, and how many of its tokens are not padding."""
        length, padding = self._tokens.length, self._tokens.padding
        encoded = self._library.encode(text.lower() if self._tokens.lower_case else text)
        ids = np.array(encoded.ids, np.int64)[np.array(encoded.attention_mask, bool)]
        if len(ids) > length:  # the last token ends the text, and must stay
            ids = np.append(ids[: length - 1], ids[-1])
        if padding is None:
            return ids, len(ids)
        filler = self._library.token_to_id(padding)
        return np.pad(ids, (0, length - len(ids)), constant_values=filler), len(ids)


@lru_cache(2)
def _load(file: str, _: Stamp) -> Any:
    """A large vocabulary takes seconds, so a process's collections share it."""
    import tokenizers

    loaded: Any = tokenizers.Tokenizer.from_file(file)
    # Version 1 encodes only once compiled. Users of transformers are held to version 0.
    return loaded.compile() if hasattr(loaded, "compile") else loaded
