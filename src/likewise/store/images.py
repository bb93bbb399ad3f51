"""Images: their ids, rows and details."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, select

from likewise.arrays import Floats, Ints
from likewise.store import vectors as vector_rows
from likewise.store.database import Database, among, batches, delete
from likewise.store.files import under
from likewise.store.schema import absent, files, images, vectors
from likewise.store.state import catalogue_changed


@dataclass(frozen=True)
class ImageInfo:
    """What the catalogue knows of an image."""

    id: str
    #: The files that hold it now. Empty for a missing image, and for one added as a vector.
    paths: tuple[Path, ...]
    #: The SHA-256 of each of those files.
    digest: str | None
    width: int | None
    height: int | None
    #: The camera's time, or else the file's, in seconds since 1970.
    taken: float | None
    row: int | None


class ImageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_id(self, ids: Iterable[str]) -> dict[str, ImageInfo]:
        return self._describe(images.c.id, ids)

    def by_row(self, rows: Iterable[int]) -> dict[int, ImageInfo]:
        return self._describe(images.c.row, rows)

    def rows(self, ids: Iterable[str]) -> dict[str, int]:
        """The row of each id that has a vector."""
        return self._pairs(images.c.id, images.c.row, ids)

    def known(self, ids: Iterable[str]) -> dict[str, str]:
        return self._pairs(images.c.id, images.c.id, ids)

    def ids_of_digests(self, digests: Iterable[str]) -> dict[str, str]:
        return self._pairs(images.c.digest, images.c.id, digests)

    def ids_of_paths(self, paths: Iterable[bytes]) -> dict[bytes, str]:
        return self._pairs(files.c.path, files.c.image, paths)

    def all_rows(self) -> dict[str, int]:
        query = select(images.c.id, images.c.row).where(images.c.row.is_not(None))
        with self._database.read() as connection:
            return dict(map(tuple, connection.execute(query.order_by(images.c.row))))

    def matching(self, folder: str | None, since: float | None, until: float | None) -> Ints:
        """The rows of images in a folder, taken in the half-open span of time."""
        query = select(images.c.row).where(images.c.row.is_not(None))
        if folder is not None:
            query = query.join(files, files.c.image == images.c.id)
            query = query.where(under(folder), ~files.c.missing)
        if since is not None:
            query = query.where(images.c.taken >= since)
        if until is not None:
            query = query.where(images.c.taken < until)
        with self._database.read() as connection:
            return np.fromiter(connection.scalars(query), np.int64)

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
                delete(connection, images.c.id, changed.keys() & old.keys())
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
            connection.execute(images.update().where(images.c.row.in_(_MISSING)).values(row=None))
            vector_rows.retire(self._database, connection, rows)
            connection.execute(files.delete().where(files.c.missing))
            catalogue_changed(connection)
        return len(rows)

    def _pairs(
        self, key: ColumnElement[Any], value: ColumnElement[Any], keys: Iterable[Any]
    ) -> dict[Any, Any]:
        query = select(key, value.label("value")).where(value.is_not(None))
        with self._database.read() as connection:
            return dict(map(tuple, among(connection, query, key, keys)))

    def _describe(self, column: ColumnElement[Any], keys: Iterable[Any]) -> dict[Any, ImageInfo]:
        with self._database.read() as connection:
            found = among(connection, _DESCRIBE, column, keys)
        paths = defaultdict(list)
        for row in found:
            if row.path is not None:
                paths[row.id].append(row.path)
        return {
            getattr(row, str(column.key)): ImageInfo(
                row.id,
                tuple(Path(os.fsdecode(path)) for path in sorted(paths[row.id])),
                *(row.digest, row.width, row.height, row.taken, row.row),
            )
            for row in found
        }


_DETAILS = "digest", "width", "height", "taken"
_MISSING = select(absent.c.row).join(vectors, vectors.c.row == absent.c.row)
_DESCRIBE = select(images, files.c.path).outerjoin(
    files, (files.c.image == images.c.id) & ~files.c.missing
)
