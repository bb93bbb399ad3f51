"""The commands learn and model."""

from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

from likewise.cli import terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, Json, opened

app = typer.Typer()
model = add_group(app, "model", "List the learned models, or go back to one.")


@app.command()
def learn(
    method: Annotated[
        str, Option(metavar="NAME", help="auto, cpsl, rca, dca, mmc, itml, mahalanobis, euclidean.")
    ] = "auto",
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Learn from the log, so that the next first page is better.

    'auto' gives a model the strength that a held-out test bears out. Any other method gets it all.
    """
    with opened(collection) as c, terminal.progress() as progress:
        report = c.learn(method, progress=progress)
    if as_json:
        terminal.print_json({"adopted": report.adopted} | asdict(report))
    else:
        terminal.say(report)


@model.command("list")
def list_models(as_json: Json = False, collection: CollectionPlace = None) -> None:
    """List every model, with its held-out gain."""
    with opened(collection) as c:
        models = c.models()
    if as_json:
        terminal.print_json([asdict(info) for info in models])
        return
    rows = [
        (
            info.version,
            terminal.when(info.time),
            info.summary["method"],
            info.summary["marks"],
            f"{info.summary['gain']:+.1f} ± {info.summary['margin']:.1f}",
            ", ".join(state for state in ("active", "outdated") if getattr(info, state)),
        )
        for info in models
    ]
    terminal.print_table(("model", "learned", "method", "marks", "gain", "state"), rows)


@model.command()
def use(
    version: Annotated[str, Argument(help="A model's number, or 'none'.")],
    collection: CollectionPlace = None,
) -> None:
    """Make an earlier model active. It stays so until someone asks for a learn."""
    is_none = version.lower() == "none"
    if not is_none and not (version.isdecimal() and len(version) < 10):
        raise typer.BadParameter("Give a number from `likewise model list`, or 'none'.")
    with opened(collection) as c:
        c.use_model(None if is_none else int(version))
    terminal.say("No model is active." if is_none else f"Model {version} is active.")
