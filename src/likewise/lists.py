"""Another engine's results: read as lines, JSON or a TREC run, and written back the same way."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from likewise import files
from likewise.errors import LikewiseError

#: Takes names in the engine's order, and gives their positions in the new order.
Reorder = Callable[[list[str]], list[int]]

NAME_KEYS = "id", "path", "file", "filename", "image", "docno"
LIST_KEYS = "hits", "results", "items", "images"
_RUN_LINE = re.compile(
    r"(\S+)\s+(Q0|0)\s+(.+?)\s+(\d+)\s+([-+]?[\d.]+(?:e[-+]?\d+)?)\s+(\S+)", re.I
)


@dataclass(frozen=True)
class RunLine:
    query: str
    name: str
    rank: int
    score: float
    tag: str


def reordered(text: str, reorder: Reorder) -> str:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return ""
    if len(lines) > 1 and all(line.startswith("{") and line.endswith("}") for line in lines):
        names = [_name(files.parse_json(line)) for line in lines]
    elif re.match(r'\[\s*(["{\]]|\d+\s*[,\]]\s*[\d"]|\d+\s*\]$)|\{\s*"', text.strip()):
        return _reordered_json(files.parse_json(text), reorder)
    elif any(map(_RUN_LINE.fullmatch, lines[:3])):
        return _reordered_run(read_run(text), reorder)
    else:
        return _reordered_lines(lines, reorder)
    return "".join(f"{lines[place]}\n" for place in reorder(names))


def read_run(text: str) -> dict[str, list[RunLine]]:
    """Each query's lines, best first: by score, as trec_eval reads them, and then by rank."""
    run = defaultdict(list)
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            match = _RUN_LINE.fullmatch(line)
            if match is None or match[5].count(".") > 1 or match[5].strip("+-") == ".":
                raise LikewiseError(
                    f"Line {number}: a TREC run's line is `query Q0 image rank score tag`."
                )
            run[match[1]].append(
                RunLine(match[1], match[3], int(match[4]), float(match[5]), match[6])
            )
    return {
        query: sorted(theirs, key=lambda l_: (-l_.score, l_.rank)) for query, theirs in run.items()
    }


def _reordered_run(run: dict[str, list[RunLine]], reorder: Reorder) -> str:
    return "".join(
        f"{query} Q0 {lines[place].name} {rank} {len(lines) - rank + 1} {lines[place].tag}\n"
        for query, lines in run.items()
        for rank, place in enumerate(reorder([line.name for line in lines]), 1)
    )


def _reordered_lines(lines: list[str], reorder: Reorder) -> str:
    """One name on each line, or a table with a column of names. What is above the rows stays."""
    lines = [line for line in lines if line.strip(files.SEPARATORS)]
    start, separator, column = _header(lines)
    above = lines[:start] + [line for line in lines[start:] if line.startswith("# ")]
    rows = [line for line in lines[start:] if not line.startswith("# ")]
    if separator is None:  # a spreadsheet may quote a name, or pad the row with empty cells
        names = [row.rstrip(files.SEPARATORS) for row in rows]
        names = [files.cells(n, ",")[0] if n[0] == n[-1] == '"' else n for n in names]
    else:
        names = ["".join(files.cells(row, separator)[column : column + 1]) for row in rows]
    return "".join(f"{line}\n" for line in above + [rows[place] for place in reorder(names)])


def _header(lines: list[str]) -> tuple[int, str | None, int]:
    """The first line below the header, the separator, and the column of names."""
    for number, line in enumerate(lines[: files.TITLE_LINES]):
        for separator in files.SEPARATORS:
            cells = [cell.lower() for cell in files.cells(line, separator)]
            if key := next((key for key in NAME_KEYS if key in cells), None):
                return number + 1, separator if len(cells) > 1 else None, cells.index(key)
    return 0, None, 0


def _reordered_json(document: Any, reorder: Reorder) -> str:
    items = document
    if isinstance(document, dict):
        items = next((document[key] for key in document if key.lower() in LIST_KEYS), [document])
    if not isinstance(items, list):
        raise LikewiseError(f"The JSON must be a list, or hold one in {' or '.join(LIST_KEYS)}.")
    items[:] = [items[place] for place in reorder([_name(item) for item in items])]
    return json.dumps(document) + "\n"


def _name(item: Any) -> str:
    if isinstance(item, dict):
        # Beside a path, an id is more likely the other engine's than ours.
        values = {key.lower(): value for key, value in item.items() if value is not None}
        item = next((values[key] for key in (*NAME_KEYS[1:], "id") if key in values), item)
    if not isinstance(item, str | int):
        raise LikewiseError(f"An item must be a name, or have one of: {', '.join(NAME_KEYS)}.")
    return str(item)
