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
    #: The number of the header's line, from 1.
    line: int
    #: In lower case, with spaces for underscores.
    headings: list[str]
    rows: list[Row]
    #: The headings as they stand in the file.
    written: list[str]
    separator: str


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table below the first line whose headings pass the test, if there is one."""
    lines = text.split("\n")
    for number, separator, found in openings(lines):
        if is_header(headings := [cell.lower().replace("_", " ") for cell in found]):
            body = list(rows(lines, number + 1, separator, len(headings)))
            return Table(number + 1, headings, body, found, separator)
    return None


def openings(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """The number, separator and cells of each line at which a table may begin."""
    for number, line in enumerate(lines[: TITLE_LINES + 1]):
        for separator in SEPARATORS:
            yield number, separator, cells(line, separator)


def cells(line: str, separator: str) -> list[str]:
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    return [cell.strip() for cell in next(reader, [])]


def rows(lines: list[str], first: int, separator: str, width: int) -> Iterator[Row]:
    """From the line of that number on. The line above is the header, which may come again."""
    body, header = (line + "\n" for line in lines[first:]), lines[:first][-1:]
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    end = first
    try:
        for row in reader:
            start, end, row = end, first + reader.line_num, [cell.strip() for cell in row]
            if any(row[width:]):
                raise csv.Error("more cells than the header has")
            if any(row) and lines[start] not in header:
                yield Row(end, row + [""] * (width - len(row)), "\n".join(lines[start:end]))
    except csv.Error as error:
        raise LikewiseError(f"Line {first + reader.line_num}: {error}.") from error
