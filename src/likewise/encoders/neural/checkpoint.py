"""A publisher's files at one revision, from the hub or from a folder."""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar

from likewise.common.machine import cache_folder, replacing
from likewise.encoders.neural.layout import SUPPORTED, Config
from likewise.errors import LikewiseError
from likewise.media.picture import Stamp

T = TypeVar("T")
CONFIG, WEIGHTS, SHARDS = "config.json", "model.safetensors", "model.safetensors.index.json"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    #: A name on the hub, or a folder's full path.
    repository: str
    #: A commit on the hub, or else the hash of the files.
    revision: str
    #: Where the files are, in place of a download.
    folder: Path | None = None
    #: The size and the hash of the weights' file, if they are known before the download.
    size: int | None = None
    sha256: str | None = None

    @classmethod
    def on_hub(cls, repository: str, revision: str | None, folder: Path | None) -> Self:
        if revision is None and folder is not None:
            return cls.in_folder(folder.resolve())
        # The hub's cache keeps a file in a folder that is named after its commit.
        return cls(repository, revision or _download(repository, CONFIG, None).parent.name, folder)

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        if not (weights := sorted(folder.glob("model*.safetensors"))):
            raise LikewiseError(f"{folder} has no {WEIGHTS} and no model.onnx. {SUPPORTED}")
        return cls(str(folder), fingerprint([*weights, *sorted(folder.glob("*.json"))]), folder)

    @property
    def cache(self) -> Path:
        """The folder for whatever is made from these files."""
        return cache_folder() / f"{Path(self.repository).name}-{self.revision[:8]}"

    def weights(self) -> list[Path]:
        """The safetensors files, checked to be the recorded revision's where its hash is known."""
        try:
            path = self._find(WEIGHTS)
        except LikewiseError as error:
            if self.sha256 is not None:
                raise
            with suppress(LikewiseError):
                return [
                    self._find(n) for n in sorted(set(self.json(SHARDS)["weight_map"].values()))
                ]
            raise LikewiseError(f"{error} {SUPPORTED}") from error
        if self.sha256 is not None and _sha256(path) != self.sha256:
            raise LikewiseError(
                f"{path.resolve()} is damaged, or is not {self.repository} at revision "
                f"{self.revision}. Delete it and download it again."
            )
        return [path]

    def json(self, name: str) -> Config:
        return self.read(name, lambda path: dict(json.loads(Path(path).read_bytes())))

    def read(self, name: str, reader: Callable[[str], T]) -> T:
        """Read a small file that every run needs, from a copy that is kept beside the graphs."""
        with suppress(Exception):  # missing or damaged
            return reader(str(self.cache / name))
        source = self._find(name)
        try:
            content = reader(str(source))
        except Exception as error:
            raise LikewiseError(
                f"{source.resolve()} is damaged. Delete it, and try again."
            ) from error
        with suppress(OSError), replacing(self.cache / name) as scratch:
            shutil.copyfile(source, scratch)
        return content

    def _find(self, name: str) -> Path:
        if self.folder is None:
            return _download(self.repository, name, self.revision, self.size)
        if not (self.folder / name).is_file():
            raise LikewiseError(f"{self.folder} has no {name}. Copy it there from the publisher.")
        return self.folder / name


def fingerprint(files: Sequence[Path]) -> str:
    """One hash of the files' content. It is worked out again only when their sizes or times do."""
    stamps = [(os.fsencode(file), (s := file.stat()).st_size, s.st_mtime_ns) for file in files]
    note = cache_folder() / "fingerprints" / hashlib.sha256(repr(stamps).encode()).hexdigest()
    with suppress(OSError):
        if re.fullmatch(rb"[0-9a-f]{64}", noted := note.read_bytes()):
            return noted.decode()
    digest = hashlib.sha256("".join(map(_sha256, files)).encode()).hexdigest()
    with suppress(OSError), replacing(note) as scratch:
        scratch.write_text(digest)
    return digest


def _sha256(path: Path) -> str:
    return _sha256_of_version(path, Stamp.of(path.stat()))


@lru_cache(16)
def _sha256_of_version(path: Path, _: Stamp) -> str:
    """Each tower is converted from the same gigabytes, which take seconds to hash."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(repository: str, name: str, revision: str | None, size: int | None = None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, name, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        if name == WEIGHTS:
            amount = f" ({size / 1e6:,.0f} MB)" if size else ""
            logger.warning("Downloading %s%s, once.", repository, amount)
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        raise LikewiseError(
            f"Cannot download {name} of {repository} ({cause}). Check the name, the network and "
            "the free disk space; or name a folder that holds the model's files with --weights."
        ) from error
