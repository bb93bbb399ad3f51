"""Delete a part of the log, and everything that was made from it."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from likewise.errors import LikewiseError
from likewise.records.visits import SEARCH_PREFIX
from likewise.store import schema
from likewise.store.databases.base import Database
from likewise.store.log import audits, fits, substitutes, visits
from likewise.store.log import searches as log
from likewise.store.log.marks import HELD, hold
from likewise.store.log.models import empty
from likewise.store.schema import holds, marks, models, searches, tags
from likewise.store.state import images_changed, set_state

_LIVE_TAGS = select(tags.c.search).where(tags.c.deleted.is_(None))
#: The tables whose rows go with their search.
_OF_A_SEARCH = schema.subjects, schema.lists, schema.reviews, schema.audits, schema.origins, tags


class Forgotten(NamedTuple):
    #: A visit counts as one.
    searches: int
    marks: int
    #: The names of the tags that lost marks or their maker.
    tags: list[str]
    #: Marks of a forgotten search that stay, because another holds them too.
    kept: int = 0
    #: The ids of the tags whose fits knew any of it, and whether each one's model did.
    unfitted: Mapping[str, bool] = {}


def forget_user(database: Database, user: str) -> Forgotten:
    """A tag stays, and so does a search that holds colleagues' marks, without its owner's name."""
    theirs = searches.c.user == user
    with database.write() as connection:
        holders = select(holds.c.search).select_from(HELD).where(marks.c.user == user).distinct()
        owned = select(searches.c.id).where(theirs)
        touched = _LIVE_TAGS.where(tags.c.search.in_(holders.union(owned))).order_by(tags.c.key)
        names = list(connection.scalars(touched.with_only_columns(tags.c.name)))
        changed = list(connection.scalars(holders))
        unfitted = fits.forget(connection, [*changed, *connection.scalars(owned)], user)
        taught_by_examples = _has_several_examples(connection, theirs)
        their_marks = select(marks.c.number).where(marks.c.user == user)
        connection.execute(holds.delete().where(holds.c.mark.in_(their_marks)))
        needed = searches.c.id.in_(select(holds.c.search).union(_LIVE_TAGS, log.OF_LABELLINGS))
        deleting = searches.delete().where(theirs, ~needed).returning(searches.c.id)
        count = len(deleted := set(connection.scalars(deleting)))
        connection.execute(searches.update().where(theirs).values(user=None))
        hold(database, connection, log.several(connection, changed))
        for table in (schema.lists, schema.reviews, schema.trust):
            connection.execute(table.delete().where(table.c.user == user))
        audits.forget(connection, user)
        ids, first = visits.forget(connection, schema.visits.c.user == user)
        count += len({SEARCH_PREFIX + id_ for id_ in ids} - deleted)
        gone, dropped = _sweep(connection, 0 if taught_by_examples else first)
        return Forgotten(count, gone, names, 0, {id_: id_ in dropped for id_ in unfitted + dropped})


def forget_search(database: Database, id_: str) -> Forgotten:
    """A visit goes by its own id, or by that of the search which holds its marks."""
    ids = [id_, SEARCH_PREFIX + id_]
    this = searches.c.id.in_(ids)
    with database.write() as connection:
        named = _LIVE_TAGS.with_only_columns(tags.c.name).where(tags.c.search.in_(ids))
        if name := connection.scalar(named):
            raise LikewiseError(f"That search is the tag {name!r}. Delete the tag first.")
        taught_by_examples = _has_several_examples(connection, this)
        held = connection.execute(holds.delete().where(holds.c.search.in_(ids))).rowcount
        count = connection.execute(searches.delete().where(this)).rowcount
        its = schema.visits.c.id.in_([id_, id_.removeprefix(SEARCH_PREFIX)])
        visited, first = visits.forget(connection, its)
        gone, dropped = _sweep(connection, 0 if taught_by_examples else first)
        unfitted, count = fits.forget(connection, ids, None) + dropped, max(count, len(visited))
        return Forgotten(count, gone, [], held - gone, {one: one in dropped for one in unfitted})


def _has_several_examples(connection: Connection, which: ColumnElement[bool]) -> bool:
    """Several examples teach a model too, and they have no number."""
    queries = select(searches.c.like, searches.c.unlike).where(which)
    return any(len(like + unlike) > 1 for like, unlike in connection.execute(queries).all())


def _sweep(connection: Connection, known_from: int | None) -> tuple[int, list[str]]:
    """Delete what no search needs any more, and empty the models that knew it.

    A model is emptied if it knew a deleted mark, or knew the log up to the number `known_from`.
    Gives the count of the marks, and the ids of the tags that rested on such models.
    """
    loose = ~select(holds.c.mark).where(holds.c.mark == marks.c.number).exists()
    first = connection.scalar(select(func.min(marks.c.number)).where(loose))
    count = connection.execute(marks.delete().where(loose)).rowcount
    for table in _OF_A_SEARCH:
        connection.execute(table.delete().where(table.c.search.not_in(select(searches.c.id))))
    connection.execute(schema.phrases.delete())
    substitutes.drop_unused(connection)
    images_changed(connection)  # so that every process drops what it has worked out
    fits.sweep(connection)
    if (first := min((n for n in (first, known_from) if n is not None), default=None)) is None:
        return count, []
    empty(connection, models.c.marks >= first)
    set_state(connection, learned=-1)
    return count, fits.drop(connection, fits.knowing(first))
