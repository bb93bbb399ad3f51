"""One run of `index`. Work is stored as it is finished, so an interrupted run resumes."""

import logging
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from likewise.errors import UnreadableImageError
from likewise.indexing.encoding import Engine
from likewise.indexing.folders import survey
from likewise.media.picture import Stamp, digest
from likewise.progress import Progress
from likewise.store import Store
from likewise.store.files import Encoded, File
from likewise.wording import counted

SAVE_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass
class IndexReport:
    #: Images that are new, or back after being missing.
    added: int = 0
    #: Images whose file was edited. They keep their ids and marks.
    updated: int = 0
    moved: int = 0
    #: Images hidden because their last file is gone.
    removed: int = 0
    #: Further files of an image that was there already.
    copies: int = 0
    unchanged: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    #: Images that were indexed without parts, and now have them.
    gained_parts: int = 0


class IndexRun:
    def __init__(
        self, store: Store, engine: Engine, progress: Progress, folders: Sequence[str]
    ) -> None:
        self._store, self._engine, self._progress = store, engine, progress
        self._changes = changes = survey(store.files, folders)
        self._report = IndexReport(unchanged=changes.unchanged)
        self._report.skipped = [(Path(path), reason) for path, reason in changes.problems]
        self._done, self._total = 0, len(changes.new) + len(changes.edited)
        self._lost = set(changes.gone)
        self._replaced: set[str] = set()
        self._encoded: list[Encoded] = []
        self._links: list[tuple[File, str]] = []
        self._left: set[str] = set()
        self._saved = time.monotonic()

    def run(self) -> IndexReport:
        if left := self._changes.videos_left:
            logger.warning(
                "Left out %s. Install likewise[video] to index videos.", counted(left, "video")
            )
        try:
            self._encode(self._unknown(self._hashed(self._changes.new)))
            # Only when every other file is placed can an edit be told from a move or a swap.
            self._encode(list(self._unknown(self._hashed(self._changes.edited))))
        finally:
            self._save()
        if self._lost:
            self._report.removed = self._store.files.lose(self._lost)
        for root in self._store.files.roots():
            if not os.path.lexists(root):
                self._store.files.drop_root_if_empty(root)
        return self._report

    def _hashed(self, stamps: dict[str, Stamp]) -> Iterator[File]:
        for path, stamp in stamps.items():
            try:
                yield File(path, stamp, digest(Path(path)))
            except UnreadableImageError as error:
                self._skip(path, str(error))

    def _unknown(self, files: Iterable[File]) -> Iterator[File]:
        """Link the files whose content has a vector already, and yield the others."""
        for file in files:
            image, paths = self._store.files.encoded_image(file.digest)
            if image is None:
                yield file
                continue
            left = [
                p for p in paths if p != file.path and p not in self._left and self._has_left(p)
            ]
            if file.path in paths:
                is_back = file.path in self._changes.new
                self._report.added += is_back
                self._report.unchanged += not is_back
            elif left or file.path in self._changes.edited:
                self._report.moved += 1
                self._left.update(left[:1])
            else:
                self._report.copies += 1
            self._links.append((file, image))
            self._step()

    def _has_left(self, path: str) -> bool:
        return path in self._changes.gone or not os.path.lexists(path)

    def _encode(self, files: Iterable[File]) -> None:
        sent: list[File] = []
        twins: list[File] = []

        def distinct() -> Iterator[Path]:
            digests = set()
            for file in files:
                if file.digest in digests:
                    twins.append(file)
                else:
                    digests.add(file.digest)
                    sent.append(file)
                    yield Path(file.path)

        self._save()
        reasons = {}
        for position, outcome in self._engine(distinct()):
            file = sent[position]
            if isinstance(outcome, str):
                reasons[file.digest] = outcome
                self._skip(file.path, outcome)
                continue
            edited = self._edited_image(file)
            self._encoded.append(Encoded(file, *outcome, replaces=edited))
            self._report.updated += edited is not None
            self._report.added += edited is None
            self._step()
        self._save()
        for twin in self._unknown(twins):
            self._skip(twin.path, reasons[twin.digest])
        self._save()

    def _edited_image(self, file: File) -> str | None:
        """The image that was at this path, unless its old content lives on in another file."""
        path = os.fsencode(file.path)
        image = self._store.images.ids_of_paths([path]).get(path)
        if image is None or image in self._replaced:
            return None
        others = {str(other) for other in self._store.images.by_id([image])[image].paths}
        if any(other != file.path and not self._has_left(other) for other in others):
            return None
        self._replaced.add(image)
        return image

    def _skip(self, path: str, reason: str) -> None:
        self._report.skipped.append((Path(path), reason))
        if path in self._changes.edited:
            self._lost.add(path)
        self._step()

    def _step(self) -> None:
        self._done += 1
        if time.monotonic() - self._saved > SAVE_SECONDS:
            self._save()
        self._progress("Indexing", self._done, self._total)

    def _save(self) -> None:
        encoded, links, left = self._encoded, self._links, self._left
        self._encoded, self._links, self._left = [], [], set()
        if links:
            self._store.files.link(links, list(left))
        if encoded:
            self._store.files.add(encoded)
        self._saved = time.monotonic()
