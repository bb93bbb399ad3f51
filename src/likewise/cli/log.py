"""The commands log import, export, show and forget."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, Json, opened
from likewise.common.messages import counted, some_of

if TYPE_CHECKING:
    from likewise import Collection
    from likewise.records.log import LoggedSearch

app = typer.Typer()
log = add_group(app, "log", "Look at the log, move it, or forget a part.")


@log.command("import")
def import_log(
    file: Annotated[str, Argument(help="JSON, CSV, TREC qrels or UBI; '-' for stdin.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would happen.")] = False,
    skip_unknown: Annotated[
        bool, Option("--skip-unknown", help="Leave out marks on images that are not here.")
    ] = False,
    service: Annotated[
        str | None, Option(metavar="NAME", help="Store the visits as if this service sent them.")
    ] = None,
    collection: CollectionPlace = None,
) -> None:
    """Add searches, marks and visits from a file, all or nothing. Twice changes nothing."""
    with opened(collection) as c:
        source = sys.stdin.buffer if file == "-" else file
        report = c.import_log(source, dry_run=dry_run, skip_unknown=skip_unknown, service=service)
        has_visits = report.visits or c.status().visits
    for name in report.unknown[: len(report.unknown) - len(report.waiting)]:
        terminal.notice(f"Left out {name!r}: no such image.")
    for what, count in report.left_out.items():
        terminal.notice(f"Left out {what}: {count:,}.")
    if report.waiting:
        terminal.notice(f"Not put yet, so their clicks wait: {some_of(report.waiting)}.")
    if report.awaited:
        terminal.notice(f"Not indexed yet: {counted(report.awaited, 'image')}. Their marks wait.")
    added = f"{counted(report.searches, 'search')} and {counted(report.marks, 'mark')}"
    if has_visits:
        added = f"{counted(report.visits, 'visit')}, {added}"
    terminal.say(f"{'Would add' if dry_run else 'Added'} {added}.")


@log.command()
def export(
    file: Annotated[str, Argument(help="Default: stdout.")] = "-",
    collection: CollectionPlace = None,
) -> None:
    """Write the whole log as JSON lines."""
    with opened(collection) as c:
        count = c.export_log(sys.stdout.buffer if file == "-" else file)
        visits = c.status().visits
    also = f" and {counted(visits, 'visit')}" * bool(visits)
    terminal.notice(f"Exported {counted(count, 'search')}{also}.")


@log.command()
def show(
    search: Annotated[str | None, Argument(help="A search whose marks to list.")] = None,
    limit: Annotated[int, Option("-n", min=1, help="How many searches.")] = 20,
    user: Annotated[str | None, Option(help="Only this user's searches.")] = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """List the latest searches, or one search's marks."""
    with opened(collection) as c:
        entries = c.searches(limit, user) if search is None else [c.resume(search).entry]
        if as_json:
            terminal.print_json([entry.as_line() for entry in entries])
        elif search is None:
            _print_searches(entries)
        else:
            _print_marks(c, entries[0])


def _print_searches(entries: list["LoggedSearch"]) -> None:
    rows = [
        (e.id, terminal.when(e.time), e.user, e.text, len(e.like), len(e.yes), len(e.no))
        for e in entries
    ]
    terminal.print_table(("search", "time", "user", "words", "examples", "yes", "no"), rows)


def _print_marks(c: "Collection", entry: "LoggedSearch") -> None:
    words, disputed = {True: "yes", False: "no", None: "cleared"}, entry.disputed
    images = c.images(mark.image for mark in entry.history)
    rows = []
    for mark, image in zip(entry.history, images, strict=True):
        said = words[mark.wanted] + ", disputed" * (mark in disputed.get(mark.image, ()))
        path = next(iter(image.paths), None)
        rows.append((mark.round, said, mark.user, mark.rank, mark.image, path))
    terminal.print_table(("round", "mark", "user", "rank", "id", "path"), rows)


@log.command()
def forget(
    user: Annotated[
        str | None, Option(help="Forget this user's searches, visits and marks.")
    ] = None,
    search: Annotated[str | None, Option(help="Forget this search or visit.")] = None,
    collection: CollectionPlace = None,
) -> None:
    """Delete marks from the log, for good, and take them out of every model."""
    if (user is None) == (search is None):
        raise typer.BadParameter("Give either --user or --search.")
    with opened(collection) as c:
        visits = c.status().visits
        searches, marks = c.forget(user=user, search=search)
        visits = max(min(visits - c.status().visits, searches), 0)
    also = f"{counted(visits, 'visit')}, " * bool(visits)
    terminal.say(
        f"Forgot {also}{counted(searches - visits, 'search')} and {counted(marks, 'mark')}."
    )
