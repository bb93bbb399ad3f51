"""Hash keys of a search's words and examples, by which earlier searches are looked up."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from sqlalchemy import Connection

from likewise.records.log import Example, LoggedSearch
from likewise.store.databases.base import Database, delete
from likewise.store.schema import subjects
from likewise.text.phrasing import skeleton


def note(database: Database, connection: Connection, searches: Sequence[LoggedSearch]) -> None:
    """Store the keys of these searches, so that a later one for the same thing finds them."""
    delete(connection, subjects.c.search, (search.id for search in searches))
    keys = [{"key": key, "search": s.id} for s in searches for key in of(s.text, s.like)]
    database.insert(connection, subjects, keys)


def of(text: str | None, like: Iterable[Example]) -> set[str]:
    return {*map(of_example, like)} | ({of_words(text)} if text else set())


def of_words(text: str) -> str:
    return _key(b"words", skeleton(text).encode())


def of_example(example: Example) -> str:
    if isinstance(example, str):
        return _key(b"image", example.encode())
    return _key(b"vector", np.array(example["vector"], "<f4").tobytes())


def _key(kind: bytes, content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12, person=kind).hexdigest()
