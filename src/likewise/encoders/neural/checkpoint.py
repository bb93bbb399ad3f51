"""A publisher's files at one revision, from the hub or from a folder."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from likewise.errors import LikewiseError
from likewise.machine import cache_folder, replacing

T = TypeVar("T")
WEIGHTS = "model.safetensors"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    megabytes: int
    sha256: str

    @property
    def cache(self) -> Path:
        """The folder for whatever is made from these files."""
        return cache_folder() / f"{self.repository.split('/')[1]}-{self.revision[:8]}"

    def weights(self, folder: Path | None) -> Path:
        """The safetensors file, checked to be the recorded revision's."""
        path = self._find(WEIGHTS, folder)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256:
                return path
        raise LikewiseError(
            f"{path.resolve()} is damaged, or is not {self.repository} at revision "
            f"{self.revision}. Delete it and download it again."
        )

    def read(self, name: str, folder: Path | None, reader: Callable[[str], T]) -> T:
        """Read a small file that every run needs, from a copy that is kept beside the graphs."""
        with suppress(Exception):  # missing or damaged
            return reader(str(self.cache / name))
        source = self._find(name, folder)
        try:
            content = reader(str(source))
        except Exception as error:
            raise LikewiseError(
                f"{source.resolve()} is damaged. Delete it, and try again."
            ) from error
        with suppress(OSError), replacing(self.cache / name) as scratch:
            shutil.copyfile(source, scratch)
        return content

    def _find(self, name: str, folder: Path | None) -> Path:
        if folder is None:
            return self._download(name)
        if not (folder / name).is_file():
            raise LikewiseError(f"{folder} has no {name}. Copy it there from {self.repository}.")
        return folder / name

    def _download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        if name == WEIGHTS:
            logger.warning("Downloading %s (%d MB), once.", self.repository, self.megabytes)
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            raise LikewiseError(
                f"Cannot download {name} of {self.repository} ({type(error).__name__}: {error}). "
                "Check the network and the free disk space, and try again; or name a folder that "
                "holds the model's files with --weights."
            ) from error
