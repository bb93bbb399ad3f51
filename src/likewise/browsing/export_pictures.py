"""Export matches: as a table, or as a folder or ZIP file of pictures with their credits."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from likewise.common.arguments import Place, as_path
from likewise.common.messages import counted
from likewise.context import Context
from likewise.errors import LikewiseError, UnreadableImageError
from likewise.exchange import archives
from likewise.exchange.matches import WRITERS, as_csv, write_matches
from likewise.exchange.pictures import intact_file
from likewise.exchange.sidecars import sidecars_in
from likewise.media.formats import suffix
from likewise.records.fields import plain
from likewise.records.results import Hit, ImageInfo

TABLE = "captions.csv"
_TEXTS = "caption", "title", "creator", "credit", "copyright", "keywords", "people", "place"
_COLUMNS = "file", *_TEXTS, "taken", "tag", "id", "path", "fields"
STEM_BYTES = 230
_SUFFIXES = *WRITERS, ".zip"
#: A name that ends so was meant for a file. "Set 1.0" was not.
_LIKE_A_FILE = re.compile(r"\.(?!\d+$)[^.]*$|[,;](txt|csv|jsonl|parquet|zip)$", re.IGNORECASE)

#: Each tag's name, or None, with its images.
Tagged = Iterable[tuple[str | None, Sequence[Hit | ImageInfo]]]

logger = logging.getLogger(__name__)


def export(
    context: Context,
    matches: Callable[[], Iterable[tuple[str | None, Sequence[Hit]]]],
    place: Place,
    vectors: bool,
    spreadsheet: bool,
) -> int:
    """As `Search.export`. `matches` is not called until the place is known to be sound."""
    path, has_slash = as_path(place), os.fspath(place).endswith(("/", os.sep))
    ending = "" if has_slash else path.suffix.lower()
    if ending in WRITERS:
        return write_matches(context.store, matches, path, vectors, spreadsheet)
    is_named_folder = has_slash or os.path.isdir(path)  # noqa: PTH112 - it never raises
    if ending != ".zip" and _LIKE_A_FILE.search(path.name) and not is_named_folder:
        raise LikewiseError(
            f"Cannot tell which format {place} should have. End it in {', '.join(_SUFFIXES)}, "
            "or in / for a folder of copies."
        )
    if vectors:
        raise LikewiseError("Vectors go into a table of their own. Use .csv, .jsonl or .parquet.")
    archives.check_new(path, context.store.files.roots())
    delivery = Delivery(context, matches())
    (archives.write_zip if ending == ".zip" else archives.write_folder)(delivery, path)
    if left := len(delivery.left_out):
        what = counted(left, "match")
        logger.warning("Left out %s without a readable picture: see %s.", what, archives.MISSING)
    return len(delivery.names)


class Delivery:
    """The entries of a folder or a ZIP file. An image is there once, however many tags it has."""

    def __init__(self, context: Context, tagged: Tagged) -> None:
        self._store = store = context.store
        self._decoder, self._sidecars_in = context.decoder, cache(sidecars_in)
        self._tags, given = defaultdict[str, list[str]](list), dict[str, tuple[Path, ...]]()
        for tag, images in tagged:
            for image in images:
                given.setdefault(image.id, image.paths)
                self._tags[image.id] += filter(None, [tag])
        known, put = store.images.by_id(given), store.items.digests(given)
        # A hit's own paths come first, since a search in some folders names only those.
        self._images = {
            id_: replace(known[id_], paths=tuple(dict.fromkeys(paths + known[id_].paths)))
            for id_, paths in given.items()
            if id_ in known
        }
        # The names and the count are needed before anything is written, as a download's headers.
        files = {id_: self._file(image) for id_, image in self._images.items()}
        own = {i: f.name if f else _name_of(i) for i, f in files.items() if f or i in put}
        #: The name that each picture gets, by its id. One that goes meanwhile is taken out.
        self.names = dict(zip(own, _distinct([*own.values()]), strict=True))
        self._asked = {id_: str(paths[0]) if paths else id_ for id_, paths in given.items()}

    @property
    def left_out(self) -> list[str]:
        """The paths of files that have gone, changed or cannot be read, and bare vectors' ids."""
        return [name for id_, name in self._asked.items() if id_ not in self.names]

    def __iter__(self) -> Iterator[archives.Entry]:
        rows = []
        for id_, name in list(self.names.items()):
            # Writing takes long, so each file is looked for again when its turn comes.
            file = self._file(image := self._images[id_])
            if (content := file or self._store.items.jpeg(id_)) is None:
                del self.names[id_]
                continue
            rows.append(self._row(name, image, file))
            yield name, content
            if file and file.exists() and not self._file(replace(image, paths=(file,))):
                raise LikewiseError(f"{file} changed while it was copied. Export again.")
        columns = {name: [row.get(name) for row in rows] for name in _COLUMNS}
        yield TABLE, as_csv(columns, spreadsheet=True)
        yield from archives.missing_list(self.left_out)

    def _file(self, image: ImageInfo) -> Path | None:
        readable = tuple(path for path in image.paths if os.access(path, os.R_OK))
        return intact_file(self._store, replace(image, paths=readable))

    def _row(self, name: str, image: ImageInfo, file: Path | None) -> dict[str, Any]:
        said = image.description
        row = vars(said) | {"file": name, "id": image.id, "fields": plain(image.fields)}
        row |= {"caption": said.caption or said.title, "place": said.place or said.location}
        lists = {"keywords": said.keywords, "people": said.people, "tag": self._tags[image.id]}
        row |= {column: ", ".join(texts) for column, texts in lists.items()}
        if said.taken is not None:  # it is the camera's clock, which is in no time zone
            row["taken"] = datetime(1970, 1, 1) + timedelta(seconds=int(said.taken))
        if file:
            row["path"] = str(file)
            beside = map(file.with_name, self._sidecars_in(file.parent).of(file.name))
            with suppress(UnreadableImageError):
                row |= self._decoder.rights(file, list(beside))
        return row


def _name_of(id_: str) -> str:
    """For the JPEG of a picture that was put."""
    return id_ if suffix(id_) in ("jpg", "jpeg") else f"{id_}.jpg"


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """A name that is taken, in any letter case, gets a number that is no other file's."""
    parts = [name.rpartition(".") for name in names]
    plains = [(archives.plain_name(stem, "_", STEM_BYTES) or "_", end) for stem, _, end in parts]
    own, seen = {f"{stem}.{end}".casefold() for stem, end in plains}, Counter[str]()
    for stem, end in plains:
        seen[key := (name := f"{stem}.{end}").casefold()] += 1
        while seen[key] > 1 and (name := f"{stem} ({seen[key]}).{end}").casefold() in own:
            seen[key] += 1
        yield name
