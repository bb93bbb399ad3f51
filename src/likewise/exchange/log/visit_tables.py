"""Visits from a table, which has a row for each of them or for each image that was shown."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from likewise.errors import LikewiseError
from likewise.exchange import files
from likewise.exchange.files import on_line
from likewise.records.visits import LISTS

#: The number of a line, and its cells by their columns' keys.
Row = tuple[int, dict[str, str]]


class _Visit(NamedTuple):
    """One whose rows are being gathered: its first line and row, and each image's place."""

    line: int
    row: dict[str, str]
    shown: dict[str, int]
    places: set[int]
    clicked: set[str]


def by_visit(rows: Sequence[Row]) -> Iterator[tuple[int, object]]:
    """A list is JSON, or has bars or semicolons between its ids, or else commas, or else spaces."""
    cells = [row["shown"] for _, row in rows if not row.get("shown", "[").startswith("[")]
    between = next((mark for mark in "|;\n," if any(mark in cell for cell in cells)), None)

    def ids(cell: str) -> object:
        if cell.startswith("["):
            return files.parse_json(cell)
        return [part.strip() for part in cell.split(between) if part.strip()]

    for number, row in rows:
        with on_line(number):
            lists = {key: ids(row.get(key, "")) for key in LISTS}
        yield number, {**row, **lists}


def by_image(rows: Sequence[Row], is_yes: Callable[[str], bool]) -> Iterator[tuple[int, object]]:
    """Rows of one user and query are one visit, until a place or an image recurs.

    Ids, sessions and times tell visits apart too, unless each row has one of its own.
    """
    columns = {
        key: [row[key] for _, row in rows if key in row] for key in ("id", "session", "time")
    }
    shared = [key for key, cells in columns.items() if 2 * len({*cells}) <= len(cells) > 0]
    keys = "user", "text", *shared[:1]
    visits: list[_Visit] = []
    latest: dict[object, _Visit] = {}
    for number, row in rows:
        with on_line(number):
            if "image" not in row or not re.fullmatch(r"\d{1,9}(\.0+)?", row.get("place", "0")):
                raise LikewiseError("A row needs an item, and any position is a whole number.")
            is_clicked = is_yes(row.get("clicked", "no"))
        place, key = int(float(row.get("place", number))), tuple(map(row.get, keys))
        image, visit = row["image"], latest.get(key)
        if not visit or ("id" not in keys and (image in visit.shown or place in visit.places)):
            visit = latest[key] = _Visit(number, row, {}, set(), set())
            visits.append(visit)
        visit.places.add(visit.shown.setdefault(image, place))
        if is_clicked:
            visit.clicked.add(image)
    if rows and all(len(visit.shown) == len(visit.clicked) for visit in visits):
        raise LikewiseError("These are clicks alone. Give a row for each item that was shown.")
    uses = Counter(visit.row.get("id") for visit in visits)
    for number, row, shown, _, clicked in visits:
        ids = sorted(shown, key=shown.__getitem__)
        about: dict[str, object] = {key: row.get(key) for key in ("user", "text", "time")}
        about["id"] = row.get("id") if "id" in keys and uses[row.get("id")] == 1 else None
        yield number, about | {"shown": ids, "clicked": [one for one in ids if one in clicked]}
