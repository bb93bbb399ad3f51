"""One run of `index`. Work is stored as it is finished, so an interrupted run resumes."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from likewise.common.progress import Progress
from likewise.errors import Unreadable, UnreadableImageError
from likewise.indexing import backfill
from likewise.indexing.describing import Describer
from likewise.indexing.edits import EditDetector
from likewise.indexing.encoding import Encoding, Engine, Outcome
from likewise.indexing.failures import Failure, failures
from likewise.indexing.folders import Changes
from likewise.indexing.order import soonest_useful
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Details, Stamp, digest
from likewise.records.results import ImageInfo
from likewise.store import Store
from likewise.store.library.files import ID_LENGTH, Encoded, File

SAVE_SECONDS = 1.0
LOOKED_UP_AT_ONCE = 16


@dataclass
class IndexReport:
    #: Images that are new, or back after being missing.
    added: int = 0
    #: Images whose file was edited. They keep their ids and marks.
    updated: int = 0
    #: Images hidden, with their marks, because another picture has taken their file's place.
    replaced: int = 0
    moved: int = 0
    #: Images hidden because their last file is gone.
    removed: int = 0
    #: Further files of an image that was there already.
    copies: int = 0
    unchanged: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    #: Images that were indexed without parts, and now have them.
    gained_parts: int = 0
    #: Files that are as they were, but whose sidecars have changed, or that an upgrade reads again.
    described: int = 0
    #: The kinds of file of which none could be read. Their files are among `skipped`.
    failed: list[Failure] = field(default_factory=list)

    def __str__(self) -> str:
        counts = vars(self) | {"skipped": len(self.skipped), "failed": 0}
        said = [f"{count:,} {what.replace('_', ' ')}" for what, count in counts.items() if count]
        return f"{', '.join(said) or 'No photos found'}."


class IndexRun:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        edits: EditDetector,
        decoder: Decoder,
        progress: Progress,
        changes: Changes,
    ) -> None:
        self._store, self._engine, self._progress = store, engine, progress
        self._changes, self._edits = changes, edits
        self._report = IndexReport(unchanged=changes.unchanged)
        self._report.skipped = [(Path(path), reason) for path, reason in changes.listing.problems]
        self._describer = Describer(decoder, list(store.files.roots()), changes.listing.sidecars)
        self._done, self._total = 0, len(changes.new) + len(changes.edited)
        self._lost = set(changes.gone)
        #: The images that a file may turn out to hold, though its bytes are new.
        self._by_fingerprint = store.files.fingerprints([*changes.gone, *changes.edited])
        #: The changed paths that have held an image before.
        self._used_paths = store.images.ids_of_paths(
            map(os.fsencode, [*changes.new, *changes.edited])
        )
        self._purged = store.files.purged()
        #: New files with the bytes that a known image had at first, such as backups before an edit.
        self._earlier: list[File] = []
        #: The ids that the files on their way to the encoder would get, and that no image has.
        self._unused: set[str] = set()
        #: The images that this run has given the vector of an edit.
        self._edited: set[str] = set()
        #: The images that this run has found again by their fingerprints.
        self._recognised: set[str] = set()
        #: Why a file could not be read, by its digest, so that its copies give the same reason.
        self._reasons: dict[str, str] = {}
        # The rest is what `_save` has yet to store.
        #: The new digest of each image whose file has changed only in its metadata.
        self._rewritten: dict[str, str] = {}
        self._encoded: list[Encoded] = []
        self._links: list[tuple[File, str]] = []
        #: The paths that images have moved away from.
        self._vacated: set[str] = set()
        self._saved = time.monotonic()

    def run(self) -> IndexReport:
        stale = backfill.descriptions(self._store, self._describer, self._changes.undescribed)
        self._report.described = backfill.complete(stale, self._progress, self._report.skipped)
        try:
            new = self._unknown(self._hashed(soonest_useful(self._changes.new)))
            self._encode(self._without_earlier(new))
            # Only when every other file is placed can an edit be told from a move or a swap.
            self._encode(list(self._unknown(self._hashed(self._changes.edited))))
            self._encode(list(self._unknown(self._earlier)))
        finally:
            self._save()
        if self._lost:
            self._report.removed = self._store.files.lose(self._lost)
        self._report.failed = failures(self._changes.listing.files, self._report.skipped)
        return self._report

    def _hashed(self, stamps: dict[str, Stamp]) -> Iterator[File]:
        for path, stamp in stamps.items():
            try:
                yield File(path, stamp, digest(Path(path)))
            except UnreadableImageError as error:
                self._skip(path, str(error))

    def _unknown(self, files: Iterable[File]) -> Iterator[File]:
        """Link the files whose content has a vector already, and yield the others."""
        files = iter(files)
        while batch := list(islice(files, LOOKED_UP_AT_ONCE)):
            known = self._store.images.ids_of_digests(file.digest for file in batch)
            yield from (file for file in batch if not (file.digest in known and self._link(file)))

    def _without_earlier(self, files: Iterable[File]) -> Iterator[File]:
        files = iter(files)
        while batch := list(islice(files, LOOKED_UP_AT_ONCE)):
            known = self._store.images.known(file.digest[:ID_LENGTH] for file in batch)
            for file in batch:
                if (id_ := file.digest[:ID_LENGTH]) in known:
                    self._earlier.append(file)
                else:
                    self._unused.add(id_)
                    yield file

    def _link(self, file: File) -> bool:
        image, paths = self._store.files.encoded_image(file.digest)
        if image is not None:
            left = [
                p for p in paths if p != file.path and p not in self._vacated and self._has_left(p)
            ]
            if file.path in paths:
                is_back = file.path in self._changes.new
                self._report.added += is_back
                self._report.unchanged += not is_back
            elif left or file.path in self._changes.edited:
                self._report.moved += 1
                self._vacated.update(left[:1])
            else:
                self._report.copies += 1
            self._links.append((file, image))
            self._step()
        return image is not None

    def _has_left(self, path: str) -> bool:
        return path in self._changes.gone or not os.path.lexists(path)

    def _encode(self, files: Iterable[File]) -> None:
        sent: list[File] = []
        copies: list[File] = []

        def distinct() -> Iterator[Path]:
            digests = set()
            for file in files:
                if file.digest in digests:
                    copies.append(file)
                else:
                    digests.add(file.digest)
                    sent.append(file)
                    yield Path(file.path)

        self._save()
        for position, outcome in self._engine(distinct(), self._by_fingerprint.keys()):
            self._take(sent[position], outcome)
        self._save()
        for copy in self._unknown(copies):
            self._skip(copy.path, self._reasons[copy.digest])
        self._save()

    def _take(self, file: File, outcome: Outcome) -> None:
        if isinstance(outcome, Unreadable):
            self._reasons[file.digest] = outcome.reason
            self._skip(file.path, outcome.reason)
        elif not len(outcome.vector):
            self._recognise(file, outcome.details)
        else:
            old = self._former_image(file, outcome)
            self._encoded.append(Encoded(file, *outcome, replaces=old.id if old else None))
            was_here = os.fsencode(file.path) in self._used_paths
            is_update = bool(old and (old.row is not None or was_here))
            self._report.updated += is_update
            self._report.added += not is_update
            self._step()

    def _recognise(self, file: File, details: Details) -> None:
        """Link a file to the image with the same pixels, unless another file still holds that."""
        id_, store = self._by_fingerprint[str(details.fingerprint)], self._store
        image = store.images.by_id([id_])[id_]
        paths = store.files.encoded_image(str(image.digest))[1]
        others = [path for path in paths if path != file.path]
        if id_ in self._edited or image.row is None:  # its vector is no longer of those pixels
            [(_, outcome)] = self._engine([Path(file.path)], ())
            self._take(file, outcome)
        elif id_ in self._recognised or any(self._holds(path, image.digest) for path in others):
            [vector] = store.vectors.get(np.array([image.row]))
            self._take(file, Encoding(vector, details, store.row_records.of(image.row)))
        else:
            self._recognised.add(id_)
            self._rewritten[id_] = file.digest
            self._links.append((file, id_))
            self._vacated.update(filter(self._has_left, others))
            self._report.updated += file.path in paths
            self._report.moved += file.path not in paths
            self._step()

    def _holds(self, path: str, content: str | None) -> bool:
        with suppress(UnreadableImageError):
            return not self._has_left(path) and digest(Path(path)) == content
        return False

    def _former_image(self, file: File, new: Encoding) -> ImageInfo | None:
        """The image that this file is a version of, if no other file holds that."""
        path, images = os.fsencode(file.path), self._store.images
        here = images.ids_of_paths([path]).get(path) if path in self._used_paths else None
        same = file.digest[:ID_LENGTH], self._purged.get(str(new.details.fingerprint))
        ids = [id_ for id_ in (*same, here) if id_ and id_ not in self._edited]
        if same[0] in self._unused:
            self._unused.remove(same[0])
            ids = [id_ for id_ in ids if id_ != same[0]]
        for old in map(images.by_id(ids).get, dict.fromkeys(ids)) if ids else ():
            if old is None or old.id in self._recognised:
                continue
            if all(other == file.path or self._has_left(other) for other in map(str, old.paths)):
                if old.id in same or self._edits.is_edit(old, Path(file.path), new):
                    self._edited.add(old.id)
                    return old
                self._report.replaced += bool(old.paths)
        return None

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
        encoded, links, left = self._encoded, self._links, self._vacated
        self._encoded, self._links, self._vacated = [], [], set()
        rewritten, self._rewritten = self._rewritten, {}
        if links:
            self._store.files.link(links, list(left), rewritten)
        if encoded:
            self._store.files.add(encoded)
        if paths := [file.path for file, _ in links] + [one.file.path for one in encoded]:
            self._store.descriptions.put(self._describer.read(paths))
        self._saved = time.monotonic()
