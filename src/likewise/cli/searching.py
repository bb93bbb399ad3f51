"""search, mark, suggest, matches and rerank."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.indexing import summarise
from likewise.cli.options import (
    Cut,
    Json,
    Marked,
    Null,
    Place,
    Sure,
    User,
    Vectors,
    Weights,
    opened,
    resumed,
    user_of,
)
from likewise.errors import NotFoundError
from likewise.wording import counted

if TYPE_CHECKING:
    from likewise import Collection, Part, Search

app = typer.Typer()

K = Annotated[int | None, Option("-k", min=0, metavar="N", help="How many hits. Default: 20.")]
Which = Annotated[str, Argument(help="A search's id, a tag's name, or 'last' for your latest.")]


@app.command()
def search(
    text: Annotated[list[str] | None, Argument(metavar="[TEXT]", help="Words.")] = None,
    like: Annotated[
        list[str] | None,
        Option(
            metavar="X",
            help="An example: id or path. For a part of it, add @x0,y0,x1,y1, from 0 to 1.",
        ),
    ] = None,
    unlike: Annotated[list[str] | None, Option(metavar="X", help="A counter-example.")] = None,
    folder: Annotated[
        str | None, Option("--in", metavar="FOLDER", help="Index this folder, and search only it.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Taken on or after.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Taken on or before.")] = None,
    tag: Annotated[str | None, Option(metavar="NAME", help="Only this tag's matches.")] = None,
    k: K = None,
    min_relevance: Cut = None,
    taught: Annotated[bool, Option(help="Use earlier marks for the same query.")] = True,
    method: Annotated[
        str, Option(metavar="NAME", help="How marks are used: auto, svm, cpsl-i or cpsl-ii.")
    ] = "auto",
    record: Annotated[bool, Option(help="Keep the search in the log.")] = True,
    user: User = None,
    weights: Weights = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """Search by words, examples and counter-examples, in any mix."""
    if not (text or like or unlike):
        raise typer.BadParameter("Give words, or an example with --like.")
    create = folder is not None and Path(folder).expanduser().is_dir()
    with opened(collection, create=create, weights=weights) as c:
        if folder is not None and not c.read_only:
            with terminal.progress() as progress:
                report = c.index(folder, progress=progress)
            if report.added or report.updated:
                terminal.notice(summarise(report))
        found = c.search(
            " ".join(text or ()),
            list(map(_pointed, like or ())),
            list(map(_pointed, unlike or ())),
            k,
            user_of(user),
            record and not c.read_only,
            min_relevance=min_relevance,
            folder=folder,
            since=since,
            until=until,
            method=method,
            taught=taught,
            tag=tag,
        )
        if record and c.read_only:
            terminal.notice("The collection is read-only, so this search is not in the log.")
        hits.show(c, found, found.hits, as_json, null)


@app.command()
def mark(
    search: Which,
    yes: Annotated[
        list[str] | None,
        Option(
            metavar="X",
            help="Wanted: an id, a path, or numbers like 1,4-6. It may end in @x0,y0,x1,y1.",
        ),
    ] = None,
    no: Annotated[list[str] | None, Option(metavar="X", help="Not wanted.")] = None,
    clear: Annotated[list[str] | None, Option(metavar="X", help="Take a mark back.")] = None,
    suggest: Annotated[
        bool, Option("--suggest", help="Then list what to mark next, in place of the best hits.")
    ] = False,
    k: K = None,
    min_relevance: Cut = None,
    user: User = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """Mark hits yes or no, and list the sharper ranking.

    A number is a place in your last list, unless an image has it as its id. '#3' is always a place.
    """
    with opened(collection) as c:
        found = resumed(c, search, user)
        if (k, min_relevance) != (None, None):
            found = found.with_options(k=k, min_relevance=min_relevance)
        marks = [
            [i for x in given or () for i in _marked(c, found, x)] for given in (yes, no, clear)
        ]
        if any(marks):
            found.mark(*marks)
            hits.echo(c, *([str(getattr(one, "image", one)) for one in side] for side in marks))
        listed = found.suggest(10 if k is None else k) if suggest else found.hits
        hits.show(c, found, listed, as_json, null)


def _pointed(name: str) -> "str | Part":
    """`photo.jpg@0,0,0.5,0.5` is a part of that photo, unless a file has that very name."""
    from likewise.records import Part

    match = re.fullmatch(r"(.+)@(-?\d*\.?\d+(?:, ?-?\d*\.?\d+){2,})", name, re.DOTALL)
    if not match or os.path.lexists(name):
        return name
    sides: Any = tuple(map(float, match[2].split(",")))
    return Part(match[1], sides)


def _marked(c: "Collection", search: "Search", name: str) -> "Sequence[str | Part]":
    if isinstance(part := _pointed(name), str):
        return _named(c, search, name)
    return [replace(part, image=image) for image in _named(c, search, part.image)]


def _named(c: "Collection", search: "Search", name: str) -> list[str]:
    if not re.fullmatch(r"#?\d{1,9}([-,]#?\d{1,9})*", name):
        return [name]
    try:
        return [c.images([name])[0].id]
    except NotFoundError:
        shown, ids = search.shown, []
    for span in name.replace("#", "").split(","):
        places = [int(number) for number in span.split("-")]
        if not 1 <= min(places) <= max(places) <= len(shown):
            raise NotFoundError(f"{span} is neither an id nor in the last list of {len(shown)}.")
        ids += shown[min(places) - 1 : max(places)]
    return ids


@app.command()
def suggest(
    search: Which = "last",
    k: Annotated[int, Option("-k", min=0, metavar="N", help="How many.")] = 10,
    user: User = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """List the images to mark next: they find the rest, and settle the border."""
    with opened(collection) as c:
        found = resumed(c, search, user)
        hits.show(c, found, found.suggest(k), as_json, null)


@app.command()
def matches(
    search: Which = "last",
    to: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .txt, .csv, .jsonl or .parquet file.")
    ] = None,
    min_relevance: Sure = 0.5,
    marked: Marked = False,
    vectors: Vectors = False,
    user: User = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """List the yes marks, and then every unmarked image that is likely to be wanted."""
    if vectors and to is None:
        raise typer.BadParameter("--vectors goes with --to.")
    with opened(collection) as c:
        found, cut = resumed(c, search, user), None if marked else min_relevance
        if to is None:
            hits.show(c, found, found.matches(cut), as_json, null, of_matches=True)
        else:
            count = found.export(to, cut, vectors=vectors)
            terminal.notice(f"Wrote {counted(count, 'match')} to {to}.")


@app.command()
def rerank(
    listing: Annotated[
        str, Argument(metavar="LIST", help="Lines, CSV, JSON or a TREC run; '-' for stdin.")
    ],
    method: Annotated[str, Option(metavar="NAME", help="auto or codebook.")] = "auto",
    collection: Place = None,
) -> None:
    """Reorder another engine's results by what the pictures show, in the same format."""
    from likewise.exchange import files, lists

    source: files.File = sys.stdin.buffer if listing == "-" else listing
    text, near = files.read_text(source), files.folder_of(source)
    with opened(collection, create=True) as c:

        def reorder(names: list[str]) -> list[int]:
            return [place for place, _ in c.rerank_positions(names, method, near)]

        terminal.write(lists.reordered(text, reorder))
