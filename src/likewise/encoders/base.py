"""The base class that every encoder implements."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from likewise.common.arrays import Floats
from likewise.errors import LikewiseError, NothingToRankByError
from likewise.ranking.images.model import Model


@dataclass(frozen=True)
class Runtime:
    """How an encoder is run. Vectors made with different choices can share a collection."""

    precision: str = "int8"
    device: str = "cpu"
    #: A folder with the publisher's files, in place of a download.
    weights: Path | None = None

    def __post_init__(self) -> None:
        if self.precision not in ("int8", "float32"):
            raise LikewiseError(f"Unknown precision {self.precision!r}. Use int8 or float32.")
        if self.device not in ("cpu", "cuda"):
            raise LikewiseError(f"Unknown device {self.device!r}. Use cpu or cuda.")


class Marks(NamedTuple):
    """The pictures, by position, that one search wanted and did not."""

    wanted: list[int]
    unwanted: list[int]


class Regions(NamedTuple):
    """The parts of one picture."""

    #: A row for each, in the same space as the picture's own vector.
    vectors: Floats
    #: (x0, y0, x1, y1) for each, from 0 to 1.
    boxes: Floats


class Encoder:
    """Turns pictures, and perhaps text, into vectors.

    Making one is cheap: weights load on first use. The methods are called from several threads.
    """

    #: What a collection records. A subclass that sets none goes by its class's name.
    name: str
    #: A collection refuses vectors of another revision or preprocessing than its own.
    revision: str = "1"
    preprocessing: str = ""
    #: The length of a vector, or None where the first vectors decide.
    width: int | None = None
    #: Pictures arrive reduced, but with no side shorter than this unless the file's was.
    side: int = 336
    reads_pictures: bool = True
    reads_text: bool = False
    #: Whether `encode_parts` gives regions.
    has_parts: bool = False
    #: Whether the numbers have different units, and must each be standardised.
    mixed_units: bool = False
    runtime = Runtime()

    def __init_subclass__(cls) -> None:
        cls.name = getattr(cls, "name", cls.__name__)

    def __init__(self, runtime: Runtime | None = None) -> None:
        self.runtime = runtime or Runtime()

    @property
    def identity(self) -> dict[str, str]:
        return {"name": self.name, "revision": self.revision, "preprocessing": self.preprocessing}

    def makes(self, identity: dict[str, str]) -> bool:
        """Whether its vectors can join those of the encoder that a collection has recorded."""
        return self.identity.items() <= identity.items()

    def load(self) -> None:
        """Get ready to encode pictures, so that a download or a failure comes before the work."""

    def load_text(self) -> None:
        """Preload the text model, so that loading overlaps with the rest of a search's start."""

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        """One float32 row for each upright RGB picture, whatever else is in the batch."""
        raise NotImplementedError

    def encode_parts(self, pictures: Sequence[Image.Image]) -> tuple[Floats, list[Regions | None]]:
        """What `encode_images` gives, and each picture's parts."""
        return self.encode_images(pictures), [None] * len(pictures)

    def records(self, picture: Image.Image) -> Mapping[str, bytes]:
        """Any other data that it extracts from a picture, such as OCR text, by kind of record."""
        return {}

    def blank_model(self, sample: Floats) -> Model:
        """How its vectors are compared in a collection like `sample`, with nothing learned."""
        return Model.standardising(sample) if self.mixed_units else Model.blank(sample)

    def logit(self) -> tuple[float, float] | None:
        """The scale and bias that turn a cosine with words into log odds, if it was trained so."""
        return None

    def encode_text(self, texts: Sequence[str]) -> Floats:
        self.require_text()
        raise NotImplementedError

    def require_text(self) -> None:
        if not self.reads_text:
            raise NothingToRankByError(
                f"The {self.name} encoder does not read words. Search by example, "
                "or use a collection with the siglip2 encoder."
            )

    # The rest is for an encoder that is fitted to its collection.

    @property
    def needs_fitting(self) -> bool:
        return False

    def fit(
        self, pictures: Iterable[Image.Image | None], searches: Sequence[Marks], **settings: object
    ) -> None:
        """Learn from some of the collection's pictures. None stands for an unreadable one."""

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """What `fit` learned, for the collection to keep."""
        return {}

    def restore(self, arrays: dict[str, NDArray[np.generic]]) -> None:
        """Take back what `arrays` gave."""
