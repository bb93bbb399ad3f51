"""Examples as users give them, and as the log keeps them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from likewise import limits
from likewise.arrays import Floats
from likewise.catalogue import Catalogue, names
from likewise.errors import LikewiseError, NotFoundError, UnreadableImageError
from likewise.images.picture import Source, digest
from likewise.store.searches import Example


def checked_vectors(values: Any, width: int | None) -> Floats:
    """A float32 matrix of finite numbers, with no row of zeros."""
    try:
        vectors = np.asarray(values)
        if vectors.dtype.kind not in "fiub":
            raise TypeError
        with np.errstate(over="ignore"):
            vectors = vectors.astype(np.float32, copy=False)
    except (TypeError, ValueError) as error:
        raise LikewiseError("Vectors must be rows of real numbers, all of one length.") from error
    if vectors.ndim != 2 or not vectors.shape[1]:
        raise LikewiseError(f"Vectors must be a table with a row each, not {vectors.shape}.")
    limits.at_most(vectors.shape[1], limits.VECTOR_WIDTH, "numbers in a vector")
    if width not in (None, vectors.shape[1]):
        raise LikewiseError(
            f"These vectors have {vectors.shape[1]} numbers each, and the collection's have "
            f"{width}. Vectors of another encoder need a collection of their own."
        )
    lengths = np.einsum("ij,ij->i", vectors, vectors)
    for faulty, fault in (
        (~np.isfinite(lengths), "holds NaN, infinity or a number past 1e18"),
        (lengths == 0, "is all zeros, so it has no direction"),
    ):
        if faulty.any():
            raise LikewiseError(f"Vector {faulty.argmax() + 1} {fault}. Mend or remove it.")
    return vectors


def as_source(item: object) -> Source:
    if isinstance(item, bytes | bytearray | memoryview):
        limits.at_most(len(item), limits.FILE_BYTES, "bytes in a picture")
        return bytes(item)
    return item if isinstance(item, Image.Image) else names.local_path(names.as_name(item))


def encode_all(catalogue: Catalogue, sources: Sequence[Source]) -> list[Floats]:
    vectors = []
    for source, outcome in zip(sources, catalogue.encode(sources), strict=True):
        if isinstance(outcome, str):
            name = source if isinstance(source, Path) else "the picture"
            raise UnreadableImageError(f"Cannot read {name}: {outcome}.")
        vectors.append(outcome)
    return vectors


def to_examples(catalogue: Catalogue, items: Any) -> list[Example]:
    """An image of the collection becomes its id, and anything else its vector."""
    items = names.as_list(items)
    limits.at_most(len(items), limits.EXAMPLES, "examples")
    return [_to_example(catalogue, item) for item in items]


def _to_example(catalogue: Catalogue, item: object) -> Example:
    store = catalogue.store
    if isinstance(item, np.ndarray | list | tuple):
        vector = checked_vectors([item], store.state().width or catalogue.encoder.width)[0]
    else:
        source, id_ = as_source(item), None
        if isinstance(source, Path):
            name = names.as_name(item)
            id_ = names.find(store, [name]).get(name)
            if id_ is None and not _exists(source):
                raise NotFoundError(f"{name!r} is neither the id of an image nor a file.")
            if id_ is not None and not store.images.rows([id_]):
                raise NotFoundError(f"The image {name!r} is not indexed now. Index its folder.")
        elif isinstance(source, bytes):
            id_ = next(iter(store.images.ids_of_digests([digest(source)]).values()), None)
        if id_ is not None and store.images.rows([id_]):
            return id_
        [vector] = encode_all(catalogue, [source])
    return {"encoder": catalogue.encoder.name, "vector": vector.tolist()}


def outside_vector(example: Example, encoder: str, width: int | None) -> Floats | None:
    """The vector of an example from outside, unless another encoder made it."""
    if isinstance(example, str) or (example["encoder"], len(example["vector"])) != (encoder, width):
        return None
    return np.array(example["vector"], np.float32)


def _exists(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.exists()
    return False
