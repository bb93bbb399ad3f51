"""Which images a search may return."""

from dataclasses import dataclass

from likewise import limits
from likewise.arguments import as_choice, as_count, as_words
from likewise.errors import LikewiseError


@dataclass(frozen=True)
class Filters:
    """An image must pass them all. Each field has the name of its keyword in `search`."""

    #: Real paths. An image in any of them passes.
    folder: tuple[str, ...] = ()
    #: A half-open span, in seconds since 1970.
    since: float | None = None
    until: float | None = None
    #: Only this tag's matches.
    tag: str | None = None
    #: Words that the description must hold.
    says: str | None = None
    #: Only these ids.
    among: tuple[str, ...] | None = None
    #: At least so many stars.
    rating: int | None = None
    #: A piece of the camera's name.
    camera: str | None = None
    orientation: str | None = None
    #: At least so many pixels on the longer side.
    min_size: int | None = None
    kind: str | None = None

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
        for name in ("says", "camera"):
            object.__setattr__(self, name, as_words(name, getattr(self, name)))
