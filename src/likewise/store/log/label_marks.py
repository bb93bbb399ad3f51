"""Store and undo labels, as marks. A write reads only the marks on its own images."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, bindparam, func, select

from likewise.errors import NotFoundError
from likewise.records.labellings import LabelRound, LoggedLabelling, NewMark
from likewise.records.log import Mark, TagInfo, check_count, time_of
from likewise.store import schema
from likewise.store.databases.base import Database
from likewise.store.log import searches, tags
from likewise.store.log.marks import hold, stored
from likewise.store.schema import holds, marks

DELETED = "That labelling has been deleted."
_LAST = select(func.max(holds.c.mark)).where(holds.c.search == schema.tags.c.search)
_ROUND = select(func.max(marks.c.round)).where(
    marks.c.number.in_(
        select(_LAST.scalar_subquery()).where(schema.tags.c.labelling == bindparam("id"))
    )
)


def family(connection: Connection, id_: str) -> tuple[TagInfo | None, list[TagInfo]]:
    """A labelling's own row, and every class that it has had, in their order."""
    found = {tag.search: tag for tag in tags.where(connection, schema.tags.c.labelling == id_)}
    return found.pop(id_, None), sorted(found.values(), key=lambda tag: tag.time)


def read(connection: Connection, id_: str, images: Iterable[str] | None) -> LoggedLabelling:
    """A labelling, even a deleted one, with the marks on these images. None stands for all."""
    head, classes = family(connection, id_)
    if head is None:
        raise NotFoundError(DELETED)
    found = searches.several(connection, [id_, *(tag.search for tag in classes)], images)
    return LoggedLabelling(head, classes, {search.id: search for search in found})


def give(
    database: Database, connection: Connection, labelling: LoggedLabelling, given: LabelRound
) -> float:
    """Store a round of labels, and return its time. It overrules nothing that was said later."""
    when = _time(labelling, given.when)
    new = labelling.until(when).marks_for(given._replace(when=when))
    _store(database, connection, labelling, list(new), when)
    return when


def undo(
    database: Database,
    connection: Connection,
    labelling: LoggedLabelling,
    images: Sequence[str],
    user: str | None,
    given: float | None,
    when: float | None,
) -> int:
    """Take back the round that a user gave at a time, or else their last. Counts its images."""
    said = (mark for search in labelling.searches.values() for mark in search.history)
    given = given or max((mark.time for mark in said if mark.user == user), default=0)
    when = _time(labelling, when and max(when, given))
    new = list(labelling.until(when).marks_to_undo(images, user, given))
    _store(database, connection, labelling, new, when)
    return len({image for _, image, *_ in new})


def _time(labelling: LoggedLabelling, given: float | None) -> float:
    histories = (search.history for search in labelling.searches.values())
    return time_of(given, (mark.time for history in histories for mark in history))


def _store(
    database: Database,
    connection: Connection,
    labelling: LoggedLabelling,
    new: Sequence[NewMark],
    when: float,
) -> None:
    for (search, user), count in Counter((search, user) for search, *_, user in new).items():
        theirs = select(func.count()).select_from(marks).filter_by(search=search, user=user)
        check_count(count + (connection.scalar(theirs) or 0))
    round_ = (connection.scalar(_ROUND, {"id": labelling.id}) or 0) + 1
    made = [Mark(image, wanted, round_, user, when, search=s) for s, image, wanted, user in new]
    by_search = defaultdict(list)
    for mark in stored(database, connection, made):
        by_search[mark.search].append(mark)
    holders = [labelling.searches[id_].holding(held) for id_, held in by_search.items()]
    hold(database, connection, holders, whole=False)
