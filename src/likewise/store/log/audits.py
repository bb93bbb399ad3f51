"""Audits. Each stays for as long as the search, tag or labelling that it measured."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, select, true

from likewise.common import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.audits import LoggedAudit
from likewise.store.databases.base import Database
from likewise.store.log import searches
from likewise.store.log.audit_marks import AuditMarkWriter
from likewise.store.schema import audits


class AuditStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, audit: LoggedAudit) -> None:
        with self._database.write() as connection:
            searches.one(connection, audit.search)  # it may have been forgotten during the draw
            connection.execute(audits.insert(), vars(audit))

    def get(self, id_: str) -> LoggedAudit:
        with self._database.read() as connection:
            return _one(connection, limits.checked_text(id_, "audit's id"))

    def of(self, search: str | None = None) -> list[LoggedAudit]:
        """Those of one search, or else all. The latest is first."""
        with self._database.read() as connection:
            return _where(connection, true() if search is None else audits.c.search == search)

    def change(
        self, id_: str, change: Callable[[LoggedAudit], None], taught_tag: str | None
    ) -> LoggedAudit:
        """Store a change to an audit as it is now, with the marks that its answers make."""
        with self._database.write() as connection:
            before = _one(connection, id_)
            change(audit := replace(before))
            _update(connection, audit)
            AuditMarkWriter(self._database, connection, audit, taught_tag).follow(before)
        return audit


def merge(connection: Connection, given: Sequence[LoggedAudit]) -> None:
    """One that is here already gains the answers that it lacks, and grows to hold them."""
    for audit in given:
        if not (found := _where(connection, audits.c.id == audit.id)):
            connection.execute(audits.insert(), vars(audit))
            continue
        if (here := found[0]).search != audit.search or here.draws[: audit.size] != audit.sample:
            raise LikewiseError(f"The log has an audit {audit.id!r} with another sample.")
        here.add(audit.answers)
        if audit.size > here.size:
            here.size, here.basis = audit.size, audit.basis
        here.looks = sorted({*here.looks, *audit.looks})
        _update(connection, here)


def forget(connection: Connection, user: str) -> None:
    """Remove a user's name and answers from all audits. Answers they overruled count again."""
    connection.execute(audits.update().filter_by(user=user), {"user": None})
    for audit in _where(connection, true()):
        kept = [answer for answer in audit.answers if answer.user != user]
        if kept != audit.answers:
            _update(connection, replace(audit, answers=kept))


def _update(connection: Connection, audit: LoggedAudit) -> None:
    values = {name: getattr(audit, name) for name in ("size", "basis", "looks", "answers")}
    connection.execute(audits.update().filter_by(id=audit.id), values)


def _one(connection: Connection, id_: str) -> LoggedAudit:
    for audit in _where(connection, audits.c.id == id_):
        return audit
    raise NotFoundError(f"There is no audit {id_!r}. `likewise audit --list` lists them.")


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[LoggedAudit]:
    query = select(audits).where(condition).order_by(audits.c.time.desc())
    return [LoggedAudit.of(dict(row)) for row in connection.execute(query).mappings()]
