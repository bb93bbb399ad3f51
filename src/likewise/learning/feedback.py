"""Record visits to another engine's lists."""

from collections.abc import Sequence

from likewise.errors import LikewiseError
from likewise.store import Store
from likewise.visits import Receipt, checked_visit


def add_visits(store: Store, given: Sequence[object]) -> Receipt:
    """All or nothing."""
    visits = []
    for number, visit in enumerate(given, 1):
        try:
            visits.append(checked_visit(visit))
        except LikewiseError as error:
            raise LikewiseError(f"Visit {number}: " * (len(given) > 1) + str(error)) from error
    added = store.visits.add(visits)
    unknown = store.rows.lacking(image for visit in visits for image in visit.images)
    return Receipt([str(visit.id) for visit in visits], *added, unknown)
