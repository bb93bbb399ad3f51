"""Which hits a search returns, and the flat form in which callers and the log give that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal

from likewise.common.arguments import as_choice, as_count, as_list, as_words
from likewise.errors import LikewiseError
from likewise.indexing.folders import real_path
from likewise.ranking.marks.svm import METHODS
from likewise.records.fields import as_where, conditions_of
from likewise.records.filters import Filters
from likewise.search.dates import day, seconds

DEFAULT_K = 20

#: How likely an unmarked match must be. "own" is a tag's own cut-off, or else 0.5.
Cut = float | Literal["own"] | None


@dataclass
class Options:
    k: int | None = None
    min_relevance: float | None = None
    method: str = "auto"
    #: Whether memory counts.
    taught: bool = True
    #: Words for what must not show.
    without: str | None = None
    #: Whether the words go to the encoder as they are, or which pieces of them do.
    literal: bool | tuple[str, ...] = False
    filters: Filters = field(default_factory=Filters)
    #: What to show as one hit.
    fold: str | None = None
    #: Whether the first hits cover the different things that fit.
    varied: bool = False
    #: The asker's day, from which words such as "yesterday" are counted.
    today: str | None = None

    def __post_init__(self) -> None:
        cut = self.min_relevance
        if cut is not None and not (isinstance(cut, Real) and 0 <= cut <= 1):
            raise LikewiseError(f"The least relevance must be from 0 to 1, not {cut!r}.")
        self.k = None if self.k is None else as_count("k", self.k)
        self.min_relevance = cut and float(cut)
        as_choice("method", self.method, ("auto", *METHODS))
        if self.fold is not None:
            as_choice("fold", self.fold, ("copies", "bursts"))
        self.without = as_words("without", self.without)

    @classmethod
    def resumed(cls, stored: Mapping[str, object], changes: Mapping[str, object]) -> "Options":
        """Both are flat. `changes` are as a user gives them, but that `among` holds ids."""
        if unknown := changes.keys() - NAMES:
            raise LikewiseError(f"Unknown option {min(unknown)!r}. Use: {', '.join(NAMES)}.")
        kept = {name: stored[name] for name in NAMES if name in stored}
        kept["k"] = kept.get("k") or None  # a search may be started without asking for its hits
        if changes.get("min_relevance") is not None:
            kept["k"] = None  # as in a new search, a cut-off alone gives all that pass it
        given: dict[str, Any] = {**kept, **changes}
        given |= {
            "folder": tuple(map(real_path, as_list(given.get("folder")))),
            "since": seconds(given.get("since")),
            "until": seconds(given.get("until"), end=True),
            "today": day(given.get("today")),
            "among": None if given.get("among") is None else tuple(as_list(given["among"])),
            "where": conditions_of(given.get("where")),
            "taught": bool(given.get("taught", True)),
            "varied": bool(given.get("varied")),
            "literal": literal_of(given.get("literal")),
        }
        if isinstance(fold := given.get("fold"), bool):
            given["fold"] = "copies" if fold else None
        filters = Filters(**{name: given.pop(name) for name in _FILTERS if name in given})
        return cls(**given, filters=filters)

    def flat(self) -> dict[str, Any]:
        """The options as the log holds them, with each filter under its own name."""
        folders, among = list(self.filters.folder), self.filters.among
        values = vars(self) | vars(self.filters)
        values["folder"] = folders[0] if len(folders) == 1 else folders or None
        values["among"] = None if among is None else list(among)
        values["where"] = as_where(self.filters.where) or None
        values["literal"] = list(self.literal) if isinstance(self.literal, tuple) else self.literal
        return {name: values[name] for name in NAMES}

    @property
    def limit(self) -> int | None:
        """The most hits to return. A cut-off with no k returns all that pass it."""
        return DEFAULT_K if self.k is None and self.min_relevance is None else self.k


def literal_of(given: object) -> bool | tuple[str, ...]:
    if not isinstance(given, Iterable):
        return bool(given)
    phrases = (as_words("literal", one) for one in as_list(given))
    return tuple(dict.fromkeys(filter(None, phrases))) or False


def cut_of(given: Cut, own: float) -> float | None:
    if isinstance(given, str) and given == "own":
        return own
    return Options(min_relevance=given).min_relevance


def checked_options(stored: dict[str, Any]) -> dict[str, Any]:
    """Those of an imported search's options that Likewise has, as the log would hold them."""
    sound = Options.resumed(stored, {}).flat()
    return {name: sound[name] for name in stored if name in sound}


_FILTERS = [one.name for one in fields(Filters)]
_OTHERS = [one.name for one in fields(Options) if one.name != "filters"]
#: Exported logs give these keys first, in this order. A new option needs no entry here.
_FIRST = "k", "min_relevance", "folder", "since", "until", "method", "taught", "tag", "without"
#: The keyword of every option and filter.
NAMES = tuple(dict.fromkeys([*_FIRST, *_FILTERS, *_OTHERS]))
