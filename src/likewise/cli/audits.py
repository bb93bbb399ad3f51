"""The commands audit, accept and mcp."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.labels import read_labels
from likewise.cli.options import CollectionPlace, Json, Sheet, User, opened, resumed, user_of
from likewise.cli.sheets import write_sheet
from likewise.common.messages import counted
from likewise.errors import LikewiseError, NotFoundError, import_extra

if TYPE_CHECKING:
    from likewise import Collection, Hit, Labelling, Search
    from likewise.curating.stored_audits import EitherAudit

#: How many unanswered images are listed at a time. One sheet shows that many well.
LISTED = 30

app = typer.Typer()
Subject = Annotated[
    str, Argument(help="A search's id, 'last' for your latest, or a tag's or a labelling's name.")
]


def _subject(c: "Collection", name: str, user: str | None) -> "Search | Labelling":
    return c.labelling(name, user=user_of(user)) if name in c.labellings else resumed(c, name, user)


@app.command()
def audit(
    subject: Annotated[
        str | None,
        Argument(
            help="A search's or an audit's id, or a tag's or a labelling's name. "
            "Default: your latest search."
        ),
    ] = None,
    size: Annotated[
        int | None, Option("--new", min=1, metavar="N", help="Draw a new sample. The first has 60.")
    ] = None,
    more: Annotated[
        int | None, Option(min=1, metavar="N", help="Extend it by more images of the same result.")
    ] = None,
    yes: Annotated[
        list[str] | None, Option(metavar="X", help="Wanted: an id, a path, or numbers like 1,4-6.")
    ] = None,
    no: Annotated[list[str] | None, Option(metavar="X", help="Not wanted.")] = None,
    label: Annotated[
        list[str] | None, Option(metavar="CLASS=X", help="For a labelling, as in `label set`.")
    ] = None,
    finish: Annotated[bool, Option("--finish", help="Stop here, and report.")] = False,
    listing: Annotated[
        bool, Option("--list", help="List the subject's audits, or else all.")
    ] = False,
    sheet: Sheet = None,
    user: User = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Judge a random sample, to measure precision and recall, or a labelling's accuracy.

    It goes on with your unfinished audit, or else the latest. It lists the images that are still to
    be judged, and reports once there are none.
    """
    is_answered = bool(yes or no or label)
    if is_answered and (size or more):
        raise LikewiseError("Draw the sample first, and answer when you have seen it.")
    if (size and more) or (listing and (is_answered or size or more or finish)):
        raise typer.BadParameter("Give only one of --new, --more, --list and the answers.")
    with opened(collection) as c:
        if listing:
            return _print_audits(c.audits(subject and _subject(c, subject, user).id), as_json)
        found = _audit(
            c, subject or "last", user, size, may_draw=not (is_answered or more or finish)
        )
        if is_answered:
            _answer(c, found, yes or [], no or [], label or [])
        if more:
            found.extend(more)
        if finish:
            found.finish()
        left = [] if finish else found.unanswered
        write_sheet(c, listed := left[:LISTED], sheet)
        if listed and not c.read_only:
            found.remember_list(listed)
        if as_json:
            return terminal.print_json(found.summary() | {"unanswered": [hit.id for hit in left]})
        return _print_questions(found, left) if left else _print_report(found)


def _audit(
    c: "Collection", name: str, user: str | None, size: int | None, *, may_draw: bool
) -> "EitherAudit":
    from likewise.curating.audits.base import audit_to_resume

    with suppress(NotFoundError):
        named = c.audit(name, user=user_of(user))
        if not size:
            return named
        name = named.subject
    audited = _subject(c, name, user)
    if not size and (found := audit_to_resume(c.audits(audited.id, user=audited.user))):
        return found
    if not (size or may_draw):
        raise LikewiseError("Draw the sample first, and answer when you have seen it.")
    return audited.audit(size or 60)


def _answer(
    c: "Collection", found: "EitherAudit", yes: list[str], no: list[str], labels: list[str]
) -> None:
    from likewise.curating.labellings.audit import LabellingAudit

    if c.read_only:  # or the error would blame the numbers, whose list could not be stored
        raise LikewiseError("The collection is read-only, so it takes no answers.")
    if isinstance(found, LabellingAudit):
        if yes or no:
            raise typer.BadParameter("A labelling's audit is answered with --label.")
        found.label(read_labels(c, labels, found.classes, found.shown))
    elif labels:
        raise typer.BadParameter("Only a labelling's audit is answered with --label.")
    else:
        found.mark(hits.resolve(c, found.shown, yes), hits.resolve(c, found.shown, no))


def _print_questions(found: "EitherAudit", left: "list[Hit]") -> None:
    classes = getattr(found, "classes", None)
    terminal.notice(found.question + (f" {', '.join(classes)}, or none." if classes else ""))
    for example in found.examples:
        terminal.notice(f"Such as: {example.path or example.id}")
    rows = [(number, hit.id, hit.path) for number, hit in enumerate(left[:LISTED], 1)]
    terminal.print_table(("#", "id", "path"), rows)
    how = "--label CLASS=1,4-6 --label none=2" if classes else "--yes 1,4-6 --no 2"
    terminal.notice(
        f"{counted(len(left), 'image')} to judge. "
        f"Answer with: likewise audit {terminal.quoted(found.id)} {how}"
    )


def _print_report(found: "EitherAudit") -> None:
    terminal.say(found)
    command = f"likewise audit {terminal.quoted(found.id)}"
    if found.unanswered:
        terminal.notice(f"To go on: {command}")
    elif found.reserve:
        more = min(2 * found.size, found.reserve)
        terminal.notice(f"For narrower intervals: {command} --more {more}")
    terminal.notice(f"For a new sample of the result as it is now: {command} --new 60")


def _print_audits(audits: "list[EitherAudit]", as_json: bool) -> None:
    if as_json:
        return terminal.print_json([one.outline() for one in audits])
    rows = []
    for one in audits:
        answered = f"{sum(one.judges.values())} of {one.size}"
        rows.append((one.id, terminal.when(one.time), one.drawn_by, answered, one.question))
    return terminal.print_table(("id", "as of", "drawn by", "answered", "question"), rows)


@app.command()
def accept(subject: Subject, user: User = None, collection: CollectionPlace = None) -> None:
    """Make an assistant's marks or labels your own, so that they teach. Look at them first."""
    with opened(collection) as c:
        count = _subject(c, subject, user).accept()
    terminal.say(f"Accepted {counted(count, 'model-labelled image')}.")


@app.command()
def mcp(
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", file_okay=False, help="The only place that it may export to."),
    ] = None,
    name: Annotated[
        str, Option("--name", metavar="NAME", help="Its name in the log.")
    ] = "assistant",
    collection: CollectionPlace = None,
) -> None:
    """Serve an assistant on standard input and output, by the Model Context Protocol."""
    import_extra("mcp", "mcp")
    from likewise.assistant import create_server

    with opened(collection) as c:
        create_server(c, name, out and out.expanduser().resolve()).run("stdio")
