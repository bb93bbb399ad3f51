"""Store marks, and which searches hold each of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from likewise.records.log import LoggedSearch, Mark
from likewise.store.databases.base import Database, among, batches
from likewise.store.log import query_keys
from likewise.store.schema import holds, marks
from likewise.store.state import read_state, set_state

HELD = holds.join(marks, marks.c.number == holds.c.mark)
_HISTORY = (
    select(holds.c.search.label("holder"), *(marks.c[name] for name in Mark._fields))
    .select_from(HELD)
    .order_by(marks.c.time, marks.c.number)
)
_HOLDS = select(holds.c.search, holds.c.mark, holds.c.stands)
_NUMBERS = select(marks.c.number)
_MARKS = select(*(marks.c[name] for name in Mark._fields)).order_by(marks.c.number)


def histories(connection: Connection, searches: Iterable[str]) -> dict[str, list[Mark]]:
    found = defaultdict(list)
    for batch in batches(list(searches), 1000):
        for holder, *mark in among(connection, _HISTORY, holds.c.search, batch):
            found[holder].append(_as_mark(mark))
    return found


def on_images(connection: Connection, images: Iterable[str]) -> dict[str, list[Mark]]:
    """Each search's marks on these images. The cost does not grow with its other marks."""
    found = defaultdict(list)
    for holder, *mark in among(connection, _HISTORY, marks.c.image, images):
        found[holder].append(_as_mark(mark))
    return found


def made_in(connection: Connection, searches: Iterable[str]) -> list[Mark]:
    return list(map(_as_mark, among(connection, _MARKS, marks.c.search, searches)))


def _as_mark(values: Sequence[object]) -> Mark:
    mark = Mark._make(values)
    return mark._replace(box=tuple(mark.box)) if mark.box else mark  # type: ignore[arg-type]


def stored(database: Database, connection: Connection, given: Sequence[Mark]) -> list[Mark]:
    """The marks with their numbers. A new one is stored, and a forgotten one is left out."""
    numbers = (mark.number for mark in given if mark.number)
    there = {number for (number,) in among(connection, _NUMBERS, marks.c.number, numbers)}
    last = read_state(connection).marks
    unnumbered = (mark for mark in given if not mark.number)
    new = [mark._replace(number=number) for number, mark in enumerate(unnumbered, last + 1)]
    for batch in batches(new):
        database.insert(connection, marks, [mark._asdict() for mark in batch])
    set_state(connection, marks=last + len(new))
    return [mark for mark in given if mark.number in there] + new


def hold(
    database: Database,
    connection: Connection,
    searches: Sequence[LoggedSearch],
    *,
    whole: bool = True,
) -> None:
    """Record that these searches hold their histories, and which of those marks stand.

    Unless they are `whole`, the histories are those of some images, as `on_images` gives them.
    """
    known: dict[str, dict[int, bool]] = defaultdict(dict)
    numbers = (mark.number for search in searches for mark in search.history)
    which = (holds.c.search, (s.id for s in searches)) if whole else (holds.c.mark, numbers)
    for id_, number, stands in among(connection, _HOLDS, *which):
        known[id_][number] = stands
    query_keys.note(database, connection, [s for s in searches if s.history and s.id not in known])
    new = []
    for search in searches:
        before, standing = known[search.id], {mark.number for mark in search.standing}
        new += [
            {"search": search.id, "mark": mark.number, "stands": mark.number in standing}
            for mark in search.history
            if mark.number not in before
        ]
        held = (mark.number for mark in search.history if mark.number in before)
        for batch in batches([n for n in held if before[n] != (n in standing)]):
            these = (holds.c.search == search.id) & holds.c.mark.in_(batch)
            connection.execute(holds.update().where(these).values(stands=~holds.c.stands))
    database.insert(connection, holds, new)
