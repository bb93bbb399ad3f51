"""A caller's catalogue, as JSON or a table: ids, pictures and fields."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError
from likewise.exchange import files, lists, tables
from likewise.exchange.log_formats import json_entries, on_line
from likewise.records import Item
from likewise.store.names import local_path

ID_KEYS, IMAGE_KEYS = ("id", "sku"), ("vector", "image", "path", "file", "filename", "picture")
#: A leading zero or a great length makes digits a code, such as a barcode.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9]\d{0,14})(,(\d\d?|\d{4,}))?")
_GROUPED = re.compile(r"-?\d[\d.,]*")


def read_items(file: files.File) -> list[tuple[int, Item]]:
    """Each with the number of its line. Every key but the id and the picture is a field."""
    text, items = files.read_text(file), []
    for number, entry in json_entries(text) or _rows(text):
        with on_line(number):
            items.append((number, _item(entry, files.folder_of(file))))
    return items


def read_ids(text: str, known: lists.Known) -> list[str]:
    """Those of a catalogue, which has paths too, or else the names in any list."""
    with suppress(LikewiseError):
        return [str(_item(entry, None).id) for _, entry in json_entries(text) or _rows(text)]
    return lists.names(text, known)


def typed(word: str) -> Any:
    """What a word most likely stands for, where there is nothing but text."""
    return _reader([word], "")(word)


def _item(entry: object, near: Path | None) -> Item:
    if not isinstance(entry, dict):
        raise LikewiseError('An item is a JSON object, such as {"id": "41", "image": "41.jpg"}.')
    keys = {key.lower(): key for key in entry}
    if (id_key := next((keys[key] for key in ID_KEYS if key in keys), None)) is None:
        raise LikewiseError("The item has no id.")
    image_key = next((keys[key] for key in IMAGE_KEYS if key in keys), "")
    image = entry.get(image_key)
    if isinstance(image, str):
        is_vector = image_key.lower() == "vector"
        image = files.parse_json(image) if is_vector else local_path(image, near)
    flat = {key: its for key, its in entry.items() if key not in (id_key, image_key)}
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
        str if heading in (id_key, *IMAGE_KEYS) else _reader([r.cells[n] for r in table.rows], name)
        for n, (name, heading) in enumerate(zip(names, table.headings, strict=True))
    ]
    for number, cells, _ in table.rows:
        row = zip(names, readers, cells, strict=False)
        with on_line(number):
            yield number, {name: read(cell) if cell else None for name, read, cell in row if name}


def _reader(cells: Sequence[str], name: str) -> Callable[[str], Any]:
    """A column has one kind, which all its cells must bear out."""
    cells = [cell for cell in cells if cell]
    if all(cell.lower() in ("true", "false") for cell in cells):
        return lambda cell: cell.lower() == "true"
    if all(map(_NUMBER.fullmatch, cells)) or all(map(_DECIMAL_COMMA.fullmatch, cells)):
        return lambda cell: (
            int(cell) if cell.lstrip("-").isdigit() else float(cell.replace(",", "."))
        )
    grouped = next((cell for cell in cells if "," in cell), None)
    if grouped and name and all(map(_GROUPED.fullmatch, cells)):
        raise LikewiseError(
            f"In the column {name!r}, {grouped} may have decimals or thousands. "
            "Save it with a point for decimals, and nothing between thousands."
        )
    is_list = all(cell.startswith(('["', "[]")) and cell.endswith("]") for cell in cells)
    return files.parse_json if is_list else str
