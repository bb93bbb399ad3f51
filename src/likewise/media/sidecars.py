"""Which of a folder's files describe which picture."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from likewise.media.formats import SUFFIXES, suffix
from likewise.media.names import EDITED

SIDECAR_SUFFIXES = frozenset({"xmp", "json"})
#: Takeout cuts long names to about 46 characters or bytes. A shorter one has not been cut.
_CUT_BYTES = 43
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)


class Sidecars:
    def __init__(self, names: Iterable[str]) -> None:
        self._xmp = defaultdict[str, list[str]](list)
        self._json = defaultdict[tuple[str, str], list[str]](list)
        for name in sorted(name for name in names if suffix(name) in SIDECAR_SUFFIXES):
            stem = _folded(name).rpartition(".")[0]
            if suffix(name) == "xmp":
                self._xmp[stem].append(name)
            else:
                self._json[_described(stem)].append(name)

    def of(self, picture: str) -> list[str]:
        """A picture's sidecars, in order of precedence."""
        if not (self._xmp or self._json):
            return []
        name = _folded(picture)
        stem, _, ending = name.rpartition(".")
        stems = [name, *[stem] * (suffix(stem) not in SUFFIXES)]
        takeout = (self._json[key] for key in _keys(stem, ending) if key in self._json)
        return [found for one in stems for found in self._xmp.get(one, ())] + next(takeout, [])


def _described(stem: str) -> tuple[str, str]:
    """The name and the number of the picture that a JSON file is for.

    Takeout adds ".supplemental-metadata" to the name, which may be translated or cut short.
    """
    name, number = _split(stem)
    bare = name.rpartition(".")[0]
    return bare if suffix(bare) in SUFFIXES and suffix(name) not in SUFFIXES else name, number


def _keys(stem: str, ending: str) -> Iterator[tuple[str, str]]:
    """Takeout describes photo(1).jpg in photo.jpg(1).json, and an edit with its original."""
    bare, number = _split(stem)
    original, _, edit = bare.rpartition("-")
    may_be_cut = _bytes(bare) >= _CUT_BYTES
    is_edit = any(word == edit or (may_be_cut and word.startswith(edit)) for word in EDITED)
    for one, its in [(stem, ""), (bare, number), *[(original, number)] * is_edit]:
        name = f"{one}.{ending}"
        yield from ((name, its), (one, its), _split(one))
        cut = (name[:length] for length in range(len(name) - 1, 0, -1))
        yield from ((short, its) for short in cut if _bytes(short) >= _CUT_BYTES)


def _split(stem: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(stem)
    assert match
    return match[1], match[2] or ""


def _bytes(name: str) -> int:
    return len(name.encode(errors="replace"))


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()
