"""Tags as keywords in XMP sidecars. The photos themselves are never written."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from likewise import limits
from likewise.arguments import Place, as_path
from likewise.errors import LikewiseError
from likewise.exchange.xmp import with_keywords
from likewise.machine import replacing
from likewise.records import Hit, ImageInfo


@dataclass
class SidecarReport:
    written: list[Path] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)


class Keywords:
    """What each photo should have, and should no longer have."""

    def __init__(self) -> None:
        self._changes: dict[Path, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))

    def add(self, keyword: str, hits: Iterable[Hit]) -> None:
        for path in (path for hit in hits for path in hit.paths):
            self._changes[path][0].append(keyword)

    def remove(self, keyword: str, images: Iterable[ImageInfo]) -> None:
        for path in (path for image in images for path in image.paths):
            self._changes[path][1].append(keyword)

    def write(
        self, folder: Place | None, roots: Sequence[str], *, lightroom: bool
    ) -> SidecarReport:
        """In a `folder`, the sidecars are laid out as the photos are under the indexed folders."""
        base = Path(os.path.commonpath(roots)) if roots else Path()
        report = SidecarReport()
        planned: dict[Path, tuple[Path, dict[str, None], set[str]]] = {}
        for photo, (add, remove) in self._changes.items():
            for own in _sidecars(photo, lightroom=lightroom):
                target = as_path(folder) / own.relative_to(base) if folder else own
                _, adds, removes = planned.setdefault(target, (own, {}, set()))
                adds |= dict.fromkeys(add)
                removes |= set(remove)
        for target, (own, adds, removes) in planned.items():
            try:
                if _update(target, own, list(adds), removes - adds.keys()):
                    report.written.append(target)
                else:
                    report.unchanged += bool(adds)
            except (OSError, LikewiseError) as error:
                report.skipped.append((target, getattr(error, "strerror", None) or str(error)))
        return report


def _sidecars(photo: Path, *, lightroom: bool) -> list[Path]:
    """Those that a photo has, in either naming, or else the one that it should get."""
    long, short = (
        next(
            (path for end in ("xmp", "XMP") if (path := photo.with_name(f"{name}.{end}")).exists()),
            None,
        )
        for name in (photo.name, photo.stem)
    )
    if lightroom:
        return [short or photo.with_suffix(".xmp")]
    return [path for path in (long, short) if path] or [photo.with_name(f"{photo.name}.xmp")]


def _update(target: Path, own: Path, add: list[str], remove: set[str]) -> bool:
    """A sidecar in another folder starts as the photo's `own`, so that it can replace that."""
    source = next((path for path in (target, own) if path.exists()), None)
    if source and not source.is_file():
        raise LikewiseError("it is not a file")
    if target.resolve().suffix.lower() != ".xmp":
        raise LikewiseError("it is a link to another kind of file")
    limits.at_most(
        source.stat().st_size if source else 0, limits.SIDECAR_BYTES, "bytes in a sidecar"
    )
    old = source.read_bytes() if source else b""
    if (new := with_keywords(old, add, remove)) is None and (source == target or not add):
        return False
    with replacing(target.resolve()) as scratch:
        scratch.write_bytes(new or old)
        if source == target:
            shutil.copymode(target, scratch)
    return True
