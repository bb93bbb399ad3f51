"""Matches as a list, CSV, JSON lines or Parquet."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any

import numpy as np

from likewise.common.machine import as_bytes
from likewise.common.messages import displayed
from likewise.errors import LikewiseError, import_extra
from likewise.exchange import files
from likewise.records.fields import plain
from likewise.records.results import Hit, ImageInfo
from likewise.store import Store

#: A list of values for each column.
Columns = dict[str, list[Any]]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def write_matches(
    store: Store,
    matches: Callable[[], Iterable[tuple[str | None, Sequence[Hit]]]],
    file: Path,
    vectors: bool,
    spreadsheet: bool,
) -> int:
    """`matches` gives each tag with its hits. It is not called until the file's name is sound."""
    write = WRITERS[file.suffix.lower()]
    if vectors and write is _as_list:
        raise LikewiseError("A list has no room for vectors. Use .csv, .jsonl or .parquet.")
    if spreadsheet and write is not _as_csv:
        raise LikewiseError("The form for a spreadsheet is CSV. End the file's name in .csv.")
    columns = columns_of([(tag, hit) for tag, hits in matches() for hit in hits])
    if vectors:
        known = dict(zip(*store.rows.vectors(columns["id"]), strict=True))
        columns["vector"] = [known.get(id_) for id_ in columns["id"]]
    with files.written(file) as stream:
        stream.write(BOM_UTF8 * spreadsheet)
        return write(columns, stream)


def columns_of(rows: Sequence[tuple[str | None, Hit]]) -> Columns:
    """A row for each pair of a tag and a hit."""
    return {
        "path": [hit.path and str(hit.path) for _, hit in rows],
        "id": [hit.id for _, hit in rows],
        "tag": [tag for tag, _ in rows],
        "relevance": [round(hit.relevance, 4) for _, hit in rows],
        "marked": [hit.marked for _, hit in rows],
        "marked_by": [hit.marked_by for _, hit in rows],
        **_fields(hit for _, hit in rows),
    }


def details_of(images: Sequence[ImageInfo]) -> Columns:
    """The columns for images that come from no search, and so have no relevance."""
    moments = (None if i.taken is None else _EPOCH + timedelta(seconds=i.taken) for i in images)
    return {
        "id": [image.id for image in images],
        "path": [next(map(str, image.paths), None) for image in images],
        "width": [image.width for image in images],
        "height": [image.height for image in images],
        "taken": [moment and moment.isoformat(" ", "seconds") for moment in moments],
        **_fields(images),
    }


def _fields(images: Iterable[Hit | ImageInfo]) -> Columns:
    """There is no such column where no image has any."""
    each = [plain(image.fields) for image in images]
    return {"fields": each} if any(each) else {}


def as_csv(columns: Columns, *, spreadsheet: bool = False) -> bytes:
    _as_csv(columns, stream := io.BytesIO())
    return BOM_UTF8 * spreadsheet + stream.getvalue()


def inert(cell: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", displayed(cell))


def _as_list(columns: Columns, stream: IO[bytes]) -> int:
    names = dict.fromkeys(p or id_ for p, id_ in zip(columns["path"], columns["id"], strict=True))
    if broken := next((name for name in names if "\n" in name or "\r" in name), None):
        raise LikewiseError(f"{broken!r} has a line break, which a list cannot hold. Use .csv.")
    stream.writelines(as_bytes(name) + b"\n" for name in names)
    return len(names)


def _as_csv(columns: Columns, stream: IO[bytes]) -> int:
    def cell(value: object) -> object:
        if isinstance(value, np.ndarray):
            return json.dumps(value.tolist())
        if isinstance(value, list):
            return json.dumps(value, ensure_ascii=False)
        return inert(value) if isinstance(value, str) else value

    columns = dict(columns)
    fields = columns.pop("fields", [])
    for name in dict.fromkeys(name for its in fields for name in its):
        columns[f"fields.{name}"] = [its.get(name) for its in fields]
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    (table := csv.writer(text)).writerow(columns)
    table.writerows(map(cell, row) for row in zip(*columns.values(), strict=True))
    text.detach()
    return len(columns["id"])


def _as_lines(columns: Columns, stream: IO[bytes]) -> int:
    for row in zip(*columns.values(), strict=True):
        line = json.dumps(dict(zip(columns, row, strict=True)), default=lambda a: a.tolist())
        stream.write(line.encode() + b"\n")
    return len(columns["id"])


def _as_parquet(columns: Columns, stream: IO[bytes]) -> int:
    arrow, parquet = (import_extra(name, "tables") for name in ("pyarrow", "pyarrow.parquet"))
    kinds = {
        "relevance": arrow.float64(),
        "marked": arrow.bool_(),
        "vector": arrow.list_(arrow.float32()),
    }
    schema = arrow.schema((name, kinds.get(name, arrow.string())) for name in columns)
    paths = [path and displayed(path) for path in columns["path"]]
    fields = {"fields": list(map(json.dumps, columns["fields"]))} if "fields" in columns else {}
    parquet.write_table(arrow.table(columns | fields | {"path": paths}, schema), stream)
    return len(paths)


WRITERS = {
    ".txt": _as_list,
    ".csv": _as_csv,
    ".jsonl": _as_lines,
    ".ndjson": _as_lines,
    ".parquet": _as_parquet,
}
