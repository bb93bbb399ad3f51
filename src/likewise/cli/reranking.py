"""rerank."""

from typing import Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import Place, knowing, opened, read_list

app = typer.Typer()


@app.command()
def rerank(
    listing: Annotated[
        str, Argument(metavar="LIST", help="Lines, CSV, JSON or a TREC run; '-' for stdin.")
    ],
    method: Annotated[str, Option(metavar="NAME", help="auto or codebook.")] = "auto",
    collection: Place = None,
) -> None:
    """Reorder another engine's results by what the pictures show, in the same format."""
    from likewise.exchange import lists

    text, near = read_list(listing)
    with opened(collection, create=True) as c:

        def reorder(names: list[str]) -> list[int]:
            return [place for place, _ in c.rerank_positions(names, method, near)]

        terminal.write(lists.reordered(text, reorder, knowing(c, near)))
