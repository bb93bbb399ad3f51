"""Store what an encoder learned from the collection, and swap in a new encoder's vectors."""

import hashlib
import uuid
from collections.abc import Mapping

from sqlalchemy import Connection, func, select, true

from likewise.common.arrays import Floats
from likewise.errors import StorageError
from likewise.store import schema
from likewise.store.databases.base import Database, delete
from likewise.store.library.rows import FOLLOWERS
from likewise.store.library.vectors import to_bytes
from likewise.store.log import fits
from likewise.store.schema import (
    RECORD_KINDS,
    absent,
    files,
    images,
    moments,
    pictures,
    staged,
    vectors,
)
from likewise.store.state import FIT, images_changed, read_state, set_state


class EncoderStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def arrays(self) -> bytes | None:
        with self._database.read() as connection:
            found: bytes | None = connection.scalar(select(schema.state.c.encoder_arrays))
        return found

    def keep_arrays(self, arrays: bytes) -> None:
        with self._database.write() as connection:
            _record(connection, read_state(connection).encoder, arrays)

    def staged(self, label: str) -> set[str]:
        """The digests that have a vector from the encoder so labelled. Others' are dropped."""
        with self._database.write() as connection:
            connection.execute(staged.delete().where(staged.c.encoder != label))
            return set(connection.scalars(select(staged.c.digest)))

    def stage(self, label: str, new: Mapping[str, tuple[Floats, Mapping[str, bytes]]]) -> None:
        """`new` has a vector and its records for each digest."""
        kinds = [name for name, kind in RECORD_KINDS.items() if kind.from_encoder]
        rows = [
            {"digest": key, "encoder": label, "vector": to_bytes(vector)}
            | {name: records.get(name) for name in kinds}
            for key, (vector, records) in new.items()
        ]
        with self._database.write() as connection:
            self._database.insert(connection, staged, rows)

    def swap(self, identity: dict[str, str], arrays: bytes | None) -> int:
        """Put the staged vectors in the old ones' rows, all at once, and count them.

        An image with none loses its row, and is encoded when `index` next finds its file. Videos
        lose their moments. A picture that was put is staged under "put:" and its digest.
        """
        kept = select(pictures.c.digest).where(pictures.c.image == images.c.id).correlate(images)
        digest = func.coalesce(images.c.digest, "put:" + kept.scalar_subquery(), "")
        ready = select(images.c.row, staged.c.vector).join_from(
            images, staged, staged.c.digest == digest
        )
        left = images.c.row.is_not(None) & digest.not_in(select(staged.c.digest))
        with self._database.write() as connection:
            if connection.scalar(
                select(images.c.id).where(left, images.c.digest.is_(None)).limit(1)
            ):
                raise StorageError("Images were put meanwhile. Run it again, and it will go on.")
            rows = list(connection.scalars(select(images.c.row).where(left)))
            rows += connection.scalars(FOLLOWERS)
            connection.execute(moments.delete())
            delete(connection, absent.c.row, rows)
            self._database.insert(connection, absent, [{"row": row} for row in rows])
            holders = files.c.image.in_(select(images.c.id).where(left))
            connection.execute(files.update().where(holders).values(missing=True))
            connection.execute(images.update().where(left).values(row=None))
            connection.execute(vectors.delete())
            ready = ready.where(images.c.row.is_not(None))
            connection.execute(vectors.insert().from_select(["row", "vector"], ready))
            for name, kind in RECORD_KINDS.items():
                table = kind.table
                if kind.from_encoder:
                    connection.execute(table.delete())
                    records = ready.with_only_columns(images.c.row, staged.c[name])
                    records = records.where(staged.c[name].is_not(None))
                    connection.execute(table.insert().from_select(["row", "record"], records))
                else:
                    delete(connection, table.c.row, rows)
            count = connection.scalar(select(func.count(vectors.c.row))) or 0
            size = connection.scalar(select(func.length(vectors.c.vector)).limit(1))
            for table in (staged, schema.phrases):
                connection.execute(table.delete())
            connection.execute(schema.models.update().values(arrays=None, outdated=True))
            fits.drop(connection, true())
            _record(connection, identity, arrays)
            set_state(connection, width=size and size // 4, model=None, learned=-1, pinned=False)
            images_changed(connection)
        return count


def _record(connection: Connection, identity: dict[str, str], arrays: bytes | None) -> None:
    fit = {FIT: hashlib.sha256(arrays).hexdigest()[:12]} if arrays else {}
    set_state(connection, encoder=identity | fit, encoder_arrays=arrays, identity=uuid.uuid4().hex)
