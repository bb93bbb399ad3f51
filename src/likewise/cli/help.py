"""The list of commands in `--help`: grouped by job, and with whole sentences."""

from typing import Any

from typer import Typer
from typer.core import TyperGroup

JOBS = {
    "Bring pictures in": "index folder vectors",
    "Find them": "search mark suggest matches overview copies duplicates not-a-copy",
    "Keep and measure the result": "tag label audit accept",
    "Stand behind another engine": "put remove rerank",
    "Learn from everyone": "learn model log eval",
    "Share": "serve user mcp demo",
    "Look after the collection": "status check backup purge reencode",
}


class Commands(TyperGroup):
    """Click would cut each command's sentence off at the end of its line."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        jobs = {"Commands": " ".join(self.commands)} if ctx.parent else JOBS
        width = max(map(len, self.commands))
        for job, names in jobs.items():
            rows = [
                (name.ljust(width), (self.commands[name].help or "").partition("\n\n")[0])
                for name in names.split()
                if not self.commands[name].hidden
            ]
            with formatter.section(job):
                formatter.write_dl(rows)


def add_group(app: Typer, name: str, help: str) -> Typer:
    """A command that has commands of its own, such as `likewise tag`."""
    app.add_typer(group := Typer(cls=Commands, help=help, no_args_is_help=True), name=name)
    return group
