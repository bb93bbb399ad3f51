"""Record visits to another engine's lists."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError
from likewise.records.visits import LISTS, Receipt, Visit, checked_visit
from likewise.store import Store, names


def add_visits(store: Store, given: Sequence[object], *, paths: bool) -> Receipt:
    """All or nothing."""
    visits = []
    for number, visit in enumerate(given, 1):
        try:
            visits.append(checked_visit(visit))
        except LikewiseError as error:
            raise LikewiseError(f"Visit {number}: " * (len(given) > 1) + str(error)) from error
    visits, unknown = by_ids(store, visits, None, paths=paths)
    return Receipt([str(visit.id) for visit in visits], *store.visits.add(visits), unknown)


def by_ids(
    store: Store, visits: list[Visit], near: Path | None, *, paths: bool
) -> tuple[list[Visit], list[str]]:
    """The visits with ids for any `paths` of indexed files, and the names that mean no image."""
    unknown = store.rows.lacking(image for visit in visits for image in visit.images)
    if not (paths and unknown and store.files.roots()):
        return visits, unknown
    ids = {name: id_ for name, id_ in names.find(store, unknown, near).items() if id_ != name}

    def renamed(visit: Visit) -> Visit:
        lists: dict[str, Any] = {k: [ids.get(i, i) for i in getattr(visit, k)] for k in LISTS}
        return checked_visit(replace(visit, **lists))

    visits = [one if ids.keys().isdisjoint(one.images) else renamed(one) for one in visits]
    return visits, [name for name in unknown if name not in ids]
