"""Indexed folders, and which file holds which image."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from likewise.common.arrays import Floats
from likewise.media.picture import Details, Stamp
from likewise.store.databases.base import Database, among, batches, delete
from likewise.store.library import descriptions, vectors
from likewise.store.schema import absent, files, images, roots
from likewise.store.state import images_changed

ID_LENGTH = 16
AWAITED = 25
_IDS, _DIGESTS = select(images.c.id), select(images.c.digest)
_STAMP = select(*files.c[Stamp._fields]).where(files.c.path == bindparam("path"))


class File(NamedTuple):
    path: str
    stamp: Stamp
    digest: str


@dataclass(frozen=True)
class Encoded:
    file: File
    vector: Floats
    details: Details
    #: What its row has beside the vector, by kind.
    records: Mapping[str, bytes]
    #: The image that this is a new version of, if the file was edited.
    replaces: str | None = None


def as_prefix(folder: str) -> str:
    """What every path within a folder starts with."""
    return folder.rstrip(os.sep) + os.sep


def under(folder: str) -> ColumnElement[bool]:
    prefix = os.fsencode(as_prefix(folder))
    return (files.c.path >= prefix) & (files.c.path < prefix[:-1] + bytes([prefix[-1] + 1]))


def files_of_rows(
    database: Database, folders: Sequence[str], condition: ColumnElement[bool]
) -> dict[int, Path]:
    """A file for each row whose image meets the condition, and is in one of the folders now."""
    rows = select(images.c.row).where(images.c.row.is_not(None), condition)
    query = rows.add_columns(files.c.path).join(files, files.c.image == images.c.id)
    query = query.where(~files.c.missing)
    with database.read() as connection:
        # Mostly there is none. This reads in the order of the disk, and the join would jump about.
        if connection.scalar(rows.limit(1)) is None:
            return {}
        return {
            row: Path(os.fsdecode(path))
            for folder in folders
            for row, path in connection.execute(query.where(under(folder)))
        }


def _values(new: Encoded, row: int) -> dict[str, object]:
    """It has its file's time until it is described."""
    taken = new.file.stamp.modified / 1e9
    return vars(new.details) | {"row": row, "digest": new.file.digest, "taken": taken}


class FileStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def roots(self) -> dict[str, list[str]]:
        """Each indexed folder, with its patterns to exclude."""
        with self._database.read() as connection:
            found = connection.execute(select(roots).order_by(roots.c.path))
            return {os.fsdecode(r.path): r.exclude for r in found if r.awaited is None}

    def retired_roots(self) -> dict[str, list[str]]:
        """Each folder that has gone with all its files, with the paths of some of those."""
        with self._database.read() as connection:
            found = connection.execute(select(roots))
            return {os.fsdecode(r.path): r.awaited for r in found if r.awaited is not None}

    def retire_root(self, folder: str, awaited: list[str] | None) -> None:
        """With None, it is a root again."""
        with self._database.write() as connection:
            this = roots.update().filter_by(path=os.fsencode(folder))
            connection.execute(this, {"awaited": awaited})

    def folders(self) -> list[str]:
        """The folders, from the roots down, that have files somewhere below them."""
        roots = self.roots()
        with self._database.read() as connection:
            paths = connection.scalars(select(files.c.path).where(~files.c.missing))
            direct = {path.rpartition(os.sep.encode())[0] for path in paths}
        found = {up for folder in direct for up in Path(os.fsdecode(folder), "_").parents}
        return sorted(str(folder) for folder in found if any(map(folder.is_relative_to, roots)))

    def set_root(self, folder: str, exclude: Sequence[str]) -> None:
        path = os.fsencode(folder)
        with self._database.write() as connection:
            delete(connection, roots.c.path, [path])
            connection.execute(roots.insert(), {"path": path, "exclude": list(exclude)})

    def any_under(self, folder: str) -> list[str]:
        """Some files that are on record there, though they may be missing."""
        query = select(files.c.path).where(under(folder)).limit(AWAITED)
        with self._database.read() as connection:
            return list(map(os.fsdecode, connection.scalars(query)))

    def stamp(self, path: Path) -> Stamp | None:
        with self._database.read() as connection:
            found = connection.execute(_STAMP, {"path": bytes(path)}).first()
        return None if found is None else Stamp(*found)

    def count(self, folder: str) -> int:
        query = select(func.count()).where(under(folder), ~files.c.missing)
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def drop_root(self, folder: str) -> None:
        with self._database.write() as connection:
            delete(connection, roots.c.path, [os.fsencode(folder)])

    def stamps(self, folder: str) -> Iterator[tuple[str, tuple[Stamp, int | None]]]:
        """The files under a folder that were there when it was last indexed, and their sidecars."""
        query = select(files.c.path, files.c.sidecars, *(files.c[name] for name in Stamp._fields))
        with self._database.read() as connection:
            found = connection.execute(query.where(under(folder), ~files.c.missing)).all()
        return ((os.fsdecode(path), (Stamp(*stamp), sidecars)) for path, sidecars, *stamp in found)

    def fingerprints(self, paths: Iterable[str]) -> dict[str, str]:
        """The id of each image that is hidden or was at one of these paths, by its fingerprint."""
        query = select(images.c.fingerprint, images.c.id).join(files, files.c.image == images.c.id)
        query = query.where(images.c.fingerprint.is_not(None), images.c.row.is_not(None))
        with self._database.read() as connection:
            hidden = connection.execute(query.where(files.c.missing)).all()
            found = among(connection, query, files.c.path, map(os.fsencode, paths))
        return dict(map(tuple, [*hidden, *found]))

    def purged(self) -> dict[str, str]:
        """The id of each image that has lost its vector, by its fingerprint."""
        query = select(images.c.fingerprint, images.c.id).where(images.c.row.is_(None))
        with self._database.read() as connection:
            return {pixels: id_ for pixels, id_ in connection.execute(query) if pixels}

    def encoded_image(self, digest: str) -> tuple[str | None, list[str]]:
        """The id and every recorded path of the image with this content, if it has a vector."""
        query = select(images.c.id, files.c.path).outerjoin(files, files.c.image == images.c.id)
        query = query.where(images.c.digest == digest, images.c.row.is_not(None))
        with self._database.read() as connection:
            found = connection.execute(query).all()
        paths = [os.fsdecode(path) for _, path in found if path is not None]
        return found[0].id if found else None, paths

    def link(
        self, links: Sequence[tuple[File, str]], left: Sequence[str], rewritten: Mapping[str, str]
    ) -> None:
        """Record which images these files hold, and forget the paths that they have left.

        `rewritten` has the new digest of each image whose file has changed in its metadata alone.
        """
        with self._database.write() as connection:
            delete(connection, files.c.path, gone := list(map(os.fsencode, left)))
            descriptions.drop(connection, gone)
            for id_, digest in rewritten.items():
                connection.execute(
                    images.update().where(images.c.digest == digest), {"digest": None}
                )
                connection.execute(images.update().where(images.c.id == id_), {"digest": digest})
            self._link(connection, links)

    def add(self, batch: Sequence[Encoded]) -> None:
        with self._database.write() as connection:
            stacked, records = np.stack([e.vector for e in batch]), [e.records for e in batch]
            rows = vectors.append(self._database, connection, stacked, records)
            digests = [one.file.digest for one in batch]
            ids = [digest[:ID_LENGTH] for digest in digests]
            there = among(connection, _IDS, images.c.id, ids)
            there += among(connection, _DIGESTS, images.c.digest, digests)
            taken, links, plain = {key for (key,) in there}, [], []
            for new, row, id_ in zip(batch, rows, ids, strict=True):
                if new.replaces or not taken.isdisjoint((id_, new.file.digest)):
                    id_ = self._put(connection, new, row)
                else:
                    plain.append(_values(new, row) | {"id": id_})
                links.append((new.file, id_))
            self._database.insert(connection, images, plain)
            self._link(connection, links)

    def lacking_sketches(self, folders: Sequence[str]) -> dict[int, Path]:
        return files_of_rows(self._database, folders, images.c.sketch.is_(None))

    def add_sketches(self, details: Mapping[int, Details]) -> None:
        """By row, with their fingerprints."""
        values = [
            {"its_row": row, "sketch": one.sketch, "fingerprint": one.fingerprint}
            for row, one in details.items()
        ]
        with self._database.write() as connection:
            connection.execute(images.update().where(images.c.row == bindparam("its_row")), values)

    def lose(self, paths: Iterable[str]) -> int:
        """Note that these files are missing. Returns how many images that hides."""
        keys = list(map(os.fsencode, paths))
        with self._database.write() as connection:
            for batch in batches(keys):
                connection.execute(
                    files.update().where(files.c.path.in_(batch)).values(missing=True)
                )
            return self._settle(connection, self._holders(connection, keys))

    def _put(self, connection: Connection, new: Encoded, row: int) -> str:
        """For an image that may have been here before."""
        digest, values = new.file.digest, _values(new, row)
        old = connection.execute(select(images).where(images.c.digest == digest)).first()
        old = old or connection.execute(select(images).where(images.c.id == new.replaces)).first()
        if old is not None:
            vectors.retire(self._database, connection, [] if old.row is None else [old.row])
            connection.execute(images.update().where(images.c.id == old.id).values(values))
            return str(old.id)
        # An edited image keeps the id that its first content gave it, so that one may be taken.
        id_ = digest[:ID_LENGTH]
        while connection.scalar(select(exists().where(images.c.id == id_))):
            id_ += "0"
        connection.execute(images.insert().values(id=id_, **values))
        return id_

    def _link(self, connection: Connection, links: Sequence[tuple[File, str]]) -> None:
        paths = [os.fsencode(file.path) for file, _ in links]
        touched = self._holders(connection, paths) | {image for _, image in links}
        delete(connection, files.c.path, paths)
        records = [
            {"path": path, "image": image, "missing": False, **file.stamp._asdict()}
            for path, (file, image) in zip(paths, links, strict=True)
        ]
        self._database.insert(connection, files, records)
        self._settle(connection, touched)

    def _holders(self, connection: Connection, paths: Iterable[bytes]) -> set[str]:
        return {image for (image,) in among(connection, select(files.c.image), files.c.path, paths)}

    def _settle(self, connection: Connection, ids: Iterable[str]) -> int:
        """Hide those of the images that have no file, and show the others. Counts the hidden."""
        has_file = exists().where(files.c.image == images.c.id, ~files.c.missing)
        query = select(images.c.row, has_file).where(images.c.row.is_not(None))
        found = among(connection, query, images.c.id, ids)
        delete(connection, absent.c.row, [row for row, _ in found])
        hidden = [{"row": row} for row, present in found if not present]
        self._database.insert(connection, absent, hidden)
        images_changed(connection)
        return len(hidden)
