"""Stored audits of either kind."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from likewise.audited import OF_LABELLING, LoggedAudit
from likewise.curating.labelling_audit import LabellingAudit
from likewise.errors import LikewiseError, NotFoundError
from likewise.search.context import Context
from likewise.search.options import Options
from likewise.search.search_audit import SearchAudit
from likewise.search.tags import Search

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
