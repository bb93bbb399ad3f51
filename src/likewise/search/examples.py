"""Examples as users give them, and as the log keeps them."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from likewise import limits
from likewise.arguments import Place, as_list, as_name, checked_vectors
from likewise.arrays import Floats
from likewise.errors import LikewiseError, NotFoundError, UnreadableImageError
from likewise.indexing.active import ActiveEncoder
from likewise.indexing.folders import real_path
from likewise.indexing.walk import Listing
from likewise.media.picture import Source, digest
from likewise.records import Example
from likewise.store import Store, names
from likewise.wording import displayed

logger = logging.getLogger(__name__)


def as_source(item: object) -> Source:
    if isinstance(item, bytes | bytearray | memoryview):
        limits.at_most(len(item), limits.FILE_BYTES, "bytes in a picture")
        return bytes(item)
    return item if isinstance(item, Image.Image) else names.local_path(as_name(item))


def encode_all(encoder: ActiveEncoder, sources: Sequence[Source]) -> list[Floats]:
    vectors = []
    for source, outcome in zip(sources, encoder.pictures(sources), strict=True):
        if isinstance(outcome, str):
            name = source if isinstance(source, Path) else "the picture"
            raise UnreadableImageError(f"Cannot read {name}: {outcome}.")
        vectors.append(outcome)
    return vectors


def to_examples(store: Store, encoder: ActiveEncoder, items: Any) -> list[Example]:
    """An image of the collection becomes its id, and anything else its vector."""
    items = as_list(items)
    limits.at_most(len(items), limits.EXAMPLES, "examples")
    return [_to_example(store, encoder, item) for item in items]


def _to_example(store: Store, encoder: ActiveEncoder, item: object) -> Example:
    if isinstance(item, np.ndarray | list | tuple):
        vector = checked_vectors([item], store.state().width or encoder().width)[0]
    else:
        source, id_ = as_source(item), None
        if isinstance(source, Path):
            name = as_name(item)
            id_ = names.find(store, [name]).get(name)
            if id_ is None and not os.path.exists(source):  # noqa: PTH110 - never raises
                raise NotFoundError(f"{name!r} is neither the id of an image nor a file.")
            if id_ is not None and not store.rows.of([id_]):
                raise NotFoundError(f"The image {name!r} is not indexed now. Index its folder.")
        elif isinstance(source, bytes):
            id_ = next(iter(store.images.ids_of_digests([digest(source)]).values()), None)
        if id_ is not None and store.rows.of([id_]):
            return id_
        [vector] = encode_all(encoder, [source])
    return _outside(store, vector)


def to_vectors(store: Store, encoder: ActiveEncoder, items: Any) -> Floats:
    """A row for each id, picture or vector."""
    width = store.state().width or encoder().width
    if isinstance(items, np.ndarray) and items.ndim == 2:
        return checked_vectors(items, width) if len(items) else items
    vectors = []
    for item in as_list(items):
        example = _to_example(store, encoder, item)
        vectors.append(
            store.rows.vectors([example])[1][0] if isinstance(example, str) else example["vector"]
        )
    return np.array(vectors, np.float32)


def from_folder(store: Store, encoder: ActiveEncoder, folder: Place) -> list[Example]:
    """Every picture under a folder. One that cannot be read is left out, with a notice."""
    (listing := Listing()).walk(real_path(folder))
    limits.at_most(len(paths := sorted(listing.files)), limits.EXAMPLES, "examples")
    ids = names.find(store, paths)
    indexed = store.rows.of(ids.values())
    examples: list[Example] = list(dict.fromkeys(ids[p] for p in paths if ids.get(p) in indexed))
    outside = [path for path in paths if ids.get(path) not in indexed]
    for path, outcome in zip(outside, encoder.pictures(list(map(Path, outside))), strict=True):
        if isinstance(outcome, str):
            logger.warning("Left out %s: %s.", path, outcome)
        else:
            examples.append(_outside(store, outcome) | {"path": displayed(path)})
    if not examples:
        raise LikewiseError(f"{folder} is not a folder with pictures that can be read.")
    return examples


def _outside(store: Store, vector: Floats) -> dict[str, Any]:
    return {"encoder": store.state().encoder["name"], "vector": vector.tolist()}
