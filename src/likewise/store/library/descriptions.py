"""What files say of themselves, and the terms by which that is found."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, func, or_, select

from likewise.common.arrays import Bools, Ints
from likewise.media import names
from likewise.records.results import Description
from likewise.store.databases.base import Database, among, batches, delete
from likewise.store.schema import descriptions, files, images, roots, spellings, terms
from likewise.store.state import images_changed
from likewise.text.file_texts import terms_of
from likewise.text.plurals import forms
from likewise.text.terms import of_place

_FIELDS = [field.name for field in fields(Description)]
COLUMNS = [descriptions.c[name].label(f"its_{name}") for name in _FIELDS]
#: The descriptions of the files that are there now, with their images.
DESCRIBED = descriptions.join(files, (files.c.path == descriptions.c.path) & ~files.c.missing).join(
    images, (images.c.id == files.c.image) & images.c.row.is_not(None)
)
_WITH_TERMS = DESCRIBED.join(terms, terms.c.description == descriptions.c.key)


class Described(NamedTuple):
    path: str
    #: A hash of the stamps of its sidecars.
    sidecars: int
    description: Description
    #: Each term, and whether it is written as a name.
    terms: dict[str, bool]
    #: Every name of its location, with that name's other spellings.
    spellings: Mapping[str, Sequence[str]] = {}


def as_description(rows: Sequence[Any]) -> Description:
    """From an image's files, whose rows end in `COLUMNS`. The first that has a field gives it."""
    found = {}
    for row in reversed(rows):
        for name, value in zip(_FIELDS, row[-len(_FIELDS) :], strict=True):
            if value is not None and value != []:
                found[name] = tuple(value) if isinstance(value, list) else value
    return Description(**found)  # type: ignore[arg-type]


def drop(connection: Connection, paths: Iterable[bytes]) -> None:
    keys = list(map(_key, paths))
    delete(connection, terms.c.description, keys)
    delete(connection, descriptions.c.key, keys)


def restate_terms(database: Database, connection: Connection) -> None:
    """Work out every stored description's terms again."""
    folders = list(map(os.fsdecode, connection.scalars(select(roots.c.path).order_by("path"))))
    query = select(descriptions.c.key, descriptions.c.path, descriptions.c.places, *COLUMNS)
    connection.execute(terms.delete())
    for batch in batches(connection.scalars(select(descriptions.c.key)).all()):
        words = [
            {"term": term, "description": row.key, "as_name": as_name}
            for row in among(connection, query, descriptions.c.key, batch)
            for term, as_name in terms_of(
                replace(as_description([row]), location=row.places),
                Path(os.fsdecode(row.path)),
                folders,
            ).items()
        ]
        database.insert(connection, terms, words)


class DescriptionStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, batch: Sequence[Described]) -> None:
        paths = {os.fsencode(one.path): one for one in batch}
        with self._database.write() as connection:
            drop(connection, paths)
            records = [
                vars(one.description)
                | {"key": _key(path), "path": path, "named": names.date(Path(one.path).name)}
                | {"places": ", ".join(one.spellings) or None}
                for path, one in paths.items()
            ]
            self._database.insert(connection, descriptions, records)
            words = [
                {"term": term, "description": record["key"], "as_name": as_name}
                for record, one in zip(records, paths.values(), strict=True)
                for term, as_name in one.terms.items()
            ]
            self._database.insert(connection, terms, words)
            is_it = files.c.path == bindparam("its_path")
            stamps = [{"its_path": path, "sidecars": d.sidecars} for path, d in paths.items()]
            connection.execute(files.update().where(is_it), stamps)
            self._add_spellings(connection, batch)
            _date(connection, list(paths))
            images_changed(connection)

    def _add_spellings(self, connection: Connection, batch: Sequence[Described]) -> None:
        given = {name: list(its) for one in batch for name, its in one.spellings.items()}
        for one in batch:
            given = {name: [] for name in (one.description.place or "").split(", ") if name} | given
        new = {(of_place(one), name) for name, its in given.items() for one in (name, *its)}
        new -= set(map(tuple, among(connection, select(spellings), spellings.c.name, given)))
        rows = [{"spelling": key, "name": name} for key, name in new if 0 < len(name + key) < 300]
        self._database.insert(connection, spellings, rows)

    def usual_places(self, names: Sequence[str]) -> dict[str, str]:
        """The usual name of each of these that is a place of some photos."""
        keys = {name: of_place(name) for name in names}
        with self._database.read() as connection:
            found = among(
                connection, select(spellings), spellings.c.spelling, {*keys.values()} - {""}
            )
        # A place's own name comes before another's other spelling.
        usual = dict(sorted(map(tuple, found), key=lambda pair: pair[0] == of_place(pair[1])))
        return {name: usual[key] for name, key in keys.items() if key in usual}

    def has_places(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(spellings.c.name).limit(1)) is not None

    def saying(self, count: int, term: str) -> tuple[Ints, Bools]:
        """Which of the first `count` rows hold a term or its plural, and whether as a name."""
        query = select(images.c.row, terms.c.as_name).select_from(_WITH_TERMS)
        query = query.where(terms.c.term.in_(forms(term)), images.c.row < count)
        with self._database.read() as connection:
            found = np.array(list(map(tuple, connection.execute(query))), int).reshape(-1, 2)
        rows = np.unique(found[:, 0])
        return rows, np.isin(rows, found[found[:, 1] > 0, 0])

    def uncaptioned_near(self, rows: Ints, seconds: float) -> Ints:
        """The rows without a caption that were shot within so many seconds of one of these."""
        taken = descriptions.c.taken
        with self._database.read() as connection:
            query = select(taken).select_from(DESCRIBED).where(taken.is_not(None))
            times = np.sort(
                [time for (time,) in among(connection, query, images.c.row, rows.tolist())]
            )
            if not len(times):
                return rows[:0]
            runs = np.split(times, np.flatnonzero(np.diff(times) > 2 * seconds) + 1)
            spans = (
                taken.between(float(run[0] - seconds), float(run[-1] + seconds)) for run in runs
            )
            near = select(images.c.row).select_from(DESCRIBED).where(or_(*spans))
            return np.unique(
                np.fromiter(connection.scalars(near.where(descriptions.c.caption.is_(None))), int)
            )


def _date(connection: Connection, paths: Sequence[bytes]) -> None:
    """An image's date is the earliest that a description gives, or else a name, or else a file."""
    joined = files.outerjoin(descriptions, descriptions.c.path == files.c.path)
    columns = *descriptions.c["taken", "named"], files.c.modified
    query = select(files.c.image, *map(func.min, columns)).select_from(joined)
    query = query.where(~files.c.missing).group_by(files.c.image)
    holders = {image for (image,) in among(connection, select(files.c.image), files.c.path, paths)}
    dates = [
        {"its_id": image, "taken": next(t for t in (*said, names.clock(at / 1e9)) if t is not None)}
        for image, *said, at in among(connection, query, files.c.image, holders)
    ]
    if dates:
        connection.execute(images.update().where(images.c.id == bindparam("its_id")), dates)


def _key(path: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(path, digest_size=8).digest(), signed=True)
