"""Which images a search may return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from likewise.common import limits
from likewise.common.arguments import as_choice, as_count, as_words
from likewise.errors import LikewiseError
from likewise.records.fields import Condition


@dataclass(frozen=True)
class Filters:
    """An image must pass them all. Each field has the name of its keyword in `search`."""

    #: Real paths. An image in any of them passes.
    folder: tuple[str, ...] = ()
    #: A half-open span, in seconds since 1970.
    since: float | None = None
    until: float | None = None
    #: Only the matches of the tag with this id.
    tag: str | None = None
    #: Words that the description must hold.
    says: str | None = None
    #: Only these ids.
    among: tuple[str, ...] | None = None
    #: At least so many stars.
    rating: int | None = None
    #: A piece of the camera's name.
    camera: str | None = None
    #: A town, a region or a country, or several with commas between.
    place: str | None = None
    orientation: str | None = None
    #: At least so many pixels on the longer side.
    min_size: int | None = None
    kind: str | None = None
    #: Conditions on fields. Stored audits hold a hash of the `repr`, so no later filter joins that.
    where: tuple[Condition, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        for name in ("rating", "min_size"):
            if (count := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_count(name, count))
        if (self.rating or 0) > 5:
            raise LikewiseError(f"A rating is from 0 to 5 stars, not {self.rating}.")
        limits.at_most(self.min_size or 0, limits.PIXELS, "pixels")
        if self.orientation is not None:
            as_choice("orientation", self.orientation, ("landscape", "portrait", "square"))
        if self.kind is not None:
            as_choice("kind", self.kind, ("photo", "video"))
        for name in ("says", "camera", "place", "tag"):
            object.__setattr__(self, name, as_words(name, getattr(self, name)))
        limits.at_most(len(self.among or ()), limits.AMONG, "images to search among")
        if not all(isinstance(id_, str) and limits.is_text(id_) for id_ in self.among or ()):
            raise LikewiseError("The images to search among must be given by their ids.")

    def __and__(self, other: "Filters") -> "Filters":
        """The filters that an image passes if it passes both. Only the first may name a tag."""
        both: dict[str, Any] = {}
        for name, mine in vars(self).items():
            theirs, unset = getattr(other, name), getattr(Filters, name)
            if mine in (unset, theirs):
                both[name] = theirs
            else:
                both[name] = mine if theirs == unset else _NARROWER[name](mine, theirs)
                if both[name] in (None, ()):
                    return Filters(among=())
        return Filters(**both)


def _inner_folders(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    sides = (first, second), (second, first)
    inner = (f for some, others in sides for f in some if any(map(Path(f).is_relative_to, others)))
    return tuple(dict.fromkeys(inner))


#: Combines two different values of one filter. It gives None or () if no image can pass both.
_NARROWER: dict[str, Callable[[Any, Any], object]] = {
    "folder": _inner_folders,
    "until": min,
    "where": lambda first, second: first + second,
    "place": "{}, {}".format,
    "among": lambda first, second: tuple(sorted({*first} & {*second})),
    **dict.fromkeys(("since", "rating", "min_size"), max),
    **dict.fromkeys(("says", "camera"), "{} {}".format),
    **dict.fromkeys(("orientation", "kind"), lambda *_: None),
}
