"""The commands copies, duplicates and not-a-copy."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import CollectionPlace, Json, Null, opened
from likewise.common.messages import counted

if TYPE_CHECKING:
    from likewise import Hit

app = typer.Typer()


@app.command()
def copies(
    image: Annotated[str, Argument(help="An id, or the path of any picture.")],
    as_json: Json = False,
    null: Null = False,
    collection: CollectionPlace = None,
) -> None:
    """List the other files that hold this photograph: resized, edited or cropped."""
    with opened(collection) as c:
        found = c.copies(image)
    if as_json:
        terminal.print_json(list(map(_entry, found)))
    elif null or not terminal.is_terminal():
        terminal.write_names((hit.path for hit in found), null)
    elif found:
        terminal.print_table(("size", "path"), ((_size(hit), hit.path) for hit in found))
    if not found:
        terminal.notice("No copies.")


@app.command()
def duplicates(as_json: Json = False, collection: CollectionPlace = None) -> None:
    """List each group of files whose first shows all that the others do. Nothing is deleted."""
    with opened(collection) as c, terminal.progress() as progress:
        groups = c.duplicates(progress=progress)
    if as_json:
        terminal.print_json([list(map(_entry, group)) for group in groups])
    elif groups:
        rows = ((n, _size(hit), hit.path) for n, group in enumerate(groups, 1) for hit in group)
        terminal.print_table(("group", "size", "path"), rows)
    files = counted(sum(map(len, groups)), "file")
    terminal.notice(f"{files} in {counted(len(groups), 'group')}." if groups else "No duplicates.")


@app.command()
def not_a_copy(
    image: Annotated[str, Argument(help="An id or a path.")],
    of: Annotated[list[str] | None, Argument(help="Default: the rest of its group.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take back all that was said of it.")] = False,
    collection: CollectionPlace = None,
) -> None:
    """Keep an image apart from those that it was taken for a copy of."""
    with opened(collection) as c:
        others = counted(c.not_a_copy(image, of or (), undo=undo), "other image")
    terminal.notice(f"It is {'no longer ' * undo}kept apart from {others}.")


def _entry(hit: "Hit") -> dict[str, object]:
    return {"id": hit.id, "path": hit.path, "width": hit.width, "height": hit.height}


def _size(hit: "Hit") -> str:
    return f"{hit.width} x {hit.height}"
