"""An image in a ranking."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from likewise.store.images import ImageInfo


@dataclass(frozen=True)
class Hit:
    id: str
    #: None for an image that was added as a vector.
    path: Path | None
    #: Higher is better. It compares hits of one list only.
    score: float
    #: The chance that the image is wanted, from 0 to 1.
    relevance: float
    #: Every file that holds this image.
    paths: tuple[Path, ...] = ()
    width: int | None = None
    height: int | None = None
    #: The camera's time, or else the file's, in seconds since 1970.
    taken: float | None = None

    @classmethod
    def of(cls, image: ImageInfo, score: float, relevance: float) -> Self:
        path = image.paths[0] if image.paths else None
        details = image.paths, image.width, image.height, image.taken
        return cls(image.id, path, float(score), float(relevance), *details)
