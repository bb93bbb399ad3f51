"""What the public API hands out: plain values, which hold no connection to a collection."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from likewise.common.messages import counted
from likewise.errors import LikewiseError
from likewise.records.fields import Fields

#: (x0, y0, x1, y1) in an upright picture, from 0 at its top left to 1 at its bottom right.
Box = tuple[float, float, float, float]


def checked_box(box: object) -> Box:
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
    """A box in a picture, as an example or a yes mark. `image` is an id, a hit or a picture."""

    image: Any
    box: Box

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", checked_box(self.box))


@dataclass(frozen=True)
class Description:
    """What a file and its sidecars say of a picture."""

    title: str | None = None
    caption: str | None = None
    #: Each level of a hierarchy is a keyword of its own.
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    place: str | None = None
    creator: str | None = None
    #: From 0 to 5 stars, or -1 for a rejected picture.
    rating: int | None = None
    camera: str | None = None
    #: The camera's time, in seconds since 1970.
    taken: float | None = None
    #: How far into that second it was shot, if the camera says.
    fraction: float | None = None
    #: What a Live Photo's still shares with its clip.
    identifier: str | None = None
    #: The town, region and country at its GPS position. The position itself is not kept.
    location: str | None = None


class Line(NamedTuple):
    """Some words that were read in a picture."""

    text: str
    box: Box


#: It starts a record of writing. `index` reads a picture again if its record starts otherwise.
READER_VERSION = b"2:"


def pack_lines(lines: Sequence[Line]) -> bytes:
    return READER_VERSION + json.dumps(lines, separators=(",", ":")).encode()


def unpack_lines(record: bytes) -> list[Line]:
    return [Line(text, tuple(box)) for text, box in json.loads(record[record.find(b"[") :])]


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
    #: The camera's time, or else the date in its name or the file's time, in seconds since 1970.
    taken: float | None
    #: Its place among the vectors. None while it has no vector.
    row: int | None
    description: Description = Description()
    #: The lines that were read in it.
    writing: str | None = None
    #: What the caller has stored with it.
    fields: Fields = field(default_factory=dict, hash=False)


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
    #: The camera's time, or else the date in its name or the file's time, in seconds since 1970.
    taken: float | None = None
    #: Whether it was marked yes, labelled or given as an example, and by whom.
    marked: bool = False
    marked_by: str | None = None
    #: Where it matched best. None for an image without parts.
    box: Box | None = None
    #: The second at which a video matched best. None for a still.
    time: float | None = None
    description: Description = Description()
    #: The hits that were folded into this one: its copies, and perhaps its burst.
    folded: tuple["Hit", ...] = ()
    #: The lines that were read in it.
    writing: str | None = None
    #: Its class in a labelling. None is "none of these".
    label: str | None = None
    #: What the caller has stored with it.
    fields: Fields = field(default_factory=dict, hash=False)
    #: In a reranked list: there is no picture by this name, so it was not scored.
    unknown: bool = False

    @property
    def place(self) -> str | None:
        """As someone wrote it, or else as its GPS position is called."""
        return self.description.place or self.description.location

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
        more |= {"description": image.description, "writing": image.writing, "fields": image.fields}
        return cls(image.id, path, float(score), float(relevance), *details, **more)


class Item(NamedTuple):
    """An image to put. Whichever of `image` and `fields` is None stays as it is."""

    id: str | int
    #: Bytes, a path, a PIL image or a vector.
    image: Any = None
    fields: Mapping[str, Any] | None = None


class Refusal(NamedTuple):
    #: In its batch, from 0.
    position: int
    id: str
    error: LikewiseError


class PutReport(NamedTuple):
    added: int = 0
    replaced: int = 0
    #: Those of which only the fields have changed.
    updated: int = 0
    unchanged: int = 0
    failed: Sequence[Refusal] = ()


class Removal(NamedTuple):
    removed: int
    #: The ids that the collection lacked already.
    unknown: list[str]


class Remaining(NamedTuple):
    """How many wanted images are not yet marked: the median, and a 90% interval."""

    expected: float
    low: int
    high: int

    @property
    def is_vague(self) -> bool:
        """Whether the interval is too wide to help. Only `low` is then worth saying."""
        return self.expected >= 1 and self.high > 4 * self.low + 10

    def __str__(self) -> str:
        if self.expected < 1:
            return "probably no more" + f" (up to {self.high:,})" * (self.high > 0)
        if self.is_vague:
            sure = f"at least {self.low:,}" if self.low else "probably some"
            return f"{sure} more, and a few marks will settle how many"
        span = f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"
        return f"about {span} more"


class FilteredOut(NamedTuple):
    """The filters of a search that has no match."""

    #: Each in a few words, whether it was typed or given as an option.
    filters: list[str]
    #: How many images would match without them.
    matches: int

    def __str__(self) -> str:
        count = counted(self.matches, "image") if self.matches else "none"
        return (
            f"Nothing matches within these filters: {'; '.join(self.filters)}. "
            f"Without them, {count} would match{'' if self.matches else ' either'}."
        )


class MatchCount(NamedTuple):
    total: int
    #: How many are marked yes or are examples.
    marked: int
    #: How many are marked yes.
    yes: int


class Interval(NamedTuple):
    """A share from 0 to 1, as an audit has measured it, with a 90% interval."""

    expected: float
    low: float
    high: float

    def __str__(self) -> str:
        """The limits are rounded outward."""
        low, high = math.floor(100 * self.low + 1e-9), math.ceil(100 * self.high - 1e-9)
        return f"{self.expected:.0%}" + f" ({low}% to {high}%)" * (self.low < self.high)


class ClassCount(NamedTuple):
    """How many images a class of a labelling has, by who gave them that label."""

    people: int
    models: int
    guessed: int


@dataclass(frozen=True)
class Group:
    """Images that look alike."""

    count: int
    #: The most typical first.
    images: list[ImageInfo]
    #: What they mostly show, or else the folder that holds most of them.
    name: str | None
    #: The ids of all its images, the most typical first.
    ids: list[str] = field(repr=False)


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
    #: Whether anyone has looked for duplicates. A server then keeps them up to date.
    has_compared: bool
    visits: int
    #: Visits that have come, or gained clicks, since the last `learn`.
    new_visits: int


class Phrase(NamedTuple):
    """Words that the log has marks for."""

    words: str
    #: How many marks each user gave, and some of the images that were wanted.
    users: dict[str | None, int]
    images: list[str]


class Folder(NamedTuple):
    """A folder that `index` keeps up with."""

    path: str
    files: int
    exclude: list[str]


class User(NamedTuple):
    name: str
    admin: bool

    @property
    def service(self) -> bool:
        return isinstance(self, Service)


class Service(User):
    """A program that keeps the catalogue, and speaks for users of its own."""
