"""Delete a part of the log, and everything that was made from it."""

from sqlalchemy import func, select

from likewise.store.database import Database
from likewise.store.models import empty
from likewise.store.schema import lists, marks, models, phrases, searches, subjects, tags, trust
from likewise.store.state import set_state


def forget(database: Database, user: str | None, search: str | None) -> tuple[int, int]:
    """Delete a search, or a user's searches and marks. Counts the searches and the marks."""
    theirs = searches.c.id == search if user is None else searches.c.user == user
    marked = marks.c.search == search if user is None else marks.c.user == user
    with database.write() as connection:
        first = connection.scalar(select(func.min(marks.c.number)).where(marked))
        # Several examples teach a model too, and they have no number.
        queries = connection.execute(select(searches.c.like, searches.c.unlike).where(theirs))
        if any(len(like + unlike) > 1 for like, unlike in queries.all()):
            first = 0
        mark_count = connection.execute(marks.delete().where(marked)).rowcount
        # Where colleagues have marked too, the search stays for them, without its owner's name.
        shared = searches.c.id.in_(select(marks.c.search))
        search_count = connection.execute(searches.delete().where(theirs, ~shared)).rowcount
        connection.execute(searches.update().where(theirs).values(user=None))
        for table in (subjects, lists, tags):
            connection.execute(table.delete().where(table.c.search.not_in(select(searches.c.id))))
        for table in (lists, trust):
            connection.execute(table.delete().where(table.c.user == user))
        connection.execute(phrases.delete())
        if first is not None:
            empty(connection, models.c.marks >= first)
            set_state(connection, learned=-1)
    return search_count, mark_count
