"""Tell a few damaged files from a whole kind of file that cannot be read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from likewise.errors import DECODER_FAULT
from likewise.media.formats import SUFFIXES, is_raw, is_video, suffix

#: Fewer files of one kind may well all be damaged.
FEWEST = 3


class Failure(NamedTuple):
    #: "video", "RAW" or a suffix.
    kind: str
    paths: list[Path]
    reason: str


def failures(listed: Iterable[str], skipped: Sequence[tuple[Path, str]]) -> list[Failure]:
    """The kinds whose files were all skipped for one reason, or whose decoder does not work."""
    alike = defaultdict[tuple[str, str], list[Path]](list)
    for path, reason in skipped:
        if suffix(path.name) in SUFFIXES:
            alike[_kind(path.name), reason].append(path)
    if not alike:
        return []
    totals = Counter(map(_kind, {*listed, *(str(path) for path, _ in skipped)}))

    def is_failure(kind: str, reason: str, count: int) -> bool:
        signs = count == totals[kind], count >= FEWEST, reason.startswith(DECODER_FAULT)
        return sum(signs) >= 2

    return [
        Failure(k, paths, why)
        for (k, why), paths in alike.items()
        if is_failure(k, why, len(paths))
    ]


def _kind(name: str) -> str:
    return "video" if is_video(name) else "RAW" if is_raw(name) else f".{suffix(name)}"
