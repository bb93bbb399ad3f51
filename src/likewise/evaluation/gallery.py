"""Test images whose topics are known, and scratch collections of them."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import numpy as np

import likewise
from likewise.common.arguments import as_path, checked_vectors
from likewise.common.arrays import Floats, Ints, pack
from likewise.common.machine import cache_folder
from likewise.common.progress import Progress, silent
from likewise.encoders import DEFAULT, Choice, create
from likewise.errors import LikewiseError
from likewise.exchange.vectors import read_vectors
from likewise.ranking.images.parts import Codes

MIN_TOPIC_SIZE = 8


@dataclass(frozen=True)
class Gallery:
    #: Each image as "topic/name".
    names: list[str]
    folder: Path | None = None
    #: The encoder behind the product's own rows.
    default: str = "external"
    progress: Progress = silent
    features: dict[str, Floats] = field(default_factory=dict)
    #: A phrase for each topic, if a file of vectors has them.
    phrases: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, source: Any, default: str = DEFAULT, progress: Progress = silent) -> Self:
        """From vectors and labels, a file, or a folder. For that, `default` may be a file too."""
        if isinstance(source, tuple | list) and len(source) == 2:
            vectors, labels = checked_vectors(source[0], None), np.asarray(source[1])
            if labels.shape != (len(vectors),) or any(x is None or x != x for x in labels):
                raise LikewiseError(f"Give one label for each of the {len(vectors):,} vectors.")
            names = [f"{quote(str(label), ' ')}/{row}" for row, label in enumerate(labels)]
            return cls(names, features={"external": vectors})
        if not isinstance(source, str | os.PathLike):
            raise LikewiseError("The data must be a folder, an .npz file, or (vectors, labels).")
        if not (folder := as_path(source).resolve()).is_dir():
            names, vectors = _from_file(as_path(source))
            phrases, encoder = _phrases_in(folder)
            return cls(
                names, None, encoder, progress, {encoder: vectors, "external": vectors}, phrases
            )
        if (encoder := str(default)).lower().endswith(".npz"):
            found = dict(zip(*_from_file(Path(default)), strict=True))
            names, encoder = sorted(n for n in found if (folder / n).is_file()), "external"
            vectors = np.array([found[name] for name in names])
        else:
            names, vectors, _ = encoded(folder, encoder, progress)
        if not names:
            raise LikewiseError(f"{source} holds no picture that {default} has a vector for.")
        return cls(names, folder, encoder, progress, {encoder: vectors})

    def packed(self) -> bytes:
        """As a file that `load` reads."""
        words = {"words": self.phrases, "encoder": self.default} if self.phrases else {}
        arrays = {"ids": self.names, "vectors": self.vectors(), **words}
        return pack({name: np.asarray(values) for name, values in arrays.items()})

    @cached_property
    def _folders(self) -> list[str]:
        return [name.replace("\\", "/").rpartition("/")[0].split("/")[0] for name in self.names]

    @cached_property
    def topic_names(self) -> list[str]:
        return sorted(set(self._folders))

    @cached_property
    def words(self) -> list[str]:
        """Each topic's phrase, by default its folder's name. Empty if the encoder reads no text."""
        if not create(self.default).reads_text:
            return []
        folders = [re.sub(r"[\W_]+", " ", name) for name in self.topic_names]
        return self.phrases if len(self.phrases) == len(folders) else folders

    @cached_property
    def topics(self) -> Ints:
        topics: Ints = np.unique(self._folders, return_inverse=True)[1]
        if (np.bincount(topics) >= MIN_TOPIC_SIZE).sum() < 2:
            raise LikewiseError(
                "This needs at least two topics of eight images or more: a subfolder for each "
                "topic, labels, or ids of the form 'topic/name'."
            )
        return topics

    @property
    def paper_encoder(self) -> str:
        """Whose vectors the paper's methods get: its own features, if there are pictures."""
        return "classic" if self.folder else "external"

    def vectors(self, encoder: str | None = None) -> Floats:
        if (encoder := encoder or self.default) not in self.features:
            assert self.folder is not None
            found = dict(zip(*encoded(self.folder, encoder, self.progress)[:2], strict=True))
            if lacking := [name for name in self.names if name not in found]:
                raise LikewiseError(f"Cannot read {lacking[0]}. Take it out of the gallery.")
            self.features[encoder] = np.array([found[name] for name in self.names])
        return self.features[encoder]

    def usable_topics(self) -> Ints:
        return np.flatnonzero(np.bincount(self.topics) >= MIN_TOPIC_SIZE)

    @contextmanager
    def collection(
        self, rows: Ints | None = None, encoder: str | None = None
    ) -> Iterator[likewise.Collection]:
        """A scratch collection of some rows or all, whose ids are the row numbers."""
        rows = np.arange(len(self.names)) if rows is None else rows
        with scratch(encoder or self.default) as collection:
            collection.add_vectors(rows, self.vectors(encoder)[rows])
            yield collection


@contextmanager
def scratch(encoder: Choice) -> Iterator[likewise.Collection]:
    with (
        tempfile.TemporaryDirectory(prefix="likewise-eval-") as folder,
        likewise.open(folder, encoder) as collection,
    ):
        yield collection


def encoded(
    folder: Path, encoder: str, progress: Progress, kept_as: Path | None = None
) -> tuple[list[str], Floats, Codes | None]:
    """A folder's pictures in the order of their names, with their vectors and any parts.

    They are kept in a collection in the cache, so they are encoded once. That is known by the
    folder, or by `kept_as` if the folder is a temporary one.
    """
    folder = folder.resolve()
    name = (kept_as or folder).resolve()
    key = hashlib.sha256(os.fsencode(f"{name}\0{encoder}")).hexdigest()[:16]
    with likewise.open(cache_folder() / "galleries" / key, encoder) as kept:
        kept.index(folder, progress=progress, writing=False)
        for other in {Path(one.path) for one in kept.indexed_folders()} - {folder}:
            kept.remove_folder(other)
        store = kept._store
        found = {
            path.relative_to(folder).as_posix(): row
            for row, image in store.rows.images(np.flatnonzero(store.rows.visible()[1])).items()
            for path in image.paths
        }
        rows = np.array([found[name] for name in sorted(found)], int)
        parts = store.parts.get(rows) if store.parts.exist() else None
        return sorted(found), store.vectors.get(rows), parts


def rows_of(hits: Sequence[likewise.Hit]) -> Ints:
    return np.array([int(hit.id) for hit in hits], np.int64)


def _from_file(file: Path) -> tuple[list[str], Floats]:
    ids, vectors = read_vectors(file, None)
    if len(ids) != len(vectors := checked_vectors(vectors, None)):
        raise LikewiseError(f"{file} has {len(ids):,} ids for {len(vectors):,} vectors.")
    return list(map(str, ids)), vectors


def _phrases_in(file: Path) -> tuple[list[str], str]:
    """An .npz file's `words`, and the `encoder` that reads them, which is SigLIP by default."""
    if file.suffix.lower() == ".npz":
        with np.load(file.expanduser()) as arrays:
            if "words" in arrays:
                return arrays["words"].tolist(), str(arrays.get("encoder", "siglip"))
    return [], "external"
