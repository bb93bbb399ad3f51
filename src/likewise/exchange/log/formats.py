"""Read JSON lines, CSV and TREC qrels into the shape of the log's own lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from likewise.errors import LikewiseError
from likewise.exchange import files, tables
from likewise.exchange.files import on_line
from likewise.exchange.log import visit_tables

T = TypeVar("T")

_HEADINGS = {
    "id": ("id", "search", "search id", "query id", "qid", "topic", "visit", "visit id"),
    "user": ("user", "user name", "username", "user id", "visitor", "visitor id", "client id"),
    "text": ("text", "query", "words"),
    "image": ("image", "image id", "path", "file", "filename", "file name", "hash", "sha256"),
    "mark": ("mark", "wanted", "relevant", "relevance", "label"),
    **{key: (key,) for key in ("like", "unlike", "yes", "no")},
}
#: These count only in a table of visits, which is one with a column of clicks.
_OF_VISITS = {
    "shown": ("shown", "results", "hits"),
    "clicked": ("clicked", "clicks", "click"),
    "time": ("time", "timestamp"),
    "session": ("session", "session id"),
    "place": ("position", "rank"),
    "image": ("item", "item id", "sku", "product", "product id", "object id"),
}
COLUMNS = {heading: key for key, headings in _HEADINGS.items() for heading in headings}
VISIT_COLUMNS = COLUMNS | {one: key for key, headings in _OF_VISITS.items() for one in headings}
GUESSES = "These are exported matches, which are no marks. To search in them, use --among."
_GRADE = re.compile(r"[-+]?\d+([.,]\d+)?")
_YES, _NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")


def json_entries(text: str) -> Iterator[tuple[int, object]] | None:
    """Each entry with the number of its line. None if the text is not JSON or JSON lines."""
    lines = _lines(text)
    first = lines[0][1] if lines else ""
    if first.startswith("[") or first == "{":  # whole documents, whose entries count as lines
        each = (one if isinstance(one, list) else [one] for one in files.parse_documents(text))
        return enumerate(chain.from_iterable(each), 1)
    is_json = any(line.startswith("{") for _, line in lines[:2])
    return _each(lines, files.parse_json) if is_json else None


def read_lines(text: str) -> Iterator[tuple[int, object]]:
    """Each entry with the number of its line. `checked_line` makes a search of it."""
    if entries := json_entries(text):
        return entries
    table = tables.read_table(text, lambda row: len({*map(_columns(row).get, row)} - {None}) > 1)
    if table is None:
        return _each(_lines(text), _from_qrel)
    if {"relevance", "marked", "marked by"} <= {*table.headings}:
        raise LikewiseError(GUESSES)
    keys = list(map(_columns(table.headings).get, table.headings))
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise LikewiseError(f"Line {table.line}: two columns give the {twice}.")
    rows = (
        (number, {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell})
        for number, cells, _ in table.rows
    )
    if "clicked" not in keys:
        return _each(rows, _from_row)
    if "image" in keys:
        return visit_tables.by_image(list(rows), lambda cell: _answer(cell) == "yes")
    return visit_tables.by_visit(list(rows))


def _lines(text: str) -> list[tuple[int, str]]:
    numbered = enumerate((line.strip() for line in text.split("\n")), 1)
    return [(number, line) for number, line in numbered if line and not line.startswith("#")]


def _each(
    lines: Iterable[tuple[int, T]], read: Callable[[T], object]
) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        with on_line(number):
            entry = read(line)
        yield number, entry


def _columns(headings: list[str]) -> dict[str, str]:
    return COLUMNS if {*headings}.isdisjoint(_OF_VISITS["clicked"]) else VISIT_COLUMNS


def _names(cell: str) -> list[str]:
    is_paths = re.search(r"[/\\.]", cell)
    parts = re.split(r"[;|\n]" if is_paths else r"[;|,\s]", cell)
    return [part.strip() for part in parts if part.strip()]


def _from_row(row: dict[str, str]) -> dict[str, object]:
    """A row holds one mark, in `image` and `mark`, or lists of them, in `yes` and `no`."""
    images = {key: _names(row.get(key, "")) for key in ("like", "unlike", "yes", "no")}
    if row.keys() <= {"id"}:
        raise LikewiseError("This row holds no query and no mark.")
    if ("image" in row) != ("mark" in row):
        raise LikewiseError("A mark needs both an image and a yes or no.")
    if "image" in row:
        images[_answer(row["mark"])].append(row["image"])
    return {**images, **{key: row[key] for key in ("id", "user", "text") if key in row}}


def _from_qrel(line: str) -> dict[str, object]:
    match = re.fullmatch(r"(\S+)\s+\S+\s+(.+?)\s+(\S+)", line)
    if match is None or not _GRADE.fullmatch(match[3]):
        raise LikewiseError(
            "This is not a JSON line, a row below a header such as search,image,mark, "
            "or a TREC judgement (topic 0 image grade)."
        )
    return {"id": match[1], _answer(match[3]): [match[2]]}


def _answer(cell: str) -> str:
    if _GRADE.fullmatch(cell):
        return "yes" if float(cell.replace(",", ".")) > 0 else "no"
    if cell.lower() not in _YES + _NO:
        raise LikewiseError(f"The mark {cell!r} is neither yes nor no. Write yes, no, 1 or 0.")
    return "yes" if cell.lower() in _YES else "no"
