"""tag save, list, show, rename, delete and export."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.options import (
    Json,
    Marked,
    Null,
    Place,
    Sure,
    User,
    Vectors,
    opened,
    resumed,
    user_of,
)
from likewise.errors import LikewiseError
from likewise.messages import counted

tag = typer.Typer(help="Name a search, so that it goes on learning.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(tag, name="tag")


@tag.command()
def save(
    name: str,
    search: Annotated[str, Argument(help="A search's id, or 'last' for your latest.")] = "last",
    folder: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Start from a folder of examples.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Take the name from another tag.")] = False,
    user: User = None,
    collection: Place = None,
) -> None:
    """Make a tag of a search, or of a folder of examples."""
    with opened(collection) as c:
        if search != "last" and (name == "last" or name in (one.id for one in c.searches(100))):
            name, search = search, name  # other commands take the search first
        if folder is None:
            saved = resumed(c, search, user).save(name, replace=replace)
        else:
            saved = c.tags.from_folder(name, folder, user_of(user), replace=replace)
        terminal.say(
            f"Saved the tag {saved.name!r}, with {counted(len(saved.matches()), 'match')}."
        )
        for hit in saved.doubtful() if folder else ():
            terminal.notice(f"Looks mislabelled: {terminal.printable(hit.path or hit.id)}")


@tag.command("list")
def list_tags(as_json: Json = False, collection: Place = None) -> None:
    """List the tags, with their marks and how many matches are new."""
    header, rows = ("tag", "yes", "no", "new"), []
    with opened(collection) as c:
        for one in c.tags.values():
            entry = one.search().entry
            rows.append((one.name, len(entry.yes), len(entry.no), len(one.new())))
    if as_json:
        terminal.print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        terminal.print_table(header, rows)


@tag.command()
def show(
    name: str,
    new: Annotated[bool, Option("--new", help="Only those added since the last review.")] = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="The examples and yes marks that look mislabelled.")
    ] = False,
    min_relevance: Sure = 0.5,
    user: User = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """List a tag's matches. `likewise mark NAME` then takes their numbers."""
    with opened(collection) as c:
        one = c.tags[name]
        listed = one.doubtful() if doubtful else (one.new if new else one.matches)(min_relevance)
        hits.show(c, one.search(user_of(user)), listed, as_json, null, of_matches=True)


@tag.command()
def review(name: str, collection: Place = None) -> None:
    """Note that you have seen what is new in a tag."""
    with opened(collection) as c:
        c.tags[name].review()
    terminal.say(f"Nothing in {name!r} is new now.")


@tag.command()
def rename(name: str, new_name: str, collection: Place = None) -> None:
    """Give a tag another name."""
    with opened(collection) as c:
        c.tags[name].rename(new_name)
    terminal.say(f"Renamed {name!r} to {new_name!r}.")


@tag.command()
def delete(name: str, collection: Place = None) -> None:
    """Delete a tag. Its marks stay in the log."""
    with opened(collection) as c:
        (one := c.tags[name]).delete()
    terminal.say(f"Deleted {one.name!r}. Its marks stay in the search {one.id}.")


@tag.command()
def export(
    names: Annotated[list[str] | None, Argument(help="Default: every tag.")] = None,
    to: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .txt, .csv, .jsonl or .parquet file.")
    ] = None,
    xmp: Annotated[Path | None, Option(metavar="FOLDER", help="Write XMP sidecars there.")] = None,
    beside: Annotated[
        bool, Option("--xmp-beside-photos", help="Write or update XMP sidecars beside the photos.")
    ] = False,
    lightroom: Annotated[
        bool, Option("--lightroom", help="Name sidecars photo.xmp, and not photo.jpg.xmp.")
    ] = False,
    min_relevance: Sure = 0.5,
    marked: Marked = False,
    vectors: Vectors = False,
    collection: Place = None,
) -> None:
    """Write tags' matches to a file, or as keywords for a photo manager."""
    if not (to or xmp or beside):
        raise typer.BadParameter("Give --to FILE, --xmp FOLDER or --xmp-beside-photos.")
    cut = None if marked else min_relevance
    with opened(collection) as c:
        if to:
            count = c.tags.export(to, names or None, cut, vectors=vectors)
            terminal.say(f"Wrote {counted(count, 'match')} to {to}.")
        if not (xmp or beside):
            return
        report = c.tags.write_sidecars(xmp, names or None, cut, beside=beside, lightroom=lightroom)
    terminal.say(
        f"Wrote {counted(len(report.written), 'sidecar')}; {report.unchanged:,} had the keywords."
    )
    if report.skipped:
        lines = (
            f"Left {terminal.printable(path)} as it was: {why}." for path, why in report.skipped
        )
        raise LikewiseError("\n".join(lines))
