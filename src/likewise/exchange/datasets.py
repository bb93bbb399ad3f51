"""A folder for training: `train/lemon/7-photo.jpg`, as torchvision and Hugging Face read it."""

import io
import json
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import IO, Any

from likewise.errors import LikewiseError, import_extra
from likewise.exchange import archives
from likewise.exchange.matches import Columns, as_csv
from likewise.machine import scratch_folder
from likewise.messages import NONE_OF_THESE, displayed

#: Hugging Face takes any folder with one of these words in its name for a split.
_SPLIT_WORDS = re.compile(
    r"(?<![^-._ \d])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ \d])"
)
#: What some system forbids, or Hugging Face takes for a pattern or a variable.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|\[\]%$\ud800-\udfff]|^[. ]|^_(?=_)|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
NAME_BYTES = 120
JSON_LINES, PARQUET = "metadata.jsonl", "metadata.parquet"

#: A file's bytes, the target of a link, or None for a folder.
Content = bytes | Path | None
Put = Callable[[str, Content], None]


class Dataset:
    """Lays the files out. `put` stores each, so a folder and a ZIP file hold the same."""

    def __init__(self, put: Put, columns: Columns, *, metadata: bool) -> None:
        self._put, self._columns, self._metadata = put, columns, metadata
        self._folders = _folders(columns["label"])
        # Arrow reads a column of JSON as times if its texts look like dates.
        texts = {text for name in ("id", "label", "marked_by") for text in columns[name] if text}
        self._table = PARQUET if any(map(_DATE.match, texts)) else JSON_LINES
        if metadata and self._table == PARQUET:
            import_extra("pyarrow", "tables")
        #: Those of the pictures that were added.
        self.rows: list[dict[str, Any]] = []

    def add(self, place: int, suffix: str, content: bytes | Path) -> None:
        """The picture for one row of the columns."""
        row = {name: values[place] for name, values in self._columns.items()}
        name = f"{place + 1}-{_plain(Path(row['path']).stem)}{suffix}"
        self._put(file := f"{row['split']}/{self._folders[row['label']]}/{name}", content)
        self.rows.append({"file_name": file} | row)

    def finish(self, card: str, missing: list[str]) -> None:
        splits = defaultdict(list)
        for row in self.rows:
            splits[row["split"]].append(row)
        # torchvision numbers a split's classes by its folders, and refuses an empty one by name.
        for split, folder in product(splits, {self._folders[row["label"]] for row in self.rows}):
            self._put(f"{split}/{folder}", None)
        table = {name: [row[name] for row in self.rows] for name in self.rows[0]}
        self._put("labels.csv", as_csv(table))
        self._put("README.md", card.encode(errors="replace"))
        if missing:
            self._put(*archives.missing_list(missing))
        # Hugging Face takes labels from the folders only if its first split has several of them.
        first = splits.get("train") or splits.get("validation") or splits["test"]
        if self._metadata or len({row["label"] for row in first}) == 1:
            for split, rows in splits.items():
                self._put(f"{split}/{self._table}", _metadata(rows, self._table))


@contextmanager
def in_folder(folder: Path) -> Iterator[Put]:
    """The folder appears whole, or not at all."""
    try:
        with scratch_folder((target := folder.resolve()).parent) as scratch:
            (root := scratch / "export").mkdir()
            yield partial(_put_file, root)
            if target.is_dir():
                target.rmdir()
            root.rename(target)
    except OSError as error:
        raise LikewiseError(f"Cannot write {folder}: {error.strerror}.") from error


def _put_file(root: Path, name: str, content: Content) -> None:
    path = root / name
    (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        path.symlink_to(content)
    elif content is not None:
        path.write_bytes(content)


@contextmanager
def in_zip(stream: IO[bytes]) -> Iterator[Put]:
    def put(name: str, content: Content) -> None:
        assert not isinstance(content, Path)
        if content is None:
            archive.mkdir(name, 0o755)
        else:
            archive.writestr(name, content)

    try:
        with zipfile.ZipFile(stream, "w") as archive:
            yield put
    except OSError as error:
        raise LikewiseError(f"Cannot write the ZIP file: {error.strerror}.") from error


def _metadata(rows: list[dict[str, Any]], table: str) -> bytes:
    """No value is null, since a split with nothing else would give its column another type."""
    lines = [
        {name: value for name, value in row.items() if name not in ("path", "split")}
        | {"label": row["label"] or NONE_OF_THESE, "marked_by": row["marked_by"] or ""}
        | {"file_name": row["file_name"].partition("/")[2], "relevance": float(row["relevance"])}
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
    """One visible name on any system."""
    name = (
        unicodedata.normalize("NFC", displayed(name)).encode()[:NAME_BYTES].decode(errors="ignore")
    )
    return "+" * bool(_DEVICES.match(name)) + _UNSAFE.sub("+", name)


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
