"""Store each tag's and labelling's fit: its model, its sample, its scorer and its scores."""

import hashlib
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, bindparam, select

from likewise.common.arrays import is_whole
from likewise.errors import LikewiseError
from likewise.records.log import new_id
from likewise.store.databases.base import Database
from likewise.store.library import filter_folders
from likewise.store.schema import fits, grounds, tags
from likewise.store.state import State, read_state


class Grounds(NamedTuple):
    """The model and the sample of the collection that a fit rests on. Fits share them."""

    id: str
    #: The team's model that this has a copy of, and the last mark which that knew. None if blank.
    version: int | None
    marks: int | None
    uses_parts: bool
    #: The ids of the sampled images, and the model's arrays. They are read only when needed.
    sample: list[str] | None = None
    model: bytes | None = None

    @classmethod
    def of(
        cls, version: int | None, marks: int | None, parts: bool, sample: list[str], model: bytes
    ) -> Self:
        id_ = hashlib.sha256(json.dumps([version, marks, parts, sample]).encode() + model)
        return cls(id_.hexdigest()[:32], version, marks, parts, sample, model)


#: For a fit whose grounds are gone. It keeps only how its words were read.
NO_GROUNDS = Grounds("", None, None, False)


@dataclass(frozen=True)
class Fit:
    """A stored classifier. A new mark remakes all but `grounds`, `rows`, `request` and `trust`."""

    search: str
    grounds: Grounds
    #: So many rows of the collection may serve as guesses. It is 0 until an imported fit is read.
    rows: int
    #: When it took its grounds, in seconds since 1970.
    since: float = field(default_factory=time.time)
    #: How its words were read, and with which `literal` option.
    request: dict[str, Any] = field(default_factory=dict)
    literal: object = False
    #: What `learn` had made of each user.
    trust: dict[str, float] = field(default_factory=dict)
    #: Marked images that were not indexed yet, when a fit had to be made without anyone asking.
    awaited: list[str] = field(default_factory=list)
    #: The searches whose marks it has weighed, and what a search tells its user of those.
    heard: list[str] = field(default_factory=list)
    taught: dict[str, Any] = field(default_factory=dict)
    #: A hash of the marks and options that `scorer` is for.
    stamp: str | None = None
    #: `results` are for this generation of the images.
    generation: int | None = None
    scorer: bytes | None = None
    results: bytes | None = None
    #: New at each writing.
    token: str = ""

    def emptied(self) -> Self:
        nothing: dict[str, Any] = dict.fromkeys(("stamp", "generation", "scorer", "results"))
        return replace(self, heard=[], taught={}, **nothing)


_ABOUT = "since", "request", "literal", "trust", "awaited", "heard", "taught"
_COLUMNS = "search", "rows", "stamp", "generation", "scorer", "results", "token"
_FITS = select(fits, *grounds.c["version", "marks", "uses_parts"]).outerjoin(
    grounds, grounds.c.id == fits.c.grounds
)
_OF = _FITS.where(fits.c.search == bindparam("id"), fits.c.is_earlier == bindparam("earlier"))
_IS_CURRENT = ~fits.c.is_earlier
_REFITTED = "That tag or labelling was fitted anew meanwhile. Try again."


class FitStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, id_: str, *, earlier: bool = False) -> Fit | None:
        with self._database.read() as connection:
            return one(connection, id_, earlier=earlier)

    def whole(self, light: Grounds) -> Grounds:
        """The same grounds, with their sample and their model read from the database."""
        if light.model is not None:
            return light
        with self._database.read() as connection:
            found = connection.execute(select(grounds).filter_by(id=light.id)).one_or_none()
        if found is None:
            raise LikewiseError(_REFITTED)
        return Grounds(*found)

    def put(self, fit: Fit, old: Fit | None, seen: State, *, keep_old: bool = False) -> bool:
        """Store it in the place of `old`, unless anything that it rests on has changed since."""
        with self._database.write() as connection:
            now, there = read_state(connection), fits.c.search == fit.search
            token = connection.scalar(select(fits.c.token).where(there, _IS_CURRENT))
            is_tag = connection.scalar(select(tags.c.search).filter_by(search=fit.search))
            if not (is_tag and token == (old and old.token) and is_unchanged(now, seen)):
                return False
            if keep_old:
                connection.execute(fits.delete().where(there, fits.c.is_earlier))
                connection.execute(fits.update().where(there), {"is_earlier": True})
            put(connection, fit)
            if old and old.grounds.id != fit.grounds.id:
                sweep(connection)
        return True

    def go_back(self, id_: str) -> None:
        """Let the fit from before the last refresh count again."""
        with self._database.write() as connection:
            if (earlier := one(connection, id_, earlier=True)) is None:
                raise LikewiseError("There is no refresh to undo.")
            connection.execute(fits.delete().filter_by(search=id_))
            put(connection, earlier)
            sweep(connection)

    def behind(self, generation: int) -> list[str]:
        """The ids of the tags and labellings whose results are for an earlier generation."""
        ready = select(fits.c.search).where(_IS_CURRENT, fits.c.generation >= generation)
        is_own = tags.c.labelling.is_(None) | (tags.c.labelling == tags.c.search)
        query = select(tags.c.search).where(is_own, tags.c.deleted.is_(None))
        query = query.where(tags.c.search.not_in(ready)).order_by("key")
        with self._database.read() as connection:
            return list(connection.scalars(query))


def is_unchanged(now: State, seen: State) -> bool:
    """Whether the vectors mean the same, and no model has had marks taken out of it."""
    return (now.identity, now.refits) == (seen.identity, seen.refits)


def one(connection: Connection, id_: str, *, earlier: bool = False) -> Fit | None:
    return next(map(_as_fit, connection.execute(_OF, {"id": id_, "earlier": earlier}).all()), None)


def _as_fit(row: Any) -> Fit:
    light = Grounds(row.grounds, row.version, row.marks, bool(row.uses_parts))
    return Fit(grounds=light, **{name: getattr(row, name) for name in _COLUMNS}, **row.about)


def put(connection: Connection, fit: Fit, *, earlier: bool = False) -> None:
    found = connection.scalar(select(grounds.c.id).filter_by(id=fit.grounds.id))
    is_there = found or fit.grounds == NO_GROUNDS
    if not is_there and fit.grounds.model is None:
        raise LikewiseError(_REFITTED)
    if not is_there:
        connection.execute(grounds.insert(), fit.grounds._asdict())
    connection.execute(fits.delete().filter_by(search=fit.search, is_earlier=earlier))
    values = {name: getattr(fit, name) for name in _COLUMNS} | {"token": new_id()}
    values |= {"about": {name: getattr(fit, name) for name in _ABOUT}, "grounds": fit.grounds.id}
    connection.execute(fits.insert(), values | {"is_earlier": earlier})
    filter_folders.watch_paths(connection, fit.request.get("folders", ()))


def forget(connection: Connection, searches: Iterable[str], user: str | None) -> list[str]:
    """Empty the fits that weighed these searches, or this user. Gives their tags' ids."""
    changed, emptied = {*searches}, []
    query = select(*fits.c["search", "is_earlier", "about"])
    for id_, earlier, about in connection.execute(query).all():
        is_stale = not changed.isdisjoint([id_, *about["heard"]])
        if (is_stale or user in about["trust"]) and (fit := one(connection, id_, earlier=earlier)):
            fit = replace(fit, trust={name: w for name, w in fit.trust.items() if name != user})
            put(connection, fit.emptied() if is_stale else fit, earlier=earlier)
            emptied += [id_] * (is_stale and not earlier)
    return emptied


def drop(connection: Connection, which: ColumnElement[bool]) -> list[str]:
    """Reset some fits, dropping their model and sample. Returns the ids of their tags."""
    connection.execute(fits.delete().where(which, fits.c.is_earlier))
    dropped = list(connection.scalars(select(fits.c.search).where(which)))
    for fit in filter(None, (one(connection, id_) for id_ in dropped)):
        put(connection, Fit(fit.search, NO_GROUNDS, 0, request=fit.request, literal=fit.literal))
    sweep(connection)
    return dropped


def knowing(mark: int) -> ColumnElement[bool]:
    """The fits whose models know the mark with this number."""
    return fits.c.grounds.in_(select(grounds.c.id).where(grounds.c.marks >= mark))


def sweep(connection: Connection) -> None:
    connection.execute(fits.delete().where(fits.c.search.not_in(select(tags.c.search))))
    connection.execute(grounds.delete().where(grounds.c.id.not_in(select(fits.c.grounds))))


def damaged(connection: Connection) -> list[str]:
    """The ids of the tags whose fits fail their checksums."""
    query = select(fits.c.search, grounds.c.model, fits.c.scorer, fits.c.results)
    query = query.outerjoin(grounds, grounds.c.id == fits.c.grounds).where(fits.c.grounds != "")
    return [
        id_
        for id_, model, *own in connection.execute(query.execution_options(yield_per=1))
        if not (model and all(map(is_whole, [model, *filter(None, own)])))
    ]
