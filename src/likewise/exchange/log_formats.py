"""Read JSON lines, CSV and TREC qrels into the shape of the log's own lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from likewise.errors import LikewiseError
from likewise.exchange import files, tables
from likewise.visits import LISTS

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
    "place": ("position", "rank"),
    "image": ("item", "item id", "sku", "product", "product id", "object id"),
}
COLUMNS = {heading: key for key, headings in _HEADINGS.items() for heading in headings}
_VISIT_COLUMNS = COLUMNS | {one: key for key, headings in _OF_VISITS.items() for one in headings}
GUESSES = "These are exported matches, which are no marks. To search in them, use --among."
_GRADE = re.compile(r"[-+]?\d+([.,]\d+)?")
_ANSWERS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except LikewiseError as error:
        raise type(error)(f"Line {number}: {error}") from error


def json_entries(text: str) -> Iterator[tuple[int, object]] | None:
    """Each entry with the number of its line. None if the text is not JSON or JSON lines."""
    lines = _lines(text)
    first = lines[0][1] if lines else ""
    if first.startswith("[") or first == "{":  # one JSON document, whose entries count as lines
        document = files.parse_json(text)
        return enumerate(document if isinstance(document, list) else [document], 1)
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
    return _gathered_visits(rows) if "image" in keys else _each(rows, _from_visit)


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
    return COLUMNS if {*headings}.isdisjoint(_OF_VISITS["clicked"]) else _VISIT_COLUMNS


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


def _from_visit(row: dict[str, str]) -> dict[str, object]:
    """A list is JSON, or has bars or semicolons between its ids, or else commas, or else spaces."""

    def ids(cell: str) -> object:
        if cell.startswith("["):
            return files.parse_json(cell)
        return [part.strip() for part in cell.split(between) if part.strip()]

    between = next((mark for mark in "|;\n," if mark in row.get("shown", "")), None)
    return {**row, **{key: ids(row.get(key, "")) for key in LISTS}}


def _gathered_visits(rows: Iterable[tuple[int, dict[str, str]]]) -> Iterator[tuple[int, object]]:
    """A row is one shown image. Without ids, a place or an image that recurs starts a visit."""
    visits: list[tuple[int, dict[str, str], dict[str, tuple[int, bool]]]] = []
    latest: dict[object, int] = {}
    for number, row in rows:
        with on_line(number):
            if "image" not in row or not row.get("place", "1").isdecimal():
                raise LikewiseError("A row needs an item, and any position is a whole number.")
            is_clicked = _answer(row.get("clicked", "no")) == "yes"
        key = row.get("id") or (row.get("user"), row.get("text"))
        shown = visits[latest[key]][2] if key in latest else {}
        place = int(row.get("place", len(shown)))
        recurs = row["image"] in shown or any(place == other for other, _ in shown.values())
        if key not in latest or (recurs and "id" not in row):
            latest[key], place = len(visits), int(row.get("place", 0))
            visits.append((number, row, shown := {}))
        place, was_clicked = shown.get(row["image"], (place, False))
        shown[row["image"]] = place, is_clicked or was_clicked
    for number, row, shown in visits:
        ids = sorted(shown, key=lambda image: shown[image][0])
        about: dict[str, object] = {
            key: row[key] for key in ("id", "user", "text", "time") if key in row
        }
        yield number, {**about, "shown": ids, "clicked": [one for one in ids if shown[one][1]]}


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
    if cell.lower() not in _ANSWERS:
        raise LikewiseError(f"The mark {cell!r} is neither yes nor no. Write yes, no, 1 or 0.")
    return _ANSWERS[cell.lower()]
