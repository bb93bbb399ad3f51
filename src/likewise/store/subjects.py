"""Keys for what a search asks: the same for the same words or the same example."""

import hashlib
from collections.abc import Iterable

import numpy as np

from likewise.records import Example
from likewise.text.phrasing import gist


def of(text: str | None, like: Iterable[Example]) -> set[str]:
    return {*map(of_example, like)} | ({of_words(text)} if text else set())


def of_words(text: str) -> str:
    return _key(b"words", gist(text).encode())


def of_example(example: Example) -> str:
    if isinstance(example, str):
        return _key(b"image", example.encode())
    return _key(b"vector", np.array(example["vector"], "<f4").tobytes())


def _key(kind: bytes, content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12, person=kind).hexdigest()
