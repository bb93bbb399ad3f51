"""Add, replace and remove images under a caller's own ids."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from likewise.common import limits
from likewise.common.arguments import as_name, as_path, checked_vectors
from likewise.common.machine import workers
from likewise.errors import LikewiseError, Unreadable, UnreadableImageError
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.media import thumbnails
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Source, digest
from likewise.records import fields
from likewise.records.results import Item, PutReport, Refusal, Removal
from likewise.store import Store
from likewise.store.examples import substitutes_for
from likewise.store.library.items import NewItem


def put(
    store: Store, encoder: ActiveEncoder, decoder: Decoder, items: Sequence[object]
) -> PutReport:
    """Those that are sound go in together. A picture that is there already is not encoded."""
    state = store.state()
    new, sources, errors = dict[int, NewItem](), dict[int, Source](), dict[int, LikewiseError]()
    width, seen = state.width or encoder().width, set[str]()
    for place, item in enumerate(items):
        try:
            one, source = _checked(item, width)
            if one.id in seen:
                raise LikewiseError("Its id is further up in the same batch.")
        except LikewiseError as error:
            errors[place] = error
        else:
            new[place] = one
            seen.add(one.id)
            sources |= {} if source is None else {place: source}
            width = width if one.vector is None else len(one.vector)
    there = store.items.digests(new[place].id for place in sources)
    sources = {n: source for n, source in sources.items() if there.get(new[n].id) != new[n].digest}

    def jpeg(source: Source) -> bytes | Unreadable:
        try:
            return thumbnails.render(decoder, source, thumbnails.KEPT_BOX)
        except UnreadableImageError as error:
            return Unreadable(str(error))

    encodings = encoder.encodings(list(sources.values()))
    with workers() as pool:
        for place, its, kept in zip(
            sources, encodings, pool.map(jpeg, sources.values()), strict=True
        ):
            if isinstance(its, Unreadable) or isinstance(kept, Unreadable):
                reason = next(one.reason for one in (its, kept) if isinstance(one, Unreadable))
                errors[place] = UnreadableImageError(f"Cannot read its picture: {reason}.")
                del new[place]
            else:
                new[place] = new[place]._replace(
                    vector=its.vector, jpeg=kept, details=its.details, records=its.records
                )
    outcomes = dict(zip(new, store.items.put(list(new.values()), state.space), strict=True))
    errors |= {place: its for place, its in outcomes.items() if isinstance(its, LikewiseError)}
    failed = [Refusal(n, str(getattr(items[n], "id", "")), errors[n]) for n in sorted(errors)]
    return PutReport(
        **Counter(its for its in outcomes.values() if isinstance(its, str)), failed=failed
    )


def _checked(item: object, width: int | None) -> tuple[NewItem, Source | None]:
    if not isinstance(item, Item):
        raise LikewiseError(f"An item is a likewise.Item, not {type(item).__name__}.")
    if not (id_ := limits.checked_text(as_name(item.id), "id")):
        raise LikewiseError("Its id is empty.")
    packed = None if item.fields is None else fields.pack(fields.checked_fields(item.fields))
    new, image = NewItem(id_, packed), item.image
    if image is None:
        return new, None
    if isinstance(image, np.ndarray | list | tuple):
        return new._replace(vector=checked_vectors([image], width)[0]), None
    if isinstance(image, Image.Image):
        pixels = hashlib.sha256(repr((image.size, image.mode, image.getpalette())).encode())
        try:
            pixels.update(image.tobytes())
        except (OSError, ValueError) as error:
            raise UnreadableImageError(f"Cannot read its picture: {error}.") from error
        return new._replace(digest=pixels.hexdigest()), image
    if isinstance(image, str) and "://" in image:
        raise UnreadableImageError("Likewise fetches no URL. Give the picture's file or bytes.")
    source: bytes | Path
    source = bytes(image) if isinstance(image, bytes | bytearray | memoryview) else as_path(image)
    try:
        return new._replace(digest=digest(source)), source
    except UnreadableImageError as error:
        name = source if isinstance(source, Path) else "its picture"
        raise UnreadableImageError(f"Cannot read {name}: {error}.") from error


def remove(store: Store, names: Sequence[object]) -> Removal:
    """Their marks and clicks stay in the log, and a tag keeps what it has learned from them."""
    ids = list(dict.fromkeys(map(as_name, names)))
    there = store.rows.of(filter(limits.is_text, ids))
    if owned := store.items.owned(there):
        raise LikewiseError(
            f"The image {min(owned)!r} is in an indexed folder. Delete or exclude its file, or "
            "remove the folder. Nothing was removed."
        )
    if there:
        tags = store.tags.all() + store.tags.all(deleted=True)
        searches = (store.searches.get(tag.search) for tag in tags)
        store.substitutes.keep(substitutes_for(store, searches, leaving=there.keys()))
        store.items.remove(list(there))
    return Removal(len(there), [id_ for id_ in ids if id_ not in there])
