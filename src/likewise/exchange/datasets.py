"""A folder for training: `train/lemon/7-photo.jpg`, as torchvision and Hugging Face read it."""

import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from likewise.errors import LikewiseError
from likewise.exchange.matches import Columns, as_csv
from likewise.messages import NONE_OF_THESE, displayed

#: Hugging Face takes any folder with one of these words in its name for a split.
_SPLIT_WORDS = re.compile(
    r"(?<![^-._ \d])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ \d])"
)
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|\[\]%\ud800-\udfff]|^[. ]|^_(?=_)|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)
NAME_BYTES = 120


def write(
    folder: Path,
    columns: Columns,
    content: Iterable[Path | bytes],
    card: str,
    *,
    links: bool,
    metadata: bool,
) -> None:
    """The folder appears whole, or not at all. `content` has each row's file, or a JPEG's bytes."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".likewise-", dir=folder.parent) as scratch:
            (root := Path(scratch, "export")).mkdir()
            written = _write_images(root, columns, content, links=links)
            table = {"file_name": [str(file.as_posix()) for file in written]} | columns
            (root / "labels.csv").write_bytes(as_csv(table))
            (root / "README.md").write_text(card, "utf-8")
            if metadata:
                _write_metadata(root, columns, written)
            if folder.is_dir():
                folder.rmdir()
            root.rename(folder)
    except OSError as error:
        raise LikewiseError(f"Cannot write {folder}: {error.strerror}.") from error


def _write_images(
    root: Path, columns: Columns, content: Iterable[Path | bytes], *, links: bool
) -> list[Path]:
    folders, written = _folders(columns["label"]), list[Path]()
    # torchvision numbers a split's classes by its folders, and refuses an empty one by name.
    for split, folder in product({*columns["split"]}, folders.values()):
        (root / split / folder).mkdir(parents=True)
    rows = zip(columns["split"], columns["label"], columns["path"], content, strict=True)
    for number, (split, label, path, source) in enumerate(rows, 1):
        ending = source.suffix.lower() if isinstance(source, Path) else ".jpg"
        written.append(Path(split, folders[label], f"{number}-{_plain(Path(path).stem)}{ending}"))
        file = root / written[-1]
        if isinstance(source, bytes):
            file.write_bytes(source)
        elif links:
            file.symlink_to(source)
        else:
            shutil.copyfile(source, file)
    return written


def _write_metadata(root: Path, columns: Columns, written: list[Path]) -> None:
    """No value is null, since a split with nothing else would give its column another type."""
    lines: dict[str, list[str]] = {}
    for place, file in enumerate(written):
        row = {name: values[place] for name, values in columns.items() if name != "path"}
        row |= {"label": row["label"] or NONE_OF_THESE, "marked_by": row["marked_by"] or ""}
        line = {"file_name": file.relative_to(split := row.pop("split")).as_posix()} | row
        lines.setdefault(split, []).append(json.dumps(line) + "\n")
    for split, its in lines.items():
        (root / split / "metadata.jsonl").write_text("".join(its), "utf-8")


def _folders(labels: Iterable[str | None]) -> dict[str | None, str]:
    """A folder's name for each class, which no other has in any letter case."""
    found, taken = {}, set[str]()
    for label in sorted({*labels}, key=lambda one: one or ""):
        name = _SPLIT_WORDS.sub(r"(\g<0>)", _plain(label or NONE_OF_THESE))
        while name.casefold() in taken:
            name += "+"
        taken.add(name.casefold())
        found[label] = name
    return found


def _plain(name: str) -> str:
    """One visible name on any system."""
    name = displayed(name).encode()[:NAME_BYTES].decode(errors="ignore")
    return "+" * bool(_DEVICES.match(name)) + _UNSAFE.sub("+", name)


def card(name: str, columns: Columns, seed: int, audit: str | None) -> str:
    """Says where the labels came from, and how right they were found to be."""
    sources = ", ".join(f"{n:,} {source}" for source, n in Counter(columns["source"]).items())
    return (
        f"# {name}\n\n"
        f"Labels by source: {sources}. `labels.csv` has each image's label and source.\n\n"
        f"The split has the seed {seed}. Copies and bursts lie on one side of it.\n\n"
        f"{audit or 'No audit has measured these labels.'}\n"
    )
