"""Read JSON lines, CSV and TREC qrels into the shape of the log's own lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from likewise.errors import LikewiseError
from likewise.exchange import files, tables

_HEADINGS = {
    "id": ("id", "search", "search id", "query id", "qid", "topic"),
    "user": ("user", "user name", "username"),
    "text": ("text", "query", "words"),
    "image": ("image", "image id", "path", "file", "filename", "file name", "hash", "sha256"),
    "mark": ("mark", "wanted", "relevant", "relevance", "label"),
    **{key: (key,) for key in ("like", "unlike", "yes", "no")},
}
COLUMNS = {heading: key for key, headings in _HEADINGS.items() for heading in headings}
GUESSES = "These are exported matches, which are no marks. To search in them, use --among."
_GRADE = re.compile(r"[-+]?\d+([.,]\d+)?")
_ANSWERS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except LikewiseError as error:
        raise type(error)(f"Line {number}: {error}") from error


def read_lines(text: str) -> Iterator[tuple[int, object]]:
    """Each entry with the number of its line. `checked_line` makes a search of it."""
    numbered = enumerate((line.strip() for line in text.split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    first = lines[0][1] if lines else ""
    if first.startswith("[") or first == "{":  # one JSON document, whose entries count as lines
        document = files.parse_json(text)
        yield from enumerate(document if isinstance(document, list) else [document], 1)
    elif any(line.startswith("{") for _, line in lines[:2]):
        for number, line in lines:
            with on_line(number):
                yield number, files.parse_json(line)
    elif table := tables.read_table(text, lambda row: len({*map(COLUMNS.get, row)} - {None}) > 1):
        if {"relevance", "marked", "marked by"} <= {*table.headings}:
            raise LikewiseError(GUESSES)
        keys = [COLUMNS.get(heading) for heading in table.headings]
        if twice := next((key for key in keys if key and keys.count(key) > 1), None):
            raise LikewiseError(f"Line {table.line}: two columns give the {twice}.")
        for number, cells, _ in table.rows:
            row = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
            with on_line(number):
                yield number, _from_row(row)
    else:
        for number, line in lines:
            with on_line(number):
                yield number, _from_qrel(line)


def _from_row(row: dict[str, str]) -> dict[str, object]:
    """A row holds one mark, in `image` and `mark`, or lists of them, in `yes` and `no`."""
    images = {}
    for key in ("like", "unlike", "yes", "no"):
        cell = row.get(key, "")
        is_paths = re.search(r"[/\\.]", cell)
        parts = re.split(r"[;|\n]" if is_paths else r"[;|,\s]", cell)
        images[key] = [part.strip() for part in parts if part.strip()]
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
    if cell.lower() not in _ANSWERS:
        raise LikewiseError(f"The mark {cell!r} is neither yes nor no. Write yes, no, 1 or 0.")
    return _ANSWERS[cell.lower()]
