"""Images that a caller has put under ids of their own, and any image's fields."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, false, or_, select

from likewise.common.arrays import Floats
from likewise.errors import LikewiseError, StorageError
from likewise.media.picture import Details
from likewise.store.databases.base import Database, among, batches, delete
from likewise.store.library import descriptions
from likewise.store.library import vectors as vector_rows
from likewise.store.library.files import under
from likewise.store.library.writing import drop_unused
from likewise.store.schema import fields, files, images, pictures, roots, vectors
from likewise.store.state import images_changed, read_state, set_state

OWNED = "A folder holds its picture. Change the file, and index the folder again"

_DIGESTS = select(pictures.c.image, pictures.c.digest).join(images, images.c.id == pictures.c.image)
_DIGESTS = _DIGESTS.where(images.c.row.is_not(None))
_NOW = (
    select(images.c.id, images.c.row, vectors.c.vector, pictures.c.digest, fields.c.fields)
    .outerjoin(vectors, vectors.c.row == images.c.row)
    .outerjoin(pictures, pictures.c.image == images.c.id)
    .outerjoin(fields, fields.c.image == images.c.id)
)
_ROWS = select(images.c.row).where(images.c.row.is_not(None))
_PATHS = select(files.c.path)


class NewItem(NamedTuple):
    """An image to store. Whatever is None here stays as it was."""

    id: str
    #: As `fields.pack` gives them.
    fields: str | None = None
    vector: Floats | None = None
    #: The SHA-256 of the picture that was given. With no vector, it is the one that is there.
    digest: str | None = None
    jpeg: bytes | None = None
    details: Details | None = None
    records: Mapping[str, bytes] = {}


class ItemStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def digests(self, ids: Iterable[str]) -> dict[str, str]:
        """The SHA-256 of each picture that was put under one of these ids."""
        with self._database.read() as connection:
            return dict(map(tuple, among(connection, _DIGESTS, pictures.c.image, ids)))

    def jpeg(self, id_: str) -> bytes | None:
        with self._database.read() as connection:
            found: bytes | None = connection.scalar(select(pictures.c.jpeg).filter_by(image=id_))
        return found

    def put(self, items: Sequence[NewItem], space: str) -> list[str | LikewiseError]:
        """In one transaction. Each is "added", "replaced", "updated" or "unchanged", or refused.

        `space` is that of the encoder which made the vectors.
        """
        with self._database.write() as connection:
            state, ids = read_state(connection), [item.id for item in items]
            if state.space != space:
                raise StorageError("The encoder was changed meanwhile. Put the images again.")
            owned = _owned(connection, ids)
            old = {row.id: row for row in among(connection, _NOW, images.c.id, ids)}
            outcomes = [_outcome(one, old.get(one.id), one.id in owned) for one in items]
            done = list(zip(items, outcomes, strict=True))
            self._add(connection, [one for one, its in done if its in ("added", "replaced")])
            edits = [
                {"image": one.id, "edit": state.field_edits + 1, "fields": one.fields}
                for one, its in done
                if one.fields and its in ("added", "replaced", "updated")
            ]
            if edits:
                delete(connection, fields.c.image, (one["image"] for one in edits))
                self._database.insert(connection, fields, edits)
                set_state(connection, field_edits=state.field_edits + 1)
        return outcomes

    def owned(self, ids: Iterable[str]) -> set[str]:
        """Those of the images that have a file, even a missing one, in an indexed folder."""
        with self._database.read() as connection:
            return _owned(connection, ids)

    def remove(self, ids: Sequence[str]) -> None:
        """Remove the images' vectors, pictures and fields. Their ids stay, as marks name them."""
        with self._database.write() as connection:
            self._empty(connection, ids)
            delete(connection, fields.c.image, ids)
            for batch in batches(ids):
                bare = dict.fromkeys(("row", "sketch", "width", "height"))
                connection.execute(images.update().where(images.c.id.in_(batch)), bare)
            drop_unused(connection)
            images_changed(connection)

    def _add(self, connection: Connection, new: Sequence[NewItem]) -> None:
        """Two products may share a picture, so these have no digest by which a file is known."""
        if not new:
            return
        self._empty(connection, ids := [one.id for one in new])
        delete(connection, images.c.id, ids)
        stacked = np.array([one.vector for one in new])
        rows = vector_rows.append(self._database, connection, stacked, [one.records for one in new])
        records = [
            {name: getattr(one.details, name, None) for name in ("width", "height", "sketch")}
            | {"id": one.id, "row": row}
            for one, row in zip(new, rows, strict=True)
        ]
        self._database.insert(connection, images, records)
        kept = [
            {"image": one.id, "digest": one.digest, "jpeg": one.jpeg} for one in new if one.jpeg
        ]
        self._database.insert(connection, pictures, kept)

    def _empty(self, connection: Connection, ids: Sequence[str]) -> None:
        rows = [row for (row,) in among(connection, _ROWS, images.c.id, ids)]
        vector_rows.retire(self._database, connection, rows)
        descriptions.drop(connection, [p for (p,) in among(connection, _PATHS, files.c.image, ids)])
        for table in (files, pictures):
            delete(connection, table.c.image, ids)


def _owned(connection: Connection, ids: Iterable[str]) -> set[str]:
    folders = connection.scalars(select(roots.c.path))
    within = or_(false(), *(under(os.fsdecode(folder)) for folder in folders))
    query = select(files.c.image).where(within)
    return {image for (image,) in among(connection, query, files.c.image, ids)}


def _outcome(new: NewItem, old: Any, is_owned: bool) -> str | LikewiseError:
    is_there = old is not None and old.row is not None
    if new.vector is not None and is_owned:
        return LikewiseError(f"{OWNED}.")
    if new.vector is None and new.digest and not (is_there and old.digest == new.digest):
        return StorageError("Another writer has changed it meanwhile. Put it again.")
    if not is_there and new.vector is None:
        return LikewiseError("It is new, so it needs a picture: its file or bytes, or a vector.")
    if not is_there:
        return "added"
    if new.vector is not None:
        is_same_vector = old.vector == vector_rows.to_bytes(new.vector)
        if not (is_same_vector and new.digest in (None, old.digest)):
            return "replaced"
    is_same = new.fields in (None, old.fields) or _in_order(new.fields) == _in_order(old.fields)
    return "unchanged" if is_same else "updated"


def _in_order(packed: str | None) -> str:
    """Fields are compared as text, since Python takes True for 1."""
    return json.dumps(json.loads(packed or "{}"), sort_keys=True)
