"""The rows that a search's filters allow."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from likewise.common import limits
from likewise.common.arguments import as_few, as_name
from likewise.common.arrays import Bools, Ints, as_mask
from likewise.common.messages import counted, displayed, some_of
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.filters import Filters
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.text_lookup import holding
from likewise.search.options import Options
from likewise.store import Store, names
from likewise.store.library.filters import matching

_DATES = {"since", "until"}

logger = logging.getLogger(__name__)


def read(store: Store, stored: Mapping[str, object], changes: Mapping[str, object]) -> Options:
    """A search's options with some changed, which are checked against the collection."""
    given = dict(changes)
    if given.get("among") is not None:
        given["among"] = _ids(store, as_few(given["among"], limits.AMONG, "images to search among"))
    if given.get("tag") is not None:
        given["tag"] = store.tags.get(given["tag"]).search
    options = Options.resumed(stored, given)
    since, until = options.filters.since, options.filters.until
    if since is not None and until is not None and since >= until and given.keys() & _DATES:
        raise LikewiseError("The dates are the wrong way round: the first is after the last.")
    for folder in options.filters.folder if given.get("folder") is not None else ():
        is_within = any(map(Path(folder).is_relative_to, store.files.roots()))
        if not (is_within and os.path.isdir(folder)) and not store.files.any_under(folder):  # noqa: PTH112
            raise NotFoundError(f"The collection has no folder {folder}. Index it first.")
    return options


def allowed(store: Store, contents: Contents, filters: Filters) -> Bools | None:
    """None if there is no filter. That by a tag takes a search, and is left to the caller."""

    def passing() -> Iterator[Ints]:
        if replace(filters, says=None, tag=None, among=None, where=()) != Filters():
            yield matching(store.database, filters)
        if filters.says is not None:
            yield holding(contents.saying, filters.says)
        if filters.among is not None:
            yield np.fromiter(store.rows.of(filters.among).values(), int)

    count = contents.state.rows
    masks = [as_mask(rows, count) for rows in passing()]
    masks += [store.fields.passing(filters.where, count)] if filters.where else []
    return np.logical_and.reduce(masks) if masks else None


def labels(store: Store, filters: Filters) -> list[str]:
    """Each filter that is set, in a few words."""
    say: dict[str, Callable[[Any], str]] = {
        "folder": lambda paths: "in " + " or ".join(displayed(Path(one).name) for one in paths),
        "since": lambda start: f"from {_day(start)}",
        "until": lambda end: f"until {_day(end - 1)}",
        "tag": lambda id_: f"tagged {(store.tags.of(id_) or store.tags.get(id_)).name}",
        "says": "described with “{}”".format,
        "among": lambda ids: f"among {counted(len(ids), 'listed image')}",
        "rating": lambda stars: f"{'★' * stars} or more" if stars else "not rejected",
        "place": "in {}".format,
        "orientation": str,
        "where": lambda conditions: ", ".join(map(str, conditions)),
        "min_size": "at least {} pixels".format,
        "kind": "only {}s".format,
    }
    given = {name: its for name, its in vars(filters).items() if its != getattr(Filters, name)}
    return [say[name](its) if name in say else f"{name} {its}" for name, its in given.items()]


def _day(seconds: float) -> str:
    return str(np.datetime64(int(np.clip(seconds, -1e15, 1e15)), "s").astype("datetime64[D]"))


def _ids(store: Store, items: list[object]) -> list[str]:
    """Another program's list may be ahead of the collection. New ids count once they are put."""
    given = list(map(as_name, items))
    found = names.find(store, given)
    if unknown := [name for name in given if name not in found]:
        lacks = counted(len(unknown), "listed name")
        logger.warning("The collection lacks %s: %s.", lacks, some_of(unknown))
    return list(
        dict.fromkeys(found.get(name) or displayed(name).replace("\0", "") for name in given)
    )
