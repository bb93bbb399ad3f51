"""Tags as keywords in XMP sidecars. The photos themselves are never written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePath

from likewise.common import limits
from likewise.common.arguments import Place, as_path
from likewise.common.machine import replacing
from likewise.errors import LikewiseError
from likewise.exchange.xmp import ADDED, OwnMetadata, with_keywords
from likewise.media.decoder_pool import Decoder
from likewise.media.formats import RAW_SUFFIXES, suffix
from likewise.media.sidecars import Sidecars
from likewise.records.results import Hit

#: Of any other file, Lightroom reads only what is within it.
LIGHTROOM_SUFFIXES = RAW_SUFFIXES - {"dng"}


@dataclass
class SidecarReport:
    written: list[Path] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    #: How many matches have a sidecar now. Copies have one each, and a RAW file may share its own.
    matches: int = 0
    #: Each other match's path or id, with the reason.
    left_out: list[tuple[str, str]] = field(default_factory=list)


class SidecarWriter:
    """In a `folder`, the sidecars are laid out as the photos are under the indexed folders."""

    def __init__(
        self, decoder: Decoder, folder: Place | None, roots: Sequence[str], *, lightroom: bool
    ) -> None:
        self._decoder, self._lightroom = decoder, lightroom
        self._folder = None if folder is None else as_path(folder)
        self._roots = list(map(Path, roots))
        self._in_folder = cache(sidecars_in)

    def write(
        self, photos: Iterable[Path], tags: Mapping[str, Sequence[Hit]], managed: Collection[str]
    ) -> SidecarReport:
        """Give each tag's matches its keyword, and take away any other that is `managed`."""
        report, sharing = SidecarReport(), defaultdict[Path, list[Path]](list)
        wanted, done = defaultdict[Path, list[str]](list), set[Path]()
        reasons: dict[Path, str] = {}
        for name, hits in tags.items():
            for path in (path for hit in hits for path in hit.paths):
                wanted[path].append(name)
        for photo in sorted({*photos, *wanted}):
            for own in self._sidecars(photo):
                sharing[own].append(photo)
        for own, its in sharing.items():
            target = self._folder / laid_out(own, self._roots) if self._folder else own
            add = list(dict.fromkeys(word for photo in its for word in wanted.get(photo, ())))
            raw = [photo for photo in its if suffix(photo.name) in LIGHTROOM_SUFFIXES]
            is_refused = self._lightroom and add and not raw
            try:
                if is_refused:
                    raise LikewiseError("Lightroom reads sidecars only for RAW files")
                if self._update((raw or its)[0], own, target, add, {*managed} - {*add}):
                    report.written.append(target)
                else:
                    report.unchanged += bool(add)
                done.update(its)
            except (OSError, LikewiseError) as error:
                reason = getattr(error, "strerror", None) or str(error)
                report.skipped.append((its[0] if is_refused else target, reason))
                reasons |= dict.fromkeys(its, reason)
        for hit in {hit.id: hit for hits in tags.values() for hit in hits}.values():
            if not done.isdisjoint(hit.paths):
                report.matches += 1
            else:
                reason = reasons[hit.path] if hit.path else "it has no file to lie beside"
                report.left_out.append((str(hit.path or hit.id), reason))
        return report

    def _sidecars(self, photo: Path) -> list[Path]:
        """Those that a photo has, in either naming, or else the one that it should get."""
        found = [path for path in self._beside(photo) if suffix(path.name) == "xmp"]
        if self._lightroom:
            # Lightroom reads photo.xmp, but not photo.nef.xmp.
            short = [path for path in found if len(path.stem) < len(photo.name)]
            return short or [photo.with_suffix(".xmp")]
        return found or [photo.with_name(f"{photo.name}.xmp")]

    def _beside(self, photo: Path) -> list[Path]:
        return [photo.with_name(name) for name in self._in_folder(photo.parent).of(photo.name)]

    def _update(
        self, photo: Path, own: Path, target: Path, add: list[str], remove: set[str]
    ) -> bool:
        """A sidecar in another folder starts as the photo's `own`, so that it can replace that."""
        if not (add or target.is_file()):
            return False
        source = next((path for path in (target, own) if path.exists()), None)
        if source and not source.is_file():
            raise LikewiseError("it is not a file")
        size = source.stat().st_size if source else 0
        limits.at_most(size, limits.SIDECAR_BYTES, "bytes in a sidecar")
        old = source.read_bytes() if source else b""
        if not (add or ADDED[0].encode() in old):
            return False
        if target.resolve().suffix.lower() != ".xmp":
            raise LikewiseError("it is a link to another kind of file")
        new = with_keywords(old, add, remove, cache(partial(self._metadata_of, photo)))
        if new is None and source == target:
            return False
        with replacing(target.resolve(), like=source or photo) as scratch:
            scratch.write_bytes(new or old)
        return True

    def _metadata_of(self, photo: Path) -> OwnMetadata:
        return OwnMetadata(
            self._decoder.packet(photo), self._decoder.describe(photo, self._beside(photo))
        )


def laid_out(path: PurePath, roots: Sequence[PurePath]) -> PurePath:
    """Below the folder that all the roots share. On Windows they may share none."""
    for folder in path.parents:
        if all(root.is_relative_to(folder) for root in roots):
            return path.relative_to(folder)
    return type(path)(*re.findall(r"[^\\/:]+", path.drive), *path.parts[1:])


def sidecars_in(folder: Path) -> Sidecars:
    with suppress(OSError):
        return Sidecars(path.name for path in folder.iterdir())
    return Sidecars(())
