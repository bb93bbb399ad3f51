"""The commands serve, user and demo."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import likewise
from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, Device, EncoderName, Weights, opened, user_of

app = typer.Typer()
user = add_group(app, "user", "Say who may use a server on the network.")

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]
Browser = Annotated[bool, Option(help="Open the page, when run from a terminal.")]


@app.command()
def serve(
    folders: Annotated[list[str] | None, Argument(help="Folders to index and watch.")] = None,
    port: Port = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Anything but loopback needs users' tokens.")
    ] = "127.0.0.1",
    public_name: Annotated[
        list[str] | None,
        Option(metavar="HOST", help="A name that a reverse proxy serves. Needs users' tokens."),
    ] = None,
    learn: Annotated[bool, Option(help="Learn by itself as marks arrive.")] = True,
    log_queries: Annotated[
        bool, Option("--log-queries", help="Put the words of a query in its request's line.")
    ] = False,
    browser: Browser = True,
    encoder: EncoderName = None,
    device: Device = "cpu",
    weights: Weights = None,
    collection: CollectionPlace = None,
) -> None:
    """Serve the page and the HTTP API."""
    from likewise.server import Settings, run

    settings = Settings(host, port, tuple(public_name or ()), user_of(None), learn, log_queries)
    with opened(collection, create=True, encoder=encoder, device=device, weights=weights) as c:
        run(c, settings, folders or [], browser=browser)


@user.command()
def add(
    name: str,
    admin: Annotated[
        bool, Option("--admin", help="May roll back, forget and add folders.")
    ] = False,
    service: Annotated[
        bool, Option("--service", help="May put and remove images, and speak for its own users.")
    ] = False,
    encoder: EncoderName = None,
    collection: CollectionPlace = None,
) -> None:
    """Add a user, and print their token."""
    # A service brings its images over HTTP, so it may be the first thing in a collection.
    with opened(collection, create=service, encoder=encoder) as c:
        terminal.say(c.users.add(name, admin=admin, service=service))
    terminal.notice("Pass this token on now. Only its hash is kept.")


@user.command("list")
def list_users(collection: CollectionPlace = None) -> None:
    """List the users."""
    with opened(collection) as c:
        rows = [
            (u.name, "admin" if u.admin else "service" if u.service else "member")
            for u in c.users.all()
        ]
    terminal.print_table(("user", "role"), rows)


@user.command()
def remove(name: str, collection: CollectionPlace = None) -> None:
    """End a user's access. Their marks stay in the log."""
    with opened(collection) as c:
        c.users.remove(name)
    terminal.say(f"Removed {name}.")


@app.command()
def demo(
    serve: Annotated[bool, Option("--serve", help="Then serve the demo's gallery.")] = False,
    port: Port = 8765,
    browser: Browser = True,
    encoder: EncoderName = None,
    weights: Weights = None,
) -> None:
    """Watch a simulated user find, name and share a set, on pictures that Likewise draws."""
    from likewise.evaluation.demo import run_demo

    with (
        tempfile.TemporaryDirectory(prefix="likewise-demo-") as folder,
        likewise.open(Path(folder, "collection"), encoder, weights=weights) as c,
    ):
        with terminal.progress() as progress:
            story = run_demo(c, Path(folder, "gallery"), progress)
        terminal.say(story)
        if serve:
            from likewise.server import Settings, run

            run(c, Settings(port=port, local_user=user_of(None)), [], browser=browser)
