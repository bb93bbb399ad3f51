"""What the public API hands out: plain values, which hold no connection to a collection."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from likewise import limits
from likewise.arrays import Floats
from likewise.errors import LikewiseError

#: (x0, y0, x1, y1) in an upright picture, from 0 at its top left to 1 at its bottom right.
Box = tuple[float, float, float, float]


def checked_box(box: Any) -> Box:
    sides = tuple(box) if isinstance(box, list | tuple | np.ndarray) and np.iterable(box) else ()
    if len(sides) == 4 and all(isinstance(side, Real) and 0 <= float(side) <= 1 for side in sides):
        x0, y0, x1, y1 = map(float, sides)
        if x0 < x1 and y0 < y1:
            return x0, y0, x1, y1
    raise LikewiseError(
        "A box is x0, y0, x1, y1: its left, top, right and bottom, as shares of the picture from "
        f"0 to 1. {box!r} is not one."
    )


@dataclass(frozen=True)
class Part:
    """A box in a picture, as an example or a yes mark. `image` is whatever would do without one."""

    image: Any
    box: Box

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", checked_box(self.box))


@dataclass(frozen=True)
class Description:
    """What a file and its sidecars say of a picture."""

    title: str | None = None
    caption: str | None = None
    #: Each level of a hierarchy is one.
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    place: str | None = None
    creator: str | None = None
    #: From 0 to 5 stars, or -1 for a rejected picture.
    rating: int | None = None
    camera: str | None = None
    #: The camera's time, in seconds since 1970.
    taken: float | None = None


@dataclass(frozen=True)
class ImageInfo:
    """What the collection knows of an image."""

    id: str
    #: The files that hold it now. Empty for a missing image, and for one added as a vector.
    paths: tuple[Path, ...]
    #: The SHA-256 of each of those files.
    digest: str | None
    width: int | None
    height: int | None
    #: The camera's time, or else the file's, in seconds since 1970.
    taken: float | None
    #: Its place among the vectors. None while it has no vector.
    row: int | None
    description: Description = Description()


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
    #: Whether it was marked yes, or given as an example, and by whom.
    marked: bool = False
    marked_by: str | None = None
    #: Where it matched best. None for an image without parts.
    box: Box | None = None
    #: The second at which a video matched best. None for a still.
    time: float | None = None
    description: Description = Description()
    #: The hits that were folded into this one: its copies, and perhaps its burst.
    folded: tuple["Hit", ...] = ()

    @property
    def caption(self) -> str | None:
        """Its caption, or else its title."""
        return self.description.caption or self.description.title

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.description.keywords

    @classmethod
    def of(cls, image: ImageInfo, score: float, relevance: float, **more: Any) -> Self:
        path = image.paths[0] if image.paths else None
        details = image.paths, image.width, image.height, image.taken
        more["description"] = image.description
        return cls(image.id, path, float(score), float(relevance), *details, **more)


class Remaining(NamedTuple):
    """How many wanted images are not yet marked: the median, and a 90% interval."""

    expected: float
    low: int
    high: int

    def __str__(self) -> str:
        if self.expected < 1:
            return "probably no more" + f" (up to {self.high:,})" * (self.high > 0)
        span = f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"
        return f"about {span} more"


#: An image's id, or a picture from outside as {"encoder": its name, "vector": its numbers}.
#: One from a folder of examples also has its "path", and one that was cut from an image of the
#: collection has that "image" and the "box".
Example = str | dict[str, Any]


def outside_vector(example: Example, encoder: str, width: int | None) -> Floats | None:
    """The vector of an example from outside, unless another encoder made it."""
    if isinstance(example, str) or (example["encoder"], len(example["vector"])) != (encoder, width):
        return None
    return np.array(example["vector"], np.float32)


class Mark(NamedTuple):
    image: str
    #: None takes an earlier mark back.
    wanted: bool | None
    round: int
    user: str | None
    time: float
    #: Where the image stood in the list that the user saw, from 1.
    rank: int | None = None
    #: Its place in the whole log, once it is stored.
    number: int = 0
    #: Where a yes pointed.
    box: Box | None = None

    def as_entry(self) -> dict[str, Any]:
        """The mark as it stands in an exported history."""
        entry = self._asdict()
        del entry["number"], entry["box"]
        return entry | ({"box": self.box} if self.box else {})


@dataclass
class LoggedSearch:
    id: str
    user: str | None = None
    time: float = field(default_factory=time.time)
    text: str | None = None
    like: list[Example] = field(default_factory=list)
    unlike: list[Example] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    model: int | None = None
    shown: list[str] = field(default_factory=list)
    history: list[Mark] = field(default_factory=list)

    @property
    def round(self) -> int:
        return max((mark.round for mark in self.history), default=0)

    @property
    def marks(self) -> dict[str, Mark]:
        """The mark that stands on each image."""
        last = {mark.image: mark for mark in self.history}
        return {image: mark for image, mark in last.items() if mark.wanted is not None}

    @property
    def yes(self) -> list[str]:
        return [image for image, mark in self.marks.items() if mark.wanted]

    @property
    def no(self) -> list[str]:
        return [image for image, mark in self.marks.items() if not mark.wanted]

    @property
    def markers(self) -> Counter[str | None]:
        """How many of the standing marks each user gave."""
        return Counter(mark.user for mark in self.marks.values())

    @property
    def images(self) -> list[str]:
        """Every image that the search names."""
        examples = [example for example in self.like + self.unlike if isinstance(example, str)]
        return list(dict.fromkeys(examples + [mark.image for mark in self.history]))

    def as_line(self) -> dict[str, Any]:
        """The search as it stands in an exported log."""
        keys = "id", "user", "text", "like", "unlike", "yes", "no", "time", "model", "options"
        history = [mark.as_entry() for mark in self.history]
        return {key: getattr(self, key) for key in keys} | {"history": history}

    def add_round(
        self,
        answers: Mapping[str, bool | None],
        user: str | None,
        ranks: Mapping[str, int],
        when: float | None = None,
        boxes: Mapping[str, Box] | None = None,
    ) -> list[Mark]:
        """Add the answers that change something, and return those. A plain yes keeps its box."""
        standing = {image: mark.wanted for image, mark in self.marks.items()}
        pointed, boxes = {image: mark.box for image, mark in self.marks.items()}, boxes or {}
        round_, now = self.round + 1, when or time.time()
        new = [
            Mark(image, wanted, round_, user, now, ranks.get(image), box=boxes.get(image))
            for image, wanted in answers.items()
            if standing.get(image) is not wanted
            or boxes.get(image) not in (None, pointed.get(image))
        ]
        limits.at_most(len(self.history) + len(new), limits.MARKS_PER_SEARCH, "marks in one search")
        self.history += new
        return new


class TagInfo(NamedTuple):
    name: str
    #: The id of the search that it names.
    search: str
    time: float
    #: How many rows the collection had when the tag was last reviewed.
    reviewed: int


@dataclass(frozen=True)
class Group:
    """Images that look alike."""

    count: int
    #: The most typical first. Search by them to see the rest.
    images: list[ImageInfo]


@dataclass(frozen=True)
class ModelInfo:
    version: int
    time: float
    #: It was learned from the marks up to this number.
    marks: int
    #: Whether the log no longer bears it out, as when some of those marks were forgotten.
    outdated: bool
    #: What `learn` reported, and the settings that it chose.
    summary: dict[str, Any]
    active: bool


@dataclass(frozen=True)
class Status:
    collection: str
    format: int
    encoder: str
    reads_text: bool
    folders: list[str]
    images: int
    #: Images that are hidden because their files are gone.
    missing: int
    searches: int
    marks: int
    model: int | None
    #: Marks made, changed or taken back since the last `learn`.
    new_marks: int
    learn_due: bool
    #: Whether someone has pinned an earlier model. A server then does not learn by itself.
    rolled_back: bool


class Phrase(NamedTuple):
    """Words that the log has marks for."""

    words: str
    #: How many marks each user gave, and some of the images that were wanted.
    users: dict[str | None, int]
    images: list[str]


class Folder(NamedTuple):
    """One that `index` keeps up with."""

    path: str
    files: int
    exclude: list[str]


class User(NamedTuple):
    name: str
    admin: bool
