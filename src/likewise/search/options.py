"""Which hits a search returns."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from likewise import limits
from likewise.arguments import as_count, as_list
from likewise.errors import LikewiseError
from likewise.indexing.folders import real_path
from likewise.ranking.feedback import METHODS
from likewise.search.dates import seconds

DEFAULT_K = 20
_CHOICES = {
    "method": ("auto", *METHODS),
    "orientation": ("landscape", "portrait", "square"),
    "kind": ("photo", "video"),
    "fold": ("copies", "bursts"),
}


@dataclass
class Options:
    k: int | None = None
    min_relevance: float | None = None
    #: One, or several that add up.
    folder: str | list[str] | None = None
    #: A half-open span, in seconds since 1970.
    since: float | None = None
    until: float | None = None
    method: str = "auto"
    #: Whether memory counts.
    taught: bool = True
    #: Only this tag's matches.
    tag: str | None = None
    #: Words for what must not show, and words that the description must hold.
    without: str | None = None
    says: str | None = None
    #: Only these ids.
    among: list[str] | None = None
    #: At least so many stars.
    rating: int | None = None
    #: A piece of the camera's name.
    camera: str | None = None
    orientation: str | None = None
    #: At least so many pixels on the longer side.
    min_size: int | None = None
    kind: str | None = None
    #: What to show as one hit.
    fold: str | None = None

    def __post_init__(self) -> None:
        cut = self.min_relevance
        if cut is not None and not (isinstance(cut, Real) and 0 <= cut <= 1):
            raise LikewiseError(f"The least relevance must be from 0 to 1, not {cut!r}.")
        self.k, self.min_relevance = _count("k", self.k), cut and float(cut)
        self.rating, self.min_size = (
            _count("rating", self.rating),
            _count("min_size", self.min_size),
        )
        if (self.rating or 0) > 5:
            raise LikewiseError(f"A rating is from 0 to 5 stars, not {self.rating}.")
        limits.at_most(self.min_size or 0, limits.PIXELS, "pixels")
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if not (isinstance(value, str) and value in choices) and (
                value is not None or name == "method"
            ):
                raise LikewiseError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
        for name in ("without", "says", "camera"):
            if (text := getattr(self, name)) is not None:
                text = limits.checked_text(text, f"option {name!r}", limits.TEXT_CHARACTERS)
                setattr(self, name, text.strip() or None)

    @classmethod
    def resumed(cls, stored: dict[str, Any], changes: dict[str, Any]) -> "Options":
        """`changes` are as a user gives them, but that `among` holds ids."""
        known = [field.name for field in fields(cls)]
        if unknown := changes.keys() - known:
            raise LikewiseError(f"Unknown option {min(unknown)!r}. Use: {', '.join(known)}.")
        kept = {name: stored[name] for name in known if name in stored}
        kept["k"] = kept.get("k") or None  # a search may be started without asking for its hits
        if changes.get("min_relevance") is not None:
            kept["k"] = None  # as in a new search, a cut-off alone gives all that pass it
        given = kept | changes
        folders = list(map(real_path, as_list(given.get("folder"))))
        read: dict[str, Any] = {
            "folder": folders[0] if len(folders) == 1 else folders or None,
            "since": seconds(given.get("since")),
            "until": seconds(given.get("until"), end=True),
            "taught": bool(given.get("taught", True)),
        }
        if isinstance(fold := given.get("fold"), bool):
            read["fold"] = "copies" if fold else None
        return cls(**given | read)

    @property
    def folders(self) -> list[str]:
        return as_list(self.folder)

    @property
    def limit(self) -> int | None:
        """The most hits to return. A cut-off with no k returns all that pass it."""
        return DEFAULT_K if self.k is None and self.min_relevance is None else self.k


def _count(name: str, value: object) -> int | None:
    return None if value is None else as_count(name, value)
