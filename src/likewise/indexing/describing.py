"""Read what files say of themselves, and keep it ready to be searched."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from likewise.common.machine import cores
from likewise.errors import UnreadableImageError
from likewise.indexing.folders import sidecars_checksum
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Stamp
from likewise.records.results import Description
from likewise.store.library.descriptions import Described
from likewise.text.file_texts import terms_of


class Describer:
    def __init__(
        self, decoder: Decoder, roots: Sequence[str], sidecars: Mapping[str, dict[str, Stamp]]
    ) -> None:
        self._decoder, self._roots, self._sidecars = decoder, roots, sidecars

    def read(self, paths: Sequence[str]) -> list[Described]:
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._read, paths))

    def _read(self, path: str) -> Described:
        file, sidecars = Path(path), self._sidecars.get(path, {})
        description, spellings = Description(), dict[str, list[str]]()
        with suppress(UnreadableImageError):
            description, spellings, _ = self._decoder.metadata(file, list(map(Path, sidecars)))
        found = terms_of(replace(description, location=", ".join(spellings)), file, self._roots)
        return Described(path, sidecars_checksum(sidecars), description, found, spellings)
