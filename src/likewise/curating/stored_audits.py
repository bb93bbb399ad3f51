"""Reopen and answer a stored audit, whether it is of a search or of a labelling."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from likewise.context import Context
from likewise.curating.audits.of_search import SearchAudit
from likewise.curating.labellings.audit import LabellingAudit
from likewise.curating.tags import Search
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.audits import OF_LABELLING, LoggedAudit
from likewise.search.options import Options

EitherAudit = SearchAudit | LabellingAudit


def resume(context: Context, logged: LoggedAudit, user: str | None) -> EitherAudit:
    if logged.strata[0].name in OF_LABELLING:
        return LabellingAudit(context, logged, user)
    entry, options = context.store.searches.get(logged.search), Options.resumed(logged.options, {})
    return SearchAudit(Search(context, entry, options, user, recorded=True), logged)


def resume_all(context: Context, subject: str | None, user: str | None) -> list[EitherAudit]:
    """The latest is first. One whose search is forgotten meanwhile is left out."""
    found = []
    for logged in context.store.audits.of(subject):
        with suppress(NotFoundError):
            found.append(resume(context, logged, user))
    return found


def answer_either(
    audit: EitherAudit,
    yes: Sequence[str],
    no: Sequence[str],
    labels: Mapping[str, str | None],
    when: float | None = None,
) -> None:
    """For callers that take the answers to both kinds of audit in one request."""
    if isinstance(audit, LabellingAudit) and not (yes or no):
        audit.label(labels, when=when)
    elif isinstance(audit, SearchAudit) and not labels:
        audit.mark(yes, no, when=when)
    else:
        raise LikewiseError("A labelling's audit takes labels, and any other takes yes and no.")
