"""A caller's catalogue, as JSON or a table: ids, pictures and fields."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError
from likewise.exchange import files, lists, tables
from likewise.exchange.files import on_line
from likewise.exchange.log.formats import json_entries
from likewise.records.fields import key_of
from likewise.records.results import Item
from likewise.store.names import local_path

ID_KEYS, IMAGE_KEYS = ("id", "sku"), ("vector", "image", "picture", "path", "file", "filename")
#: A leading zero or a great length makes digits a code, such as a barcode.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9]\d{0,14})(,(\d\d?|\d{4,}))?")
#: What may have been meant as a number or a date, such as $20 or 31/05/2024.
_FIGURE = re.compile(r"[^\w]{0,2}\d[\d.,/\s-]*[^\w]{0,2}")
_NO_NUMBER = "n/a", "#n/a", "na", "nan", "null", "none", "-"
_GROUPED = re.compile(r"-?\d[\d.,]*")

logger = logging.getLogger(__name__)


def read_items(file: files.File) -> list[tuple[int, Item]]:
    """Each with the number of its line. Every key but the id and the picture is a field."""
    text, items = files.read_text(file), []
    for number, entry in json_entries(text) or _rows(text):
        with on_line(number):
            items.append((number, _item(entry, files.folder_of(file))))
    return items


def read_ids(text: str, known: lists.Known) -> list[str]:
    """The ids of a catalogue, and not its paths; or else the names in any list."""
    with suppress(LikewiseError):
        return [str(_item(entry, None).id) for _, entry in json_entries(text) or _rows(text)]
    return lists.names(text, known)


def typed(word: str) -> Any:
    """What a word most likely stands for, where there is nothing but text."""
    return _reader([word], "", has_commas=False)(word)


def _item(entry: object, near: Path | None) -> Item:
    if not isinstance(entry, dict):
        raise LikewiseError('An item is a JSON object, such as {"id": "41", "image": "41.jpg"}.')
    keys = {key.lower(): key for key in entry}
    if (id_key := next((keys[key] for key in ID_KEYS if key in keys), None)) is None:
        raise LikewiseError("The item has no id.")
    image_keys = [keys[key] for key in IMAGE_KEYS if key in keys]
    image_key = next((key for key in image_keys if entry[key] is not None), "")
    image = entry.get(image_key)
    if isinstance(image, str) and "://" not in image:
        is_vector = image_key.lower() == "vector"
        image = files.parse_json(image) if is_vector else local_path(image, near)
    flat = {key: its for key, its in entry.items() if key not in (id_key, image_key)}
    flat = {key: its for key, its in flat.items() if its is not None or key not in image_keys}
    nested = flat.pop("fields") if isinstance(flat.get("fields"), dict) else None
    return Item(entry[id_key], image, flat | (nested or {}) if flat or nested is not None else None)


def _rows(text: str) -> Iterator[tuple[int, object]]:
    if not text.strip():
        return
    table = tables.read_table(text, lambda row: len(row) > 1 and not {*row}.isdisjoint(ID_KEYS))
    if table is None:
        raise LikewiseError("A catalogue is JSON, or a table with a column `id` and some others.")
    names = table.written
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise LikewiseError(f"Line {table.line}: two columns are called {twice!r}.")
    id_key = next(key for key in ID_KEYS if key in table.headings)
    readers = [
        _reader([row.cells[n] for row in table.rows], name, has_commas=table.separator != ",")
        if heading not in (id_key, *IMAGE_KEYS)
        else str
        for n, (name, heading) in enumerate(zip(names, table.headings, strict=True))
    ]
    for number, cells, _ in table.rows:
        row = zip(names, readers, cells, strict=False)
        with on_line(number):
            yield number, {name: read(cell) if cell else None for name, read, cell in row if name}


def _reader(cells: Sequence[str], name: str, *, has_commas: bool) -> Callable[[str], Any]:
    """A column has one kind, which all its cells must bear out."""
    cells = [cell for cell in cells if cell]
    if all(cell.lower() in ("true", "false") for cell in cells):
        return lambda cell: cell.lower() == "true"
    given = [cell for cell in cells if cell.lower() not in _NO_NUMBER]
    for pattern in (_NUMBER, _DECIMAL_COMMA)[: 1 + has_commas]:
        if given and all(map(pattern.fullmatch, given)):
            return lambda cell: None if cell.lower() in _NO_NUMBER else _number(cell)
    if all(cell.startswith(('["', "[]")) and cell.endswith("]") for cell in cells):
        return files.parse_json
    odd = [cell for cell in given if not _NUMBER.fullmatch(cell)]
    grouped = next((cell for cell in odd if "," in cell), None)
    if grouped and has_commas and all(map(_GROUPED.fullmatch, given)):
        raise LikewiseError(
            f"In the column {name!r}, {grouped} may have decimals or thousands. "
            "Save it with a point for decimals, and nothing between thousands."
        )
    is_dates = all(key_of(cell).kind == "date" for cell in given)
    if name and not is_dates and 2 * sum(map(bool, map(_FIGURE.fullmatch, given))) > len(given):
        logger.warning("The column %r is text, and takes no range, since it has %r.", name, odd[0])
    return str


def _number(cell: str) -> float:
    return int(cell) if cell.lstrip("-").isdigit() else float(cell.replace(",", "."))
