"""The command line. A command imports what it needs when it runs, so `--help` is instant."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

from likewise import __version__
from likewise.cli import (
    audits,
    catalogue,
    copies,
    evaluation,
    folders,
    indexing,
    labels,
    learning,
    log,
    maintenance,
    searching,
    serving,
    tags,
    terminal,
)
from likewise.cli.help import Commands
from likewise.cli.options import CollectionPlace, choose_default
from likewise.errors import LikewiseError

app = typer.Typer(
    cls=Commands,
    name="likewise",
    help="Image search that learns from the people who use it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    indexing,
    folders,
    searching,
    catalogue,
    tags,
    labels,
    audits,
    copies,
    learning,
    log,
    serving,
    evaluation,
    maintenance,
):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"likewise {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    collection: CollectionPlace = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    choose_default(collection)


def main(arguments: list[str] | None = None) -> None:
    if sys.platform == "darwin":  # Faiss and scikit-learn each bring an OpenMP, and those collide
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Collecting garbage during the imports and at the exit would only make each command slower.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("likewise")
    logger.handlers, logger.level = [terminal.Notices()], logging.INFO
    try:
        try:
            app(arguments, prog_name="likewise")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (LikewiseError, OSError, MemoryError) as error:
        terminal.notice(f"Error: {error or 'out of memory'}")
        sys.exit(1)
