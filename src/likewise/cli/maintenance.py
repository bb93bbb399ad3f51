"""The commands status, check, backup, purge, reencode and vectors."""

from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.indexing import summarise
from likewise.cli.options import ENCODERS, CollectionPlace, Device, Json, Precision, Weights, opened
from likewise.common.messages import counted
from likewise.errors import LikewiseError, NotFoundError

app = typer.Typer()
vectors = add_group(app, "vectors", "Bring your own vectors, or take these away.")

Target = Annotated[str, Argument(metavar="TO", help="A new folder or an empty database.")]


@app.command()
def status(as_json: Json = False, collection: CollectionPlace = None) -> None:
    """Say what the collection holds."""
    with opened(collection) as c:
        now = c.status()
    if as_json:
        terminal.print_json(asdict(now))
        return
    lines = [
        ("Collection", f"{now.collection} (format {now.format})"),
        ("Encoder", now.encoder),
        *(("Folder", folder) for folder in now.folders),
        ("Images", f"{now.images:,}" + (f", and {now.missing:,} missing" if now.missing else "")),
        ("Log", f"{counted(now.searches, 'search')}, {counted(now.marks, 'mark')}"),
        *[("Visits", f"{now.visits:,}")] * bool(now.visits),
        ("Model", f"{now.model or 'none'}{'; `likewise learn` is due' if now.learn_due else ''}"),
    ]
    for label, value in lines:
        terminal.say(f"{label:<12}{terminal.printable(value)}")


@app.command()
def check(
    repair: Annotated[
        bool, Option("--repair", help="Make damaged vectors and models again.")
    ] = False,
    collection: CollectionPlace = None,
) -> None:
    """Look for damage in the stored data."""
    with opened(collection) as c:
        if problems := c.check(repair=repair):
            advice = (
                "Export the log while you can, and restore a backup."
                if repair
                else "Export the log, and then try --repair."
            )
            raise LikewiseError("\n".join(["The collection is damaged:", *problems, advice]))
    terminal.say("The collection is sound.")


@app.command()
def backup(target: Target, collection: CollectionPlace = None) -> None:
    """Copy the collection to a folder or to PostgreSQL, even while it is being served."""
    with opened(collection) as c, terminal.progress() as progress:
        c.copy_to(target, progress=progress)
    terminal.say("Copied. The copy is a collection like any other: open it with -c.")


@app.command()
def purge(collection: CollectionPlace = None) -> None:
    """Drop the images whose files are missing. Their marks stay in the log."""
    with opened(collection) as c:
        terminal.say(f"Purged {counted(c.purge(), 'image')}.")


@app.command()
def reencode(
    encoder: Annotated[str, Argument(help=ENCODERS)],
    codebook: Annotated[
        str | None, Option(metavar="NAME", help="For words: kmeans, ercf or discriminative.")
    ] = None,
    assignment: Annotated[
        str | None, Option(metavar="NAME", help="For words: hard or soft.")
    ] = None,
    precision: Precision = "int8",
    device: Device = "cpu",
    weights: Weights = None,
    collection: CollectionPlace = None,
) -> None:
    """Change the encoder, and keep the ids and the log."""
    given = {"codebook": codebook, "assignment": assignment}
    settings = {name: value for name, value in given.items() if value}
    c = opened(collection, precision=precision, device=device, weights=weights)
    with c, terminal.progress() as progress:
        report = c.reencode(encoder, progress=progress, **settings)
    terminal.say(f"{summarise(report)} A new `likewise learn` is due.")


@vectors.command("import")
def import_vectors(
    file: Annotated[str, Argument(help="An .npz file of 'ids' and 'vectors', or an .npy file.")],
    ids: Annotated[str | None, Option(metavar="FILE", help="One id on each line.")] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="For a new collection. Default: external.")
    ] = None,
    collection: CollectionPlace = None,
) -> None:
    """Add images by their vectors."""
    try:
        c = opened(collection, encoder=encoder)
    except NotFoundError:
        c = opened(collection, create=True, encoder=encoder or "external")
    with c:
        terminal.say(f"Imported {counted(c.import_vectors(file, ids), 'vector')}.")


@vectors.command("export")
def export_vectors(
    file: Annotated[str, Argument(help="An .npz file, or an .npy file with its ids beside it.")],
    collection: CollectionPlace = None,
) -> None:
    """Write every image's id and vector."""
    with opened(collection) as c:
        terminal.say(f"Exported {counted(c.export_vectors(file), 'vector')}.")
