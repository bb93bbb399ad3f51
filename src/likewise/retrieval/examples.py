"""Turn the examples that a user gives (ids, files, pictures, parts) into ids or vectors."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from likewise.common import limits
from likewise.common.arguments import Name, Place, as_few, as_list, as_name, checked_vectors
from likewise.common.arrays import Floats
from likewise.common.messages import displayed
from likewise.errors import LikewiseError, NotFoundError, Unreadable, UnreadableImageError
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.indexing.encoding import Encoding
from likewise.indexing.folders import real_path
from likewise.indexing.walk import Listing
from likewise.media.picture import Source, digest
from likewise.ranking.images import parts
from likewise.ranking.images.parts import Codes
from likewise.records.log import Example
from likewise.records.results import Hit, ImageInfo, Part
from likewise.store import Store, names
from likewise.store.examples import as_outside

#: An id or a path, a picture or its bytes, a vector, a hit, or a part of one of those.
Given = Name | bytes | Image.Image | Floats | Hit | ImageInfo | Part
Givens = Given | Iterable[Given] | None

logger = logging.getLogger(__name__)


def as_source(item: object) -> Source:
    if isinstance(item, bytes | bytearray | memoryview):
        limits.at_most(len(item), limits.FILE_BYTES, "bytes in a picture")
        return bytes(item)
    return item if isinstance(item, Image.Image) else names.local_path(as_name(item))


def encode_all(encoder: ActiveEncoder, sources: Sequence[Source]) -> list[Encoding]:
    found = []
    for source, outcome in zip(sources, encoder.encodings(sources), strict=True):
        if isinstance(outcome, Unreadable):
            raise _unreadable(source, outcome.reason)
        found.append(outcome)
    return found


def to_examples(store: Store, encoder: ActiveEncoder, items: Givens) -> list[Example]:
    """An image of the collection becomes its id, and anything else its vector."""
    items = as_few(items, limits.EXAMPLES, "examples")
    found = (resolve(store, encoder, item) for item in items)
    return [
        one if isinstance(one, str) else as_outside(store.state(), one[0]) | _origin(store, item)
        for item, one in zip(items, found, strict=True)
    ]


def _origin(store: Store, item: object) -> dict[str, object]:
    """Where an example was cut from, if that is an image of the collection."""
    if not (isinstance(item, Part) and isinstance(as_source(item.image), Path)):
        return {}
    found = names.find(store, [as_name(item.image)]).values()
    return next(({"image": image, "box": list(item.box)} for image in found), {})


def resolve(
    store: Store, encoder: ActiveEncoder, item: object
) -> str | tuple[Floats, bytes | None]:
    """An id, or else a vector and the record of its parts."""
    if isinstance(item, np.ndarray | list | tuple):
        return checked_vectors([item], store.state().width or encoder().width)[0], None
    source = _cut(store, encoder, item) if isinstance(item, Part) else as_source(item)
    id_ = None
    if isinstance(source, Path):
        name = as_name(item)
        id_ = names.find(store, [name]).get(name)
        if id_ is None and not os.path.exists(source):  # noqa: PTH110 - never raises
            raise NotFoundError(f"{name!r} is neither the id of an image nor a file.")
        if id_ is not None and not store.rows.of([id_]):
            raise NotFoundError(f"The image {name!r} is not here now. Index its folder, or put it.")
    elif isinstance(source, bytes):
        id_ = next(iter(store.images.ids_of_digests([digest(source)]).values()), None)
    if id_ is not None and store.rows.of([id_]):
        return id_
    [encoding] = encode_all(encoder, [source])
    return encoding.vector, encoding.parts


def _cut(store: Store, encoder: ActiveEncoder, part: Part) -> Image.Image:
    if isinstance(source := as_source(part.image), Path):
        name = as_name(part.image)
        for image in store.images.by_id(names.find(store, [name]).values()).values():
            if not (found := image.paths[0] if image.paths else store.items.jpeg(image.id)):
                raise NotFoundError(f"The image {name!r} has no file now, to cut a part from.")
            source = found
    try:
        return encoder.cut(source, part.box)
    except UnreadableImageError as error:
        raise _unreadable(source, error) from error


def _unreadable(source: Source, reason: object) -> UnreadableImageError:
    name = source if isinstance(source, Path) else "the picture"
    return UnreadableImageError(f"Cannot read {name}: {reason}.")


def to_vectors(store: Store, encoder: ActiveEncoder, items: Givens) -> tuple[Floats, Codes | None]:
    """A row for each id, picture or vector, and their parts if any has some."""
    width = store.state().width or encoder().width
    if isinstance(items, np.ndarray) and items.ndim == 2:
        return checked_vectors(items, width) if len(items) else items, None
    vectors, records = [], []
    for item in as_list(items):
        if isinstance(found := resolve(store, encoder, item), str):
            row = np.array([store.rows.of([found])[found]])
            found = store.vectors.get(row)[0], store.parts.get(row).tobytes()
        vectors.append(found[0])
        records.append(found[1])
    return np.array(vectors, np.float32), parts.read(records, width or 0) if any(records) else None


def files_in(folder: Place) -> list[str]:
    (listing := Listing()).walk(real_path(folder))
    return sorted(as_few(listing.files, limits.EXAMPLES, "examples"))


def from_folder(store: Store, encoder: ActiveEncoder, folder: Place) -> list[Example]:
    """Every picture under a folder. One that cannot be read is left out, with a notice."""
    ids = names.find(store, paths := files_in(folder))
    indexed = store.rows.of(ids.values())
    examples: list[Example] = list(dict.fromkeys(ids[p] for p in paths if ids.get(p) in indexed))
    outside = [path for path in paths if ids.get(path) not in indexed]
    for path, outcome in zip(outside, encoder.encodings(list(map(Path, outside))), strict=True):
        if isinstance(outcome, Unreadable):
            logger.warning("Left out %s: %s.", path, outcome.reason)
        else:
            examples.append(as_outside(store.state(), outcome.vector) | {"path": displayed(path)})
    if not examples:
        raise LikewiseError(f"{folder} is not a folder with pictures that can be read.")
    return examples
