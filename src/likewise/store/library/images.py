"""Images: their ids, files and details."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, select

from likewise.common.arrays import Floats
from likewise.records.fields import unpack
from likewise.records.results import ImageInfo, unpack_lines
from likewise.store.databases.base import Database, among, batches, delete
from likewise.store.library import vectors as vector_rows
from likewise.store.library.descriptions import COLUMNS, as_description, drop
from likewise.store.library.writing import drop_unused
from likewise.store.schema import (
    absent,
    descriptions,
    fields,
    files,
    images,
    pictures,
    vectors,
    writing,
)
from likewise.store.state import images_changed

K = TypeVar("K")
V = TypeVar("V")


class ImageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_id(self, ids: Iterable[str]) -> dict[str, ImageInfo]:
        with self._database.read() as connection:
            return describe(connection, images.c.id, ids)

    def known(self, ids: Iterable[str]) -> dict[str, str]:
        return self._pairs(images.c.id, images.c.id, ids)

    def ids_of_digests(self, digests: Iterable[str]) -> dict[str, str]:
        return self._pairs(images.c.digest, images.c.id, digests)

    def ids_of_paths(self, paths: Iterable[bytes]) -> dict[bytes, str]:
        return self._pairs(files.c.path, files.c.image, paths)

    def sketch(self, id_: str) -> bytes | None:
        return self._pairs(images.c.id, images.c.sketch, [id_]).get(id_)

    def sketches(self, rows: Iterable[int]) -> dict[int, bytes]:
        return self._pairs(images.c.row, images.c.sketch, rows)

    def add_vectors(self, ids: Sequence[str], new: Floats) -> None:
        """Add images, or replace the vectors of those that have these ids."""
        with self._database.write() as connection:
            for start, batch in zip(range(0, len(ids), 10_000), batches(ids, 10_000), strict=True):
                query = select(images, vectors.c.vector).outerjoin(
                    vectors, vectors.c.row == images.c.row
                )
                old = {
                    row.id: row._asdict() for row in among(connection, query, images.c.id, batch)
                }
                changed = {
                    id_: position
                    for position, id_ in enumerate(batch, start)
                    if old.get(id_, {}).get("vector") != vector_rows.to_bytes(new[position])
                }
                rows = vector_rows.append(self._database, connection, new[list(changed.values())])
                replaced = [old[id_]["row"] for id_ in changed if id_ in old]
                vector_rows.retire(
                    self._database, connection, [r for r in replaced if r is not None]
                )
                for column in (images.c.id, pictures.c.image):
                    delete(connection, column, changed.keys() & old.keys())
                records = [
                    {name: old.get(id_, {}).get(name) for name in _DETAILS}
                    | {"id": id_, "row": row}
                    for id_, row in zip(changed, rows, strict=True)
                ]
                self._database.insert(connection, images, records)

    def count_missing(self) -> int:
        with self._database.read() as connection:
            return len(connection.execute(_MISSING).all())

    def purge(self) -> int:
        """Drop the vectors and paths of missing images. Their ids stay, for the log's sake."""
        with self._database.write() as connection:
            rows: list[int] = list(connection.scalars(_MISSING))
            connection.execute(
                images.update().where(images.c.row.in_(_MISSING)).values(row=None, sketch=None)
            )
            vector_rows.retire(self._database, connection, rows)
            drop(connection, connection.scalars(select(files.c.path).where(files.c.missing)))
            connection.execute(files.delete().where(files.c.missing))
            drop_unused(connection)
            images_changed(connection)
        return len(rows)

    def _pairs(
        self, key: ColumnElement[K], value: ColumnElement[V], keys: Iterable[K]
    ) -> dict[K, V]:
        if not (keys := list(keys)):
            return {}
        with self._database.read() as connection:
            return dict(map(tuple, among(connection, _both(key, value), key, keys)))


@cache
def _both(key: ColumnElement[Any], value: ColumnElement[Any]) -> Any:
    return select(key, value.label("value")).where(value.is_not(None))


def describe(connection: Connection, column: Column[K], keys: Iterable[K]) -> dict[K, ImageInfo]:
    """The images whose column is one of the keys, by that key."""
    found = defaultdict(list)
    for row in among(connection, _DESCRIBE, column, keys):
        found[getattr(row, str(column.key))].append(row)
    return {key: _info(sorted(rows, key=lambda row: row.path)) for key, rows in found.items()}


def _info(rows: list[Any]) -> ImageInfo:
    """There is a row for each file, or one without a path."""
    first, paths = rows[0], tuple(Path(os.fsdecode(row.path)) for row in rows if row.path)
    details = first.digest, first.width, first.height, first.taken, first.row
    read = first.record and "\n".join(line.text for line in unpack_lines(first.record))
    return ImageInfo(
        first.id, paths, *details, as_description(rows), read or None, unpack(first.fields)
    )


_DETAILS = "digest", "width", "height", "taken", "fingerprint", "sketch"
_MISSING = select(absent.c.row).join(vectors, vectors.c.row == absent.c.row)
_DESCRIBE = (
    select(*images.c["id", "row", "digest", "width", "height", "taken"], files.c.path)
    .add_columns(writing.c.record, fields.c.fields, *COLUMNS)
    .outerjoin(fields, fields.c.image == images.c.id)
    .outerjoin(writing, writing.c.row == images.c.row)
    .outerjoin(files, (files.c.image == images.c.id) & ~files.c.missing)
    .outerjoin(descriptions, descriptions.c.path == files.c.path)
)
