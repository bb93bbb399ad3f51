"""The rows whose files and details meet some conditions."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import ColumnElement, Connection, or_, select

from likewise.common.arrays import Ints
from likewise.records.filters import Filters
from likewise.store.databases.base import Database
from likewise.store.library.descriptions import DESCRIBED
from likewise.store.library.files import under
from likewise.store.schema import descriptions, files, images, spellings
from likewise.text.terms import of_place


def matching(database: Database, wanted: Filters) -> Ints:
    """It leaves `says`, `tag` and `among` to the search, which knows their rows."""
    query = select(images.c.row).where(images.c.row.is_not(None))
    if wanted.folder:
        query = query.join(files, files.c.image == images.c.id)
        query = query.where(or_(*map(under, wanted.folder)), ~files.c.missing)
    with database.read() as connection:
        query = query.where(*_conditions(connection, wanted))
        return np.fromiter(connection.scalars(query), np.int64)


def _conditions(connection: Connection, wanted: Filters) -> Iterator[ColumnElement[bool]]:
    width, height = images.c.width, images.c.height
    described = select(images.c.id).select_from(DESCRIBED).correlate(None)
    if wanted.since is not None:
        yield images.c.taken >= wanted.since
    if wanted.until is not None:
        yield images.c.taken < wanted.until
    if wanted.rating:
        yield images.c.id.in_(described.where(descriptions.c.rating >= wanted.rating))
    if wanted.rating == 0:  # an image that nobody has rated has no stars, and is not rejected
        yield images.c.id.not_in(described.where(descriptions.c.rating < 0))
    if wanted.camera:
        known = connection.scalars(select(descriptions.c.camera).distinct())
        words = wanted.camera.casefold().split()
        meant = [name for name in known if name and all(w in name.casefold() for w in words)]
        yield images.c.id.in_(described.where(descriptions.c.camera.in_(meant)))
    if wanted.place:
        yield images.c.id.in_(described.where(or_(*_at(connection, wanted.place))))
    if wanted.orientation:
        shapes = {
            "landscape": width > height,
            "portrait": width < height,
            "square": width == height,
        }
        yield shapes[wanted.orientation]
    if wanted.min_size:
        yield (width >= wanted.min_size) | (height >= wanted.min_size)
    if wanted.kind:
        yield images.c.duration.is_(None) if wanted.kind == "photo" else images.c.duration >= 0


def _at(connection: Connection, place: str) -> Iterator[ColumnElement[bool]]:
    """Each name of "Lisbon, Portugal" must be one of the place's, in any spelling."""
    meant = []
    for key in map(of_place, place.split(",")):
        usual = connection.scalars(select(spellings.c.name).filter_by(spelling=key))
        meant.append({key, *map(of_place, usual)})
    for column in descriptions.c["place", "places"]:
        known = filter(None, connection.scalars(select(column).distinct()))
        names = {one: {*map(of_place, one.split(","))} for one in known}
        yield column.in_([one for one, its in names.items() if all(its & keys for keys in meant)])
