"""The frames of videos."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import exists, select

from likewise.common.arrays import Floats
from likewise.ranking.images.moments import Moments
from likewise.store.databases.base import Database
from likewise.store.library import vectors
from likewise.store.library.files import files_of_rows
from likewise.store.schema import images, moments
from likewise.store.state import images_changed


class EncodedMoment(NamedTuple):
    time: float
    vector: Floats
    records: Mapping[str, bytes]


class MomentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def among(self, rows: int) -> Moments:
        """Those among the first so many rows."""
        query = select(moments).where(moments.c.row < rows).order_by(moments.c.row)
        with self._database.read() as connection:
            found = np.array(list(map(tuple, connection.execute(query)))).reshape(-1, 3)
        return Moments(found[:, 0].astype(int), found[:, 1].astype(int), found[:, 2])

    def lacking(self, folders: Sequence[str]) -> dict[int, Path]:
        """A file for each video in these folders that has only its poster, by its row."""
        bare = images.c.duration.is_not(None) & ~exists().where(moments.c.row == images.c.row)
        return files_of_rows(self._database, folders, bare)

    def add(self, lead: int, time: float, new: Sequence[EncodedMoment]) -> None:
        """`time` is the poster's."""
        database = self._database
        with database.write() as connection:
            if not connection.scalar(select(exists().where(images.c.row == lead))):
                return  # it was replaced meanwhile
            stacked, records = np.array([m.vector for m in new]), [m.records for m in new]
            rows = vectors.append(database, connection, stacked, records) if new else ()
            times = {lead: time} | {row: m.time for row, m in zip(rows, new, strict=True)}
            database.insert(
                connection,
                moments,
                [{"row": row, "lead": lead, "time": t} for row, t in times.items()],
            )
            images_changed(connection)
