"""The commands search, mark, suggest and matches."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.indexing import summarise
from likewise.cli.options import (
    CollectionPlace,
    HitCutOff,
    HowMany,
    Json,
    Marked,
    MatchCutOff,
    Null,
    Sheet,
    Spreadsheet,
    ToFile,
    User,
    Vectors,
    Weights,
    cut_of,
    has_a_folder,
    image_test,
    opened,
    read_list,
    resumed,
    user_of,
)
from likewise.common.messages import counted

if TYPE_CHECKING:
    from likewise import Collection, Part, Search

app = typer.Typer()

HitCount = Annotated[
    int | None, Option("-k", min=0, metavar="N", help="How many hits. Default: 20.")
]
WhichSearch = Annotated[
    str, Argument(help="A search's id, a tag's name, or 'last' for your latest.")
]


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
    without: Annotated[str | None, Option(metavar="WORDS", help="What must not show.")] = None,
    says: Annotated[
        str | None, Option(metavar="WORDS", help="Only where the description holds these.")
    ] = None,
    among: Annotated[
        str | None, Option(metavar="FILE", help="Only these: a list as for rerank; '-' for stdin.")
    ] = None,
    folders: Annotated[
        list[str] | None,
        Option("--in", metavar="FOLDER", help="Index this folder, and search only those named."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Taken in or after a year, month or day.")
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Taken in or before it.")] = None,
    rating: Annotated[int | None, Option(metavar="STARS", help="At least so many.")] = None,
    camera: Annotated[str | None, Option(metavar="NAME", help="A piece of its name.")] = None,
    place: Annotated[str | None, Option(metavar="NAME", help="A town, region or country.")] = None,
    orientation: Annotated[
        str | None, Option(metavar="NAME", help="landscape, portrait or square.")
    ] = None,
    min_size: Annotated[int | None, Option(metavar="PIXELS", help="On the longer side.")] = None,
    kind: Annotated[str | None, Option(metavar="NAME", help="photo or video.")] = None,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="TEST", help="On a field: brand=Acme, 'brand=Acme|Bolt', 'price<=50', or JSON."
        ),
    ] = None,
    fold: Annotated[
        str | None, Option(metavar="WHAT", help="Show as one hit: copies, or bursts too.")
    ] = None,
    varied: Annotated[
        bool, Option("--varied", help="Let the first hits cover the different things that fit.")
    ] = False,
    tag: Annotated[str | None, Option(metavar="NAME", help="Only this tag's matches.")] = None,
    k: HitCount = None,
    min_relevance: HitCutOff = None,
    taught: Annotated[bool, Option(help="Use earlier marks for the same query.")] = True,
    literal: Annotated[
        bool, Option("--literal", help="Do not read the words for dates, places, writing or 'no'.")
    ] = False,
    as_words: Annotated[
        list[str] | None,
        Option(metavar="PIECE", help="Do not read this one piece of them, such as 'in Japan'."),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="How marks are used: auto, svm, cpsl-i or cpsl-ii.")
    ] = "auto",
    record: Annotated[bool, Option(help="Keep the search in the log.")] = True,
    user: User = None,
    weights: Weights = None,
    sheet: Sheet = None,
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """Search by words, examples and counter-examples, in any mix. Filters alone list by date."""
    from likewise.records.filters import Filters
    from likewise.search.options import NAMES

    # A flag that has the name of one of the search's options is passed on under that name.
    options = {name: value for name, value in locals().items() if name in NAMES}
    filters = (options.get(name) is not None for name in vars(Filters()))
    if not (text or like or unlike or without or folders or any(filters)):
        raise typer.BadParameter("Give words, an example with --like, or a filter.")
    listing = None if among is None else read_list(among)
    with opened(collection, create=has_a_folder(folders), weights=weights) as c:
        if folders and not c.read_only:
            _index(c, folders)
        options |= {"folder": folders, "among": listing and _listed(c, *listing)}
        options |= {"literal": literal or as_words, "where": list(map(_condition, where or ()))}
        found = c.search(
            " ".join(text or ()),
            list(map(_image_or_part, like or ())),
            list(map(_image_or_part, unlike or ())),
            user=user_of(user),
            record=record and not c.read_only,
            **options,
        )
        if record and c.read_only:
            terminal.notice("The collection is read-only, so this search is not in the log.")
        hits.show(c, found, found.hits, as_json, null, sheet, asks=True)


def _index(c: "Collection", folders: list[str]) -> None:
    """A folder within an indexed one does not become one of its own. Any other is announced."""
    before = c.status().folders
    with terminal.progress() as progress:
        report = c.index(folders, progress=progress)
    if report.added or report.updated:
        terminal.notice(summarise(report))
    for folder in sorted({*c.status().folders} - {*before}):
        if any(map(Path(folder).is_relative_to, before)):
            c.remove_folder(folder)
        else:
            undo = f"likewise folder remove {terminal.quoted(folder)}"
            terminal.notice(terminal.printable(f"The collection keeps this folder, until: {undo}"))


def _listed(c: "Collection", text: str, folder: Path | None) -> list[str]:
    """The names in a list. A relative path may start from the list's own folder."""
    from likewise.exchange import lists

    near = folder or Path()
    names = lists.names(text, image_test(c, folder))
    return [str(near / one) if os.path.lexists(near / one) else one for one in names]


@app.command()
def mark(
    search: WhichSearch,
    yes: Annotated[
        list[str] | None,
        Option(
            metavar="X",
            help="Wanted: an id, a path, or numbers like 1,4-6. It may end in @x0,y0,x1,y1.",
        ),
    ] = None,
    no: Annotated[list[str] | None, Option(metavar="X", help="Not wanted.")] = None,
    clear: Annotated[list[str] | None, Option(metavar="X", help="Take your mark back.")] = None,
    suggest: Annotated[
        bool, Option("--suggest", help="Then list what to mark next, in place of the best hits.")
    ] = False,
    k: HitCount = None,
    min_relevance: HitCutOff = None,
    user: User = None,
    sheet: Sheet = None,
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """Mark hits yes or no, and list the sharper ranking.

    A number is a place in your last list, unless an image has it as its id. '#3' is always a place.
    """
    with opened(collection) as c:
        found = resumed(c, search, user)
        if (k, min_relevance) != (None, None):
            found = found.with_options(k=k, min_relevance=min_relevance)
        marks = [_to_mark(c, found, names or []) for names in (yes, no, clear)]
        if any(marks):
            found.mark(*marks)
            images = ([str(getattr(one, "image", one)) for one in side] for side in marks)
            hits.echo(c, dict(zip(("Yes", "No", "Cleared"), images, strict=True)))
        listed = found.suggest(10 if k is None else k) if suggest else found.hits
        hits.show(c, found, listed, as_json, null, sheet, asks=not suggest)


def _condition(given: str) -> object:
    """A word such as 20 may be a number or text in a field, so it stands for both."""
    from likewise.exchange.catalogues import typed
    from likewise.exchange.files import parse_json

    if given.lstrip().startswith("{"):
        return parse_json(given)
    if not (match := re.fullmatch(r"\s*(.+?)\s*(<=|>=|<|>|==?)\s*(.*?)\s*", given)):
        raise typer.BadParameter(f"Write --where as NAME=VALUE or 'NAME<=VALUE', not {given!r}.")
    name, sign, value = match.groups()
    if test := {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}.get(sign):
        return {name: {test: typed(value)}}
    words = dict.fromkeys([value, *value.split("|")])
    return {name: [*words, *(its for its in map(typed, words) if isinstance(its, int | float))]}


def _image_or_part(name: str) -> "str | Part":
    """`photo.jpg@0,0,0.5,0.5` is a part of that photo, unless a file has that very name."""
    from likewise.records.results import Part, checked_box

    match = re.fullmatch(r"(.+)@(-?\d*\.?\d+(?:, ?-?\d*\.?\d+){2,})", name, re.DOTALL)
    if not match or os.path.lexists(name):
        return name
    return Part(match[1], checked_box(tuple(map(float, match[2].split(",")))))


def _to_mark(c: "Collection", search: "Search", names: list[str]) -> "list[str | Part]":
    from likewise.records.results import Part

    found: list[str | Part] = []
    for given in map(_image_or_part, names):
        if isinstance(given, Part):
            found += [Part(one, given.box) for one in hits.resolve(c, search.shown, [given.image])]
        else:
            found += hits.resolve(c, search.shown, [given])
    return found


@app.command()
def suggest(
    search: WhichSearch = "last",
    k: HowMany = 10,
    user: User = None,
    sheet: Sheet = None,
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """List the images to mark next: they find the rest, and settle the border."""
    with opened(collection) as c:
        found = resumed(c, search, user)
        hits.show(c, found, found.suggest(k), as_json, null, sheet)


@app.command()
def matches(
    search: WhichSearch = "last",
    to: ToFile = None,
    min_relevance: MatchCutOff = None,
    marked: Marked = False,
    vectors: Vectors = False,
    spreadsheet: Spreadsheet = False,
    user: User = None,
    sheet: Sheet = None,
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """List the yes marks, and then every unmarked image that is likely to be wanted."""
    if (vectors or spreadsheet) and to is None:
        raise typer.BadParameter(f"--{'vectors' if vectors else 'spreadsheet'} goes with --to.")
    with opened(collection) as c:
        found, cut = resumed(c, search, user), cut_of(min_relevance, marked=marked)
        if to is None:
            hits.show(c, found, found.matches(cut), as_json, null, sheet, of_matches=True)
        else:
            count = found.export(to, cut, vectors=vectors, spreadsheet=spreadsheet)
            terminal.notice(f"Wrote {counted(count, 'match')} to {to}.")
