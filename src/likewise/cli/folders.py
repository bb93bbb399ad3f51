"""The commands folder list and folder remove."""

from typing import Annotated

import typer
from typer import Argument

from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, Json, opened
from likewise.common.messages import counted

app = typer.Typer()
folder = add_group(app, "folder", "The folders that `index` keeps up with.")


@folder.command("list")
def list_(as_json: Json = False, collection: CollectionPlace = None) -> None:
    """List the indexed folders."""
    with opened(collection) as c:
        folders = c.indexed_folders()
    if as_json:
        terminal.print_json([one._asdict() for one in folders])
    else:
        rows = ((one.path, one.files, " ".join(one.exclude)) for one in folders)
        terminal.print_table(("folder", "files", "excluded"), rows)


@folder.command()
def remove(
    path: Annotated[str, Argument(metavar="FOLDER")], collection: CollectionPlace = None
) -> None:
    """Stop indexing a folder, and hide its images. No file is touched, and the marks stay."""
    with opened(collection) as c:
        hidden = counted(c.remove_folder(path), "image")
    terminal.say(f"Removed, which hides {hidden}. `likewise purge` drops hidden images.")
