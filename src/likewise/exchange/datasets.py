"""A folder for training: `train/lemon/7-photo.jpg`, as torchvision and Hugging Face read it."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from likewise.common.messages import NONE_OF_THESE
from likewise.errors import import_extra
from likewise.exchange.archives import Entry, Link, missing_list, plain_name
from likewise.exchange.matches import Columns, as_csv

#: Hugging Face takes any folder with one of these words in its name for a split.
_SPLIT_WORDS = re.compile(
    r"(?<![^-._ \d])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ \d])"
)
#: What Hugging Face takes for a pattern or a variable, or passes over.
_PATTERNS = re.compile(r"[\[\]%$]|^_(?=_)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
NAME_BYTES = 120
JSON_LINES, PARQUET = "metadata.jsonl", "metadata.parquet"


class Dataset:
    """Lays the files out, so that a folder and a ZIP file hold the same."""

    def __init__(self, columns: Columns, *, metadata: bool) -> None:
        self._columns, self._metadata = columns, metadata
        self._folders = _folders(columns["label"])
        # Arrow reads a column of JSON as times if its texts look like dates.
        texts = {text for name in ("id", "label", "marked_by") for text in columns[name] if text}
        self._table = PARQUET if any(map(_DATE.match, texts)) else JSON_LINES
        if metadata and self._table == PARQUET:
            import_extra("pyarrow", "tables")
        #: Those of the pictures that were added.
        self.rows: list[dict[str, Any]] = []

    def add(self, place: int, suffix: str, content: bytes | Link) -> Entry:
        """The picture for one row of the columns."""
        row = {name: values[place] for name, values in self._columns.items()}
        name = f"{place + 1}-{_plain(Path(row['path']).stem if row['path'] else row['id'])}{suffix}"
        file = f"{row['split']}/{self._folders[row['label']]}/{name}"
        self.rows.append({"file_name": file} | row)
        return file, content

    def finish(self, card: str, missing: list[str]) -> Iterator[Entry]:
        splits = defaultdict(list)
        for row in self.rows:
            splits[row["split"]].append(row)
        # torchvision numbers a split's classes by its folders, and refuses an empty one by name.
        for split, folder in product(splits, {self._folders[row["label"]] for row in self.rows}):
            yield f"{split}/{folder}", None
        table = {name: [row[name] for row in self.rows] for name in self.rows[0]}
        yield "labels.csv", as_csv(table)
        yield "README.md", card.encode(errors="replace")
        yield from missing_list(missing)
        # Hugging Face takes labels from the folders only if its first split has several of them.
        first = splits.get("train") or splits.get("validation") or splits["test"]
        if self._metadata or len({row["label"] for row in first}) == 1:
            for split, rows in splits.items():
                yield f"{split}/{self._table}", _metadata(rows, self._table)


def _metadata(rows: list[dict[str, Any]], table: str) -> bytes:
    """No value is null, since a split with nothing else would give its column another type.

    For the same reason, an image's fields are one text, in JSON.
    """
    lines = [
        {name: value for name, value in row.items() if name not in ("path", "split")}
        | {"label": row["label"] or NONE_OF_THESE, "marked_by": row["marked_by"] or ""}
        | {"file_name": row["file_name"].partition("/")[2], "relevance": float(row["relevance"])}
        | ({"fields": json.dumps(row["fields"])} if "fields" in row else {})
        for row in rows
    ]
    if table == JSON_LINES:
        return "".join(json.dumps(line) + "\n" for line in lines).encode()
    arrow, parquet = (import_extra(name, "tables") for name in ("pyarrow", "pyarrow.parquet"))
    parquet.write_table(arrow.Table.from_pylist(lines), made := io.BytesIO())
    return made.getvalue()


def _folders(labels: Iterable[str | None]) -> dict[str | None, str]:
    """A folder's name for each class, which no other has in any letter case."""
    found, taken = {}, {JSON_LINES, PARQUET}
    for label in sorted({*labels}, key=lambda one: one or ""):
        name = _SPLIT_WORDS.sub(r"(\g<0>)", _plain(label or NONE_OF_THESE))
        while name.casefold() in taken:
            name += "+"
        taken.add(name.casefold())
        found[label] = name
    return found


def _plain(name: str) -> str:
    return _PATTERNS.sub("+", plain_name(name, "+", NAME_BYTES))


def card(name: str, rows: list[dict[str, Any]], seed: int, audit: str | None) -> str:
    """Says where the labels came from, and how right they were found to be."""
    counts = Counter(row["source"] for row in rows)
    sources = ", ".join(f"{count:,} {source}" for source, count in counts.items())
    return (
        f"# {name}\n\n"
        f"Labels by source: {sources}. `labels.csv` has each image's label and source.\n\n"
        f"The split has the seed {seed}. Copies and bursts lie on one side of it.\n\n"
        f"{audit or 'No audit has measured these labels.'}\n"
    )
