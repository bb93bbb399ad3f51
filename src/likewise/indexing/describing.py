"""Read what files say of themselves, and keep it ready to be searched."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from likewise.errors import UnreadableImageError
from likewise.indexing.folders import hashed
from likewise.machine import cores
from likewise.media.decoder import Decoder
from likewise.media.picture import Stamp
from likewise.records import Description
from likewise.store import Store
from likewise.store.descriptions import Described
from likewise.text.wordings import terms_of

SMALLEST_SIDE = 8


class Describer:
    def __init__(
        self, store: Store, decoder: Decoder, sidecars: Mapping[str, dict[str, Stamp]]
    ) -> None:
        self._store, self._decoder, self._sidecars = store.descriptions, decoder, sidecars
        self._roots = list(store.files.roots())

    def __call__(self, paths: Sequence[str]) -> None:
        if paths:
            lacking = self._store.lacking_fingerprints(paths)
            with ThreadPoolExecutor(cores()) as pool:
                self._store.put(list(pool.map(lambda p: self._read(p, p in lacking), paths)))

    def _read(self, path: str, with_fingerprint: bool) -> Described:
        file, sidecars = Path(path), self._sidecars.get(path, {})
        description, spellings, fingerprint = Description(), dict[str, list[str]](), None
        with suppress(UnreadableImageError):
            description, spellings, _ = self._decoder.said(file, list(map(Path, sidecars)))
            if with_fingerprint:
                fingerprint = self._decoder.decode(file, SMALLEST_SIDE).details.fingerprint
        found = terms_of(description, file, self._roots)
        return Described(path, hashed(sidecars), description, found, fingerprint, spellings)
