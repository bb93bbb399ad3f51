"""The commands index and overview."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.options import (
    CollectionPlace,
    Device,
    EncoderName,
    Json,
    Precision,
    Weights,
    has_a_folder,
    opened,
)
from likewise.common.messages import counted
from likewise.errors import LikewiseError, NotFoundError

if TYPE_CHECKING:
    from likewise.indexing.run import IndexReport

app = typer.Typer()


@app.command()
def index(
    folders: Annotated[list[str] | None, Argument(help="Default: all indexed so far.")] = None,
    encoder: EncoderName = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Pass over these names from now on.")
    ] = None,
    writing: Annotated[bool, Option(help="Last of all, read the words in the pictures.")] = True,
    precision: Precision = "int8",
    device: Device = "cpu",
    weights: Weights = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Encode on a Ray cluster, or on 'local'.")
    ] = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Add new photos, and notice moved, edited and missing ones."""
    settings = {"encoder": encoder, "precision": precision, "device": device, "weights": weights}
    try:
        c = opened(collection, create=has_a_folder(folders), **settings)
    except NotFoundError:
        if not folders:
            raise
        raise LikewiseError(f"{folders[0]} is not a folder. Name a folder of photos.") from None
    with c, terminal.progress() as progress:
        report = c.index(
            folders or (), exclude=exclude, ray=ray, writing=writing, progress=progress
        )
        total = len(c)
    summary = summarise(report)
    if as_json:
        terminal.print_json(asdict(report))
    else:
        terminal.say(f"{summary} The collection has {counted(total, 'image')}.")
    if report.failed:
        raise typer.Exit(1)


def summarise(report: "IndexReport") -> str:
    """Name each skipped file in a notice, and return the counts as a sentence."""
    failed = {path for failure in report.failed for path in failure.paths}
    for path, reason in report.skipped:
        if path not in failed:
            terminal.notice(f"Skipped {terminal.printable(path)}: {reason}")
    for kind, paths, reason in report.failed:
        files, first = counted(len(paths), f"{kind} file"), terminal.printable(paths[0])
        terminal.notice(f"Could not read {files}, such as {first}: {reason}")
    return str(report)


@app.command()
def overview(
    groups: Annotated[int | None, Option("-k", min=1, metavar="N", help="How many groups.")] = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """List the collection's main groups, each with the start of a search."""
    with opened(collection) as c:
        found = c.overview(groups)
    if as_json:
        terminal.print_json([asdict(group) for group in found])
        return
    for group in found:
        examples = " ".join(f"--like {terminal.quoted(image.id)}" for image in group.images[:3])
        title = ", ".join(filter(None, (group.name, counted(group.count, "image"))))
        terminal.say(terminal.printable(f"{title}: likewise search {examples}"))
        for image in group.images[:3]:
            terminal.say(f"    {terminal.printable(next(iter(image.paths), image.id))}")
