"""The commands put, remove and rerank, for use together with another search engine."""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import (
    CollectionPlace,
    Device,
    EncoderName,
    Json,
    User,
    Weights,
    image_test,
    opened,
    read_list,
    user_of,
)
from likewise.common import limits
from likewise.common.messages import counted, some_of
from likewise.errors import LikewiseError

app = typer.Typer()
#: So many items are stored together, which is the most that an interruption costs.
PICTURES_AT_ONCE = 200


@app.command()
def put(
    file: Annotated[
        str, Argument(help="CSV or JSON with an id, an image or vector, and fields; '-' for stdin.")
    ],
    encoder: EncoderName = None,
    device: Device = "cpu",
    weights: Weights = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Add or replace images under your own ids, with fields. Twice changes nothing."""
    from likewise.exchange.catalogues import read_items

    lines = read_items(sys.stdin.buffer if file == "-" else file)
    counts, failed = Counter[str](), []
    for id_, times in Counter(str(item.id) for _, item in lines if item.id).most_common(1):
        if times > 1:
            raise LikewiseError(f"The id {id_!r} is given {times} times. Nothing was put.")
    has_files = any(isinstance(item.image, Path) for _, item in lines)
    size = PICTURES_AT_ONCE if has_files else limits.PUT_AT_ONCE
    with (
        opened(collection, create=True, encoder=encoder, device=device, weights=weights) as c,
        terminal.progress() as progress,
    ):
        for start in range(0, len(lines), size):
            report = c.put_all(item for _, item in lines[start : start + size])
            counts.update({name: n for name, n in report._asdict().items() if name != "failed"})
            failed += [(lines[start + n][0], id_, str(error)) for n, id_, error in report.failed]
            progress("Putting", min(start + size, len(lines)), len(lines))
    for line, id_, reason in failed:
        terminal.notice(f"Line {line}, {id_!r}: {reason}")
    if as_json:
        refusals = [dict(zip(("line", "id", "reason"), one, strict=True)) for one in failed]
        terminal.print_json({**counts, "failed": refusals})
    else:
        said = [f"{n:,} {what}" for what, n in {**counts, "failed": len(failed)}.items() if n]
        terminal.say(f"{', '.join(said) or 'The file has no items'}.")
    if failed:
        raise typer.Exit(1)


@app.command()
def remove(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...")] = None,
    listing: Annotated[
        str | None, Option("--list", metavar="FILE", help="A list or a catalogue; '-' for stdin.")
    ] = None,
    collection: CollectionPlace = None,
) -> None:
    """Remove images that were put, or added as vectors. Their marks and clicks stay."""
    from likewise.exchange.catalogues import read_ids

    if not (ids or listing):
        raise typer.BadParameter("Give some ids, or a file of them with --list.")
    with opened(collection) as c:
        text, near = read_list(listing) if listing else ("", None)
        removed, unknown = c.remove([*(ids or ()), *read_ids(text, image_test(c, near))])
    if unknown:
        terminal.notice(f"Not in the collection: {some_of(unknown)}.")
    terminal.say(f"Removed {counted(removed, 'image')}.")


@app.command()
def rerank(
    listing: Annotated[
        str, Argument(metavar="LIST", help="Lines, CSV, JSON or a TREC run; '-' for stdin.")
    ],
    text: Annotated[str | None, Option(metavar="WORDS", help="The engine's query.")] = None,
    like: Annotated[list[str] | None, Option(metavar="X", help="An example: id or path.")] = None,
    topics: Annotated[
        str | None, Option(metavar="FILE", help="For a TREC run: each query's id and then words.")
    ] = None,
    user: User = None,
    method: Annotated[str, Option(metavar="NAME", help="auto or codebook.")] = "auto",
    collection: CollectionPlace = None,
) -> None:
    """Reorder another engine's results by their pictures, its query and its clicks."""
    from likewise.exchange import lists

    if text and topics:
        raise typer.BadParameter("Give either --text or --topics.")
    (source, near), given = read_list(listing), list[str]()
    queries = iter(lists.queries_of_run(source, read_list(topics)[0]) if topics else ())
    # Only files need no collection. With a query, a mistyped one would pass for one that is behind.
    files = ((near or Path()) / name for name in lists.names(source, lambda _: False))
    is_enough = not (text or like or topics) or any(map(os.path.isfile, files))
    with opened(collection, create=is_enough) as c:

        def reorder(names: list[str]) -> list[int]:
            words = next(queries, text)
            ranked = c.rerank_positions(
                names, method, near, text=words, like=like, user=user_of(user)
            )
            given.extend(str(name) for _, hit in ranked for name in (hit.id, hit.path) if name)
            return [place for place, _ in ranked]

        for names in lists.each(source, known := image_test(c, near)):
            limits.at_most(len(names), limits.RERANK_ITEMS, "items to rerank")
        ordered = lists.reordered(source, reorder, known)
        if given and not (text or like or topics or any(map(known, given))):
            raise LikewiseError(f"Nothing in {listing} is an image's id or a picture's path.")
    terminal.write(ordered)
