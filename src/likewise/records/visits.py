"""What one person was shown by another engine for a query, and what they clicked."""

import secrets
import time as clock
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

from likewise.common import limits
from likewise.common.arguments import as_few, as_name
from likewise.errors import LikewiseError

#: It starts the id of the search that holds a visit's marks.
SEARCH_PREFIX = "visit:"
LISTS = "shown", "clicked", "yes", "no"


@dataclass(frozen=True)
class Visit:
    text: str
    #: Ids, in the order in which they were shown.
    shown: Sequence[Any] = ()
    clicked: Sequence[Any] = ()
    yes: Sequence[Any] = ()
    no: Sequence[Any] = ()
    #: Each visit without one counts as another visitor's.
    user: str | None = None
    #: With one, the visit may be sent again: to be sure of it, or with later clicks.
    id: str | None = None
    #: In seconds since 1970.
    time: float | None = None

    @property
    def images(self) -> list[str]:
        return [*self.shown, *self.clicked, *self.yes, *self.no]

    def as_line(self) -> dict[str, object]:
        """As it stands in an exported log, where its marks have a line of their own."""
        return {name: its for name, its in vars(self).items() if name not in ("yes", "no")}


class Receipt(NamedTuple):
    """Confirms that some visits have been stored."""

    #: The ids of the visits, in order.
    ids: list[str]
    #: How many were new or had new clicks, and how many marks were new.
    visits: int
    marks: int
    #: The images that the collection lacks. What was said of them counts once they are put.
    unknown: list[str]


def own_name(service: str, name: str | None) -> str | None:
    """A service's users and visits have its name before theirs, so it can touch no others."""
    return f"{service}/{name.strip()}" if name and name.strip() else None


def sent_by(service: str, visit: Visit) -> Visit:
    return replace(visit, user=own_name(service, visit.user), id=own_name(service, visit.id))


def search_id(visit: Visit) -> str:
    return f"{SEARCH_PREFIX}{visit.id}"


def checked_visit(given: object) -> Visit:
    """The visit with its images as plain ids, each once. It gets any id or time that it lacks."""
    if not isinstance(given, Visit):
        raise LikewiseError(f"A visit is a likewise.Visit, not {type(given).__name__}.")
    if not (text := limits.checked_text(given.text, "query", limits.TEXT_CHARACTERS).strip()):
        raise LikewiseError("A visit needs the words of its query.")
    shown, clicked, yes, no = map(_ids, (given.shown, given.clicked, given.yes, given.no))
    if clicked and not shown and given.id is None:
        raise LikewiseError("A click is weighed by its place, so give the list that was shown.")
    if both := {*yes} & {*no}:
        raise LikewiseError(f"The image {min(both)!r} is marked both yes and no.")
    when = clock.time() if given.time is None else given.time
    if not (isinstance(when, Real) and 1e8 <= when <= 4e9):
        raise LikewiseError(f"A visit's time is in seconds since 1970, not {when!r}.")
    user = _name(given.user, "user's name", limits.NAME_CHARACTERS)
    id_ = _name(given.id, "visit's id", limits.TAG_CHARACTERS) or secrets.token_hex(12)
    return Visit(text, shown, clicked, yes, no, user, id_, float(when))


def _name(given: object, what: str, limit: int) -> str | None:
    given = str(given) if type(given) is int else given
    return None if given is None else limits.checked_text(given, what, limit).strip() or None


def _ids(given: object) -> list[str]:
    items = as_few(given, limits.RERANK_ITEMS, "images in a visit")
    ids = list(dict.fromkeys(one if type(one) is str else as_name(one) for one in items))
    # One test of them all is ten times as quick as one of each.
    if max(map(len, ids), default=0) > limits.NAME_CHARACTERS or not limits.is_text("".join(ids)):
        return [limits.checked_text(id_, "id") for id_ in ids]
    return ids
