"""rerank."""

from typing import Annotated

import typer
from typer import Argument, Option

from likewise import limits
from likewise.cli import terminal
from likewise.cli.options import CollectionPlace, image_test, opened, read_list
from likewise.errors import LikewiseError

app = typer.Typer()


@app.command()
def rerank(
    listing: Annotated[
        str, Argument(metavar="LIST", help="Lines, CSV, JSON or a TREC run; '-' for stdin.")
    ],
    method: Annotated[str, Option(metavar="NAME", help="auto or codebook.")] = "auto",
    collection: CollectionPlace = None,
) -> None:
    """Reorder another engine's results by what the pictures show, in the same format."""
    from likewise.exchange import lists

    text, near = read_list(listing)
    given: list[str] = []
    with opened(collection, create=True) as c:

        def reorder(names: list[str]) -> list[int]:
            ranked = c.rerank_positions(names, method, near)
            given.extend(str(name) for _, hit in ranked for name in (hit.id, hit.path) if name)
            return [place for place, _ in ranked]

        for names in lists.each(text, known := image_test(c, near)):
            limits.at_most(len(names), limits.RERANK_ITEMS, "items to rerank")
        ordered = lists.reordered(text, reorder, known)
        if given and not any(map(known, given)):
            raise LikewiseError(f"Nothing in {listing} is an image's id or a picture's path.")
    terminal.write(ordered)
