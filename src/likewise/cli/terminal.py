"""Results go to stdout; notices and progress go to stderr."""

import json
import logging
import shlex
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from likewise.common.machine import as_bytes
from likewise.common.progress import Progress

LOGGED_PROGRESS_SECONDS = 30


def printable(value: object) -> str:
    """Text that cannot steer a terminal, whatever a file was named."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def notice(message: str) -> None:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def write(text: str) -> None:
    """Write names as the file system has them, whether or not they are valid text."""
    sys.stdout.flush()
    sys.stdout.buffer.write(as_bytes(text))


def write_names(names: Iterable[object], null: bool) -> None:
    end = "\0" if null else "\n"
    write("".join(f"{name}{end}" for name in names))


def is_terminal() -> bool:
    """Whether the results go to a terminal, and not into a pipe or a file."""
    return sys.stdout.isatty()


def say(message: object) -> None:
    write("".join(f"{printable(line)}\n" for line in str(message).split("\n")))


def print_json(value: object) -> None:
    print(json.dumps(value, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned on a terminal, and separated by tabs in a pipe."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    cells = [["" if cell is None else printable(cell) for cell in row] for row in rows]
    if not is_terminal():
        write("".join("\t".join(row) + "\n" for row in [header, *cells]))
        return
    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]], as_json: bool) -> None:
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows)


def quoted(name: str) -> str:
    """For a command that the reader may paste."""
    return shlex.quote(name)


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar with the time left on a terminal, and now and then a line anywhere else."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = "{task.description}", bars.BarColumn(), bars.MofNCompleteColumn()
    bar = bars.Progress(
        *columns, bars.TimeRemainingColumn(), "left", console=Console(stderr=True), transient=True
    )
    tasks: dict[str, bars.TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bar.start()  # not before, since a download may be showing its own bar
            tasks[stage] = bar.add_task(stage)
        bar.update(tasks[stage], completed=done, total=total, visible=done < total)

    try:
        yield update
    finally:
        if tasks:
            bar.stop()


class _ProgressLines:
    def __init__(self) -> None:
        self._printed = time.monotonic()
        self._started: dict[str, float] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done <= 1 or stage not in self._started:
            self._started[stage] = now
        elif now - self._printed > LOGGED_PROGRESS_SECONDS:
            self._printed, left = now, (now - self._started[stage]) * (total - done) / done
            notice(f"{stage}: {done:,} of {total:,}, {left // 60:.0f}:{int(left % 60):02} left")
