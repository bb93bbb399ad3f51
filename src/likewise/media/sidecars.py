"""Which of a folder's files describe which picture."""

import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from likewise.media.formats import SUFFIXES, suffix

SIDECAR_SUFFIXES = frozenset({"xmp", "json"})
#: Takeout cuts the names of its files to this length, before their number and ".json".
_TAKEOUT_LENGTH = 46
_TAKEOUT_ENDING = ".supplemental-metadata"
_NUMBERED = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?", re.DOTALL)


class Sidecars:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = defaultdict[str, list[str]](list)
        for name in names:
            if suffix(name) in SIDECAR_SUFFIXES:
                self._names[_folded(name)].append(name)

    def of(self, picture: str) -> list[str]:
        """The one that wins comes first."""
        if not self._names:
            return []
        name = _folded(picture)
        stem, _, ending = name.rpartition(".")
        wanted = [f"{name}.xmp", *[f"{stem}.xmp"] * (suffix(stem) not in SUFFIXES)]
        # Takeout describes photo(1).jpg in photo.jpg(1).json, and an edit with its original.
        match = _NUMBERED.fullmatch(stem)
        assert match
        for original, number in dict.fromkeys([(stem, ""), match.groups("")]):
            for more in (f".{ending}{_TAKEOUT_ENDING}", f".{ending}", ""):
                lengths = dict.fromkeys((len(original + more), _TAKEOUT_LENGTH))
                wanted += [f"{(original + more)[:length]}{number}.json" for length in lengths]
        return [found for one in dict.fromkeys(wanted) for found in self._names.get(one, ())]


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()
