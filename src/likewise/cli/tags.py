"""The commands under `likewise tag`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.help import add_group
from likewise.cli.options import (
    CollectionPlace,
    Json,
    Marked,
    MatchCutOff,
    Null,
    Sheet,
    Spreadsheet,
    ToFile,
    User,
    Vectors,
    cut_of,
    opened,
    resumed,
    user_of,
)
from likewise.cli.sheets import write_sheet
from likewise.common.messages import counted
from likewise.errors import LikewiseError, NoSuchTagError, NothingToRankByError

if TYPE_CHECKING:
    from likewise import Tag

SKIPPED_SHOWN, ON_A_SHEET = 20, 20

app = typer.Typer()
tag = add_group(app, "tag", "Name a search, so that it goes on learning.")


@tag.command()
def save(
    name: str,
    search: Annotated[str, Argument(help="A search's id, or 'last' for your latest.")] = "last",
    folder: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Start from a folder of examples.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Take the name from another tag.")] = False,
    min_relevance: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="Its cut-off. Default: the search's, or 0.5."),
    ] = None,
    user: User = None,
    collection: CollectionPlace = None,
) -> None:
    """Make a tag of a search, or of a folder of examples."""
    with opened(collection) as c:
        if search != "last" and (name == "last" or name in (one.id for one in c.searches(100))):
            name, search = search, name  # as other commands take it, the search came first
        if folder is None:
            saved = resumed(c, search, user).save(
                name, replace=replace, min_relevance=min_relevance
            )
        else:
            saved = c.tags.from_folder(
                name, folder, user_of(user), replace=replace, min_relevance=min_relevance
            )
        count = saved.search().count_matches().total
        terminal.say(f"Saved the tag {saved.name!r}, with {counted(count, 'match')}.")
        for hit in saved.doubtful() if folder else ():
            terminal.notice(f"Looks mislabelled: {terminal.printable(hit.path or hit.id)}")


@tag.command("list")
def list_tags(
    deleted: Annotated[bool, Option("--deleted", help="Those that can be restored.")] = False,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """List the tags, with their marks and how many matches are new."""
    header = "tag", "yes", "no", *(("deleted", "id") if deleted else ("new",)), "maker"
    rows = []
    with opened(collection) as c:
        for one, entry, _ in c.tags.entries(deleted=deleted):
            more = (terminal.when(one.deleted), one.id) if one.deleted else (_count_new(one),)
            rows.append((one.name, len(entry.yes), len(entry.no), *more, one.maker))
    terminal.print_rows(header, rows, as_json)


def _count_new(one: "Tag") -> int | None:
    try:
        return len(one.new(peek=True))
    except (NothingToRankByError, NoSuchTagError) as error:
        terminal.notice(str(error))
        return None


@tag.command()
def show(
    name: str,
    new: Annotated[bool, Option("--new", help="Only those added since the last review.")] = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="The examples and yes marks that look mislabelled.")
    ] = False,
    min_relevance: MatchCutOff = None,
    user: User = None,
    sheet: Sheet = None,
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """List a tag's matches. `likewise mark NAME` then takes their numbers."""
    with opened(collection) as c:
        one, cut, user = c.tags[name], cut_of(min_relevance), user_of(user)
        if doubtful:
            listed = one.doubtful()
        else:
            # Both lists show the new matches, and `new` notes them for this user's next review.
            arrivals = one.new(cut, user=user)
            listed = arrivals if new else one.matches(cut)
        hits.show(c, one.search(user), listed, as_json, null, sheet, of_matches=True)


@tag.command()
def review(name: str, user: User = None, collection: CollectionPlace = None) -> None:
    """Note that you have seen what `tag show` last listed as new."""
    with opened(collection) as c:
        (one := c.tags[name]).review(user=user_of(user))
        if later := _count_new(one):
            terminal.say(f"{name!r} has {counted(later, 'new match')} since you last looked.")
        else:
            terminal.say(f"Nothing in {name!r} is new now.")


@tag.command()
def refresh(
    name: Annotated[str, Argument(help="A tag's or a labelling's name.")],
    yes: Annotated[bool, Option("--yes", help="Do it without asking.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take the last refresh back.")] = False,
    sheet: Sheet = None,
    collection: CollectionPlace = None,
) -> None:
    """Fit a tag or a labelling again, with the team's model and the collection as they are today.

    It first says how many images would join and leave. A sheet shows those that join, and then
    those that leave.
    """
    with opened(collection) as c:
        one = c.labelling(name) if name in c.labellings else c.tags[name]
        again = f"likewise tag refresh {terminal.quoted(one.name)}"
        if undo:
            one.undo_refresh()
            return terminal.say(f"{one.name!r} is as it was before its last refresh.")
        joined, left = change = one.refresh(dry_run=True)
        terminal.say(f"Refreshing {one.name!r} would change this: {change}.")
        write_sheet(c, [*joined[:ON_A_SHEET], *left[:ON_A_SHEET]], sheet)
        if not (yes or (sys.stdin.isatty() and typer.confirm("Refresh it?"))):
            return terminal.notice(f"Nothing was changed. To refresh it, run: {again} --yes")
        undoing = f" Undo that with: {again} --undo" * any(change := one.refresh())
        return terminal.say(f"Refreshed: {change}.{undoing}")


@tag.command()
def rename(name: str, new_name: str, collection: CollectionPlace = None) -> None:
    """Give a tag another name."""
    with opened(collection) as c:
        c.tags[name].rename(new_name)
    terminal.say(f"Renamed {name!r} to {new_name!r}.")


@tag.command()
def delete(name: str, collection: CollectionPlace = None) -> None:
    """Delete a tag. It can be restored, and its marks stay in the log."""
    with opened(collection) as c:
        (one := c.tags[name]).delete()
    terminal.say(f"Deleted {one.name!r}. Undo that with: likewise tag restore {one.id}")


@tag.command()
def restore(
    name: Annotated[str, Argument(help="A name or an id from `tag list --deleted`.")],
    collection: CollectionPlace = None,
) -> None:
    """Bring back a tag that was deleted or replaced. It replaces any tag of its name."""
    with opened(collection) as c:
        terminal.say(f"Restored {c.tags.restore(name).name!r}.")


@tag.command()
def export(
    names: Annotated[list[str] | None, Argument(help="Default: every tag.")] = None,
    to: ToFile = None,
    xmp: Annotated[Path | None, Option(metavar="FOLDER", help="Write XMP sidecars there.")] = None,
    beside: Annotated[
        bool, Option("--xmp-beside-photos", help="Write or update XMP sidecars beside the photos.")
    ] = False,
    lightroom: Annotated[
        bool, Option("--lightroom", help="Name sidecars photo.xmp. For RAW files only.")
    ] = False,
    min_relevance: MatchCutOff = None,
    marked: Marked = False,
    vectors: Vectors = False,
    spreadsheet: Spreadsheet = False,
    collection: CollectionPlace = None,
) -> None:
    """Write tags' matches to a file or a folder, or as keywords for a photo manager."""
    if not (to or xmp or beside):
        raise typer.BadParameter("Give --to PATH, --xmp FOLDER or --xmp-beside-photos.")
    cut = cut_of(min_relevance, marked=marked)
    with opened(collection) as c:
        if to:
            count = c.tags.export(to, names or None, cut, vectors=vectors, spreadsheet=spreadsheet)
            terminal.say(f"Wrote {counted(count, 'match')} to {to}.")
        if not (xmp or beside):
            return
        report = c.tags.write_sidecars(xmp, names or None, cut, beside=beside, lightroom=lightroom)
    terminal.say(
        f"Wrote {counted(len(report.written), 'sidecar')}; {report.unchanged:,} had the keywords."
    )
    total = counted(report.matches + len(report.left_out), "match")
    terminal.say(f"That covers {report.matches:,} of {total}.")
    for reason, count in Counter(reason for _, reason in report.left_out).items():
        terminal.notice(f"Left out {count:,}: {reason}.")
    if report.skipped:
        shown, rest = report.skipped[:SKIPPED_SHOWN], len(report.skipped) - SKIPPED_SHOWN
        lines = [f"Left {terminal.printable(path)} as it was: {why}." for path, why in shown]
        raise LikewiseError("\n".join(lines + [f"And {rest:,} more."] * (rest > 0)))
