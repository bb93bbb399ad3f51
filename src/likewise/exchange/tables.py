"""Tables as people save them: any separator, a title above the header, and empty rows."""

import csv
from collections.abc import Callable, Iterator
from typing import NamedTuple

from likewise.errors import LikewiseError

SEPARATORS = ",;\t|"
TITLE_LINES = 50


class Row(NamedTuple):
    #: The number of its last line. A quoted cell may span several.
    line: int
    cells: list[str]
    text: str


class Table(NamedTuple):
    #: The lines down to the header, and with it.
    above: list[str]
    #: In lower case, with spaces for underscores.
    headings: list[str]
    rows: list[Row]


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table below the first line whose headings pass the test, if there is one."""
    lines = text.split("\n")
    for start, line in enumerate(lines[: TITLE_LINES + 1]):
        for separator in SEPARATORS:
            headings = [cell.lower().replace("_", " ") for cell in cells(line, separator)]
            if is_header(headings):
                rows = _rows(lines, start, separator, len(headings))
                return Table(lines[: start + 1], headings, list(rows))
    return None


def cells(line: str, separator: str) -> list[str]:
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    return [cell.strip() for cell in next(reader, [])]


def _rows(lines: list[str], header: int, separator: str, width: int) -> Iterator[Row]:
    body = (line + "\n" for line in lines[header + 1 :])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    end = header + 1
    try:
        for row in reader:
            start, end, row = end, header + 1 + reader.line_num, [cell.strip() for cell in row]
            if any(row[width:]):
                raise csv.Error("more cells than the header has")
            if any(row) and lines[start] != lines[header]:
                yield Row(end, row + [""] * (width - len(row)), "\n".join(lines[start:end]))
    except csv.Error as error:
        raise LikewiseError(f"Line {header + 1 + reader.line_num}: {error}.") from error
