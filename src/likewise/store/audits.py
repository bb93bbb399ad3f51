"""Audits. Each stays for as long as the search, tag or labelling that it measured."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, select, true

from likewise import limits
from likewise.audited import Answer, LoggedAudit
from likewise.errors import NotFoundError
from likewise.store.database import Database
from likewise.store.schema import audits


class AuditStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, audit: LoggedAudit) -> None:
        with self._database.write() as connection:
            add(connection, [audit])

    def get(self, id_: str) -> LoggedAudit:
        with self._database.read() as connection:
            return _one(connection, limits.checked_text(id_, "audit's id"))

    def of(self, search: str | None = None) -> list[LoggedAudit]:
        """Those of one search, or else all. The latest is first."""
        with self._database.read() as connection:
            return _where(connection, true() if search is None else audits.c.search == search)

    def answer(self, id_: str, answers: dict[str, Answer]) -> LoggedAudit:
        with self._database.write() as connection:
            (audit := _one(connection, id_)).add(answers)
            connection.execute(audits.update().filter_by(id=id_), {"answers": audit.answers})
        return audit


def add(connection: Connection, new: Sequence[LoggedAudit]) -> None:
    """One that is here already stays as it is."""
    for audit in new:
        if not _where(connection, audits.c.id == audit.id):
            connection.execute(audits.insert(), vars(audit))


def forget(connection: Connection, user: str) -> None:
    connection.execute(audits.update().filter_by(user=user), {"user": None})
    for audit in _where(connection, true()):
        kept = {image: one for image, one in audit.answers.items() if one.user != user}
        if kept != audit.answers:
            connection.execute(audits.update().filter_by(id=audit.id), {"answers": kept})


def _one(connection: Connection, id_: str) -> LoggedAudit:
    for audit in _where(connection, audits.c.id == id_):
        return audit
    raise NotFoundError(f"There is no audit {id_!r}.")


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[LoggedAudit]:
    query = select(audits).where(condition).order_by(audits.c.time.desc())
    return [LoggedAudit.of(dict(row)) for row in connection.execute(query).mappings()]
