"""audit, accept and mcp."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.labels import read_labels
from likewise.cli.options import CollectionPlace, Json, Sheet, User, opened, resumed, user_of
from likewise.errors import LikewiseError, import_extra
from likewise.messages import counted

if TYPE_CHECKING:
    from likewise import Collection, Labelling, Search
    from likewise.curating.labelling_audit import LabellingAudit
    from likewise.search.search_audit import SearchAudit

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
    subject: Subject = "last",
    size: Annotated[
        int | None, Option("--new", min=1, metavar="N", help="Draw a new sample. The first has 60.")
    ] = None,
    yes: Annotated[
        list[str] | None, Option(metavar="X", help="Wanted: an id, a path, or numbers like 1,4-6.")
    ] = None,
    no: Annotated[list[str] | None, Option(metavar="X", help="Not wanted.")] = None,
    label: Annotated[
        list[str] | None, Option(metavar="CLASS=X", help="For a labelling, as in `label set`.")
    ] = None,
    finish: Annotated[
        bool, Option("--finish", help="Stop early: report, and make marks of the answers.")
    ] = False,
    sheet: Sheet = None,
    user: User = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Judge a random sample, to measure precision and recall, or a labelling's accuracy.

    It lists the images that are still to be judged, and reports once there are none.
    """
    with opened(collection) as c:
        audited = _subject(c, subject, user)
        earlier = audited.audits()
        if (yes or no or label) and (size or not earlier):
            raise LikewiseError("Draw the sample first, and answer when you have seen it.")
        found = audited.audit(size or 60) if size or not earlier else earlier[0]
        _answer(c, found, audited.shown, yes or [], no or [], label or [])
        if finish:
            found.finish()
        left = [] if finish else found.unanswered
        if listed := left[:LISTED]:
            audited.remember_list(listed)
        hits.write_sheet(c, listed, sheet)
        if as_json:
            terminal.print_json(found.summary() | {"unanswered": [hit.id for hit in left]})
        elif left:
            rows = [(number, hit.id, hit.path) for number, hit in enumerate(listed, 1)]
            terminal.print_table(("#", "id", "path"), rows)
            how = (
                "--label CLASS=1,4-6 --label none=2"
                if subject in c.labellings
                else "--yes 1,4-6 --no 2"
            )
            terminal.notice(
                f"{counted(len(left), 'image')} to judge. "
                f"Answer with: likewise audit {terminal.quoted(subject)} {how}"
            )
        else:
            terminal.say(found)
            terminal.notice(f"For a new sample: likewise audit {terminal.quoted(subject)} --new 60")


def _answer(
    c: "Collection",
    found: "SearchAudit | LabellingAudit",
    shown: list[str],
    yes: list[str],
    no: list[str],
    labels: list[str],
) -> None:
    from likewise.curating.labelling_audit import LabellingAudit

    if isinstance(found, LabellingAudit):
        if yes or no:
            raise typer.BadParameter("A labelling's audit is answered with --label.")
        if labels:
            found.label(read_labels(c, labels, found.classes, shown))
    elif labels:
        raise typer.BadParameter("Only a labelling's audit is answered with --label.")
    elif yes or no:
        found.mark(hits.resolve(c, shown, yes), hits.resolve(c, shown, no))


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
