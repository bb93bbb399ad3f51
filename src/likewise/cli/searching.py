"""index, search, mark and rerank."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import (
    Device,
    EncoderName,
    Json,
    Null,
    Place,
    Precision,
    User,
    Weights,
    opened,
    user_of,
)
from likewise.errors import LikewiseError, NotFoundError
from likewise.wording import counted

if TYPE_CHECKING:
    from likewise import Collection, Search
    from likewise.indexing.run import IndexReport

app = typer.Typer()

K = Annotated[int | None, Option("-k", min=0, metavar="N", help="How many hits. Default: 20.")]
Cut = Annotated[
    float | None, Option(min=0, max=1, metavar="P", help="Every hit that is at least this likely.")
]


@app.command()
def index(
    folders: Annotated[list[str] | None, Argument(help="Default: all indexed so far.")] = None,
    encoder: EncoderName = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Pass over these names from now on.")
    ] = None,
    precision: Precision = "int8",
    device: Device = "cpu",
    weights: Weights = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Encode on a Ray cluster, or on 'local'.")
    ] = None,
    as_json: Json = False,
    collection: Place = None,
) -> None:
    """Add new photos, and notice moved, edited and missing ones."""
    runtime = {"precision": precision, "device": device, "weights": weights}
    create = any(Path(folder).expanduser().is_dir() for folder in folders or ())
    try:
        c = opened(collection, create=create, encoder=encoder, **runtime)
    except NotFoundError:
        if not folders:
            raise
        raise LikewiseError(f"{folders[0]} is not a folder. Name a folder of photos.") from None
    with c, terminal.progress() as progress:
        report = c.index(folders or (), exclude=exclude, ray=ray, progress=progress)
        total = len(c)
    summary = summarise(report)
    if as_json:
        terminal.print_json(asdict(report))
    else:
        terminal.say(f"{summary} The collection has {counted(total, 'image')}.")


def summarise(report: "IndexReport") -> str:
    """Name each skipped file in a notice, and return the counts as a sentence."""
    for path, reason in report.skipped:
        terminal.notice(f"Skipped {terminal.printable(path)}: {reason}")
    counts = vars(report) | {"skipped": len(report.skipped)}
    return (
        ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) or "No photos found"
    ) + "."


@app.command()
def search(
    text: Annotated[list[str] | None, Argument(metavar="[TEXT]", help="Words.")] = None,
    like: Annotated[list[str] | None, Option(metavar="X", help="An example: id or path.")] = None,
    unlike: Annotated[list[str] | None, Option(metavar="X", help="A counter-example.")] = None,
    folder: Annotated[
        str | None, Option("--in", metavar="FOLDER", help="Index this folder, and search only it.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Taken on or after.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Taken on or before.")] = None,
    k: K = None,
    min_relevance: Cut = None,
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
            like,
            unlike,
            k,
            user_of(user),
            record and not c.read_only,
            min_relevance=min_relevance,
            folder=folder,
            since=since,
            until=until,
            method=method,
        )
        if record and c.read_only:
            terminal.notice("The collection is read-only, so this search is not in the log.")
        _show(found, as_json, null)


@app.command()
def mark(
    search: Annotated[str, Argument(help="The search's id, or 'last' for your latest.")],
    yes: Annotated[
        list[str] | None, Option(metavar="X", help="Wanted: an id, a path, or numbers like 1,4-6.")
    ] = None,
    no: Annotated[list[str] | None, Option(metavar="X", help="Not wanted.")] = None,
    clear: Annotated[list[str] | None, Option(metavar="X", help="Take a mark back.")] = None,
    k: K = None,
    min_relevance: Cut = None,
    user: User = None,
    as_json: Json = False,
    null: Null = False,
    collection: Place = None,
) -> None:
    """Mark hits yes or no, and list the sharper ranking.

    A number is a place in the last list, unless an image has it as its id. '#3' is always a place.
    """
    with opened(collection) as c:
        if search == "last" and (latest := c.searches(1, user_of(user))):
            search = latest[0].id
        changes = {"k": k, "min_relevance": min_relevance}
        found = c.resume(search, **changes if (k, min_relevance) != (None, None) else {})
        marks = [
            [i for x in given or () for i in _named(c, found, x)] for given in (yes, no, clear)
        ]
        if any(marks):
            found.mark(*marks, user=user_of(user))
        if not c.read_only:
            found.remember_list()
        _show(found, as_json, null)


def _named(c: "Collection", search: "Search", name: str) -> list[str]:
    if not re.fullmatch(r"#?\d{1,9}([-,]#?\d{1,9})*", name):
        return [name]
    try:
        return [c.images([name])[0].id]
    except NotFoundError:
        shown, ids = search.entry.shown, []
    for span in name.replace("#", "").split(","):
        places = [int(number) for number in span.split("-")]
        if not 1 <= min(places) <= max(places) <= len(shown):
            raise NotFoundError(f"{span} is neither an id nor in the last list of {len(shown)}.")
        ids += shown[min(places) - 1 : max(places)]
    return ids


def _show(search: "Search", as_json: bool, null: bool) -> None:
    hits = search.hits
    if as_json:
        keys = "id", "path", "score", "relevance"
        listed = [{key: getattr(hit, key) for key in keys} for hit in hits]
        terminal.print_json({"search": search.id, "hits": listed})
        return
    if null or not sys.stdout.isatty():
        terminal.write(
            "".join(f"{hit.path or hit.id}{chr(0) if null else chr(10)}" for hit in hits)
        )
    elif hits:
        rows = [(n, f"{hit.relevance:.0%}", hit.id, hit.path) for n, hit in enumerate(hits, 1)]
        terminal.print_table(("#", "relevance", "id", "path"), rows)
    if not hits:
        terminal.notice("No hits.")
    elif search.recorded:
        terminal.notice(f"Sharpen it with: likewise mark {search.id} --yes '#1' --no '#2'")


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
