"""Which row of the vectors stands for which image."""

from collections.abc import Iterable, Sequence

import numpy as np
from sqlalchemy import and_, false, or_, select

from likewise.common.arrays import Bools, Floats, Ints
from likewise.records.results import ImageInfo
from likewise.store.databases.base import Database, among
from likewise.store.library.images import describe
from likewise.store.library.vectors import sound
from likewise.store.schema import absent, images, moments, vectors
from likewise.store.state import State, read_state

_ROWS = select(images.c.id, images.c.row).where(images.c.row.is_not(None))
_VECTORS = select(images.c.id, vectors.c.vector).join(vectors, vectors.c.row == images.c.row)
#: The rows of videos' moments, but for their posters. They are no images of their own.
FOLLOWERS = select(moments.c.row).where(moments.c.row != moments.c.lead)


class RowStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, ids: Iterable[str]) -> dict[str, int]:
        """The row of each image that has a vector."""
        if not (ids := list(ids)):
            return {}
        with self._database.read() as connection:
            return dict(map(tuple, among(connection, _ROWS, images.c.id, ids)))

    def lacking(self, ids: Iterable[str]) -> list[str]:
        """Those that have no vector, each once."""
        there = self.of(ids := dict.fromkeys(ids))
        return [id_ for id_ in ids if id_ not in there]

    def images(self, rows: Ints) -> dict[int, ImageInfo]:
        """The image of each row that has not been retired."""
        with self._database.read() as connection:
            return describe(connection, images.c.row, rows.tolist())

    def ids(self) -> list[str]:
        """Every image that has a vector, in the order of the rows."""
        with self._database.read() as connection:
            return list(connection.scalars(_ROWS.order_by(images.c.row)))

    def during(self, spans: Sequence[tuple[float, float]], limit: int | None = None) -> Ints:
        """The rows of the images that were taken in any of these spans."""
        within = (and_(images.c.taken >= start, images.c.taken < end) for start, end in spans)
        query = select(images.c.row).where(images.c.row.is_not(None), or_(false(), *within))
        with self._database.read() as connection:
            return np.fromiter(connection.scalars(query.limit(limit)), int)

    def newest_first(self) -> Ints:
        order = images.c.taken.desc().nulls_last(), images.c.row.desc()
        query = select(images.c.row).where(images.c.row.is_not(None)).order_by(*order)
        with self._database.read() as connection:
            return np.fromiter(connection.scalars(query), int)

    def ids_of(self, rows: Ints) -> dict[int, str]:
        """The id of the image of each row that has not been retired."""
        with self._database.read() as connection:
            return {row: id_ for id_, row in among(connection, _ROWS, images.c.row, rows.tolist())}

    def ids_by_row(self) -> dict[int, str]:
        with self._database.read() as connection:
            return {row: id_ for id_, row in connection.execute(_ROWS).all()}

    def vectors(self, ids: Iterable[str]) -> tuple[list[str], Floats]:
        """Those of the images that have a vector, each once and in their order, and the vectors."""
        ids = list(dict.fromkeys(ids))
        with self._database.read() as connection:
            found = dict(map(tuple, among(connection, _VECTORS, images.c.id, ids)))
            width = read_state(connection).width or 0
        ids = [id_ for id_ in ids if id_ in found]
        return ids, sound([found[id_] for id_ in ids], width)

    def visible(self) -> tuple[State, Bools]:
        """The rows of the images that a search may return, with the state that this is true of."""
        with self._database.read() as connection:
            state = read_state(connection)
            mask = np.ones(state.rows, bool)
            mask[list(connection.scalars(select(absent.c.row).union_all(FOLLOWERS)))] = False
        return state, mask

    def stored(self) -> Bools:
        """The rows of the images that have a vector, whether or not their files are there now."""
        with self._database.read() as connection:
            mask = np.ones(read_state(connection).rows, bool)
            for query in (select(absent.c.row).except_(select(vectors.c.row)), FOLLOWERS):
                mask[list(connection.scalars(query))] = False
        return mask
