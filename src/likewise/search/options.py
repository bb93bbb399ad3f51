"""Which hits a search returns."""

import os
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time, timedelta
from numbers import Integral, Real
from typing import Any

from likewise.errors import LikewiseError
from likewise.indexing.folders import real_path
from likewise.ranking.feedback import METHODS

DEFAULT_K = 20
Moment = date | str | float | None


@dataclass
class Options:
    k: int | None = None
    min_relevance: float | None = None
    folder: str | None = None
    #: A half-open span, in seconds since 1970.
    since: float | None = None
    until: float | None = None
    method: str = "auto"
    #: Whether memory counts.
    taught: bool = True
    #: Only this tag's matches.
    tag: str | None = None

    def __post_init__(self) -> None:
        k, cut = self.k, self.min_relevance
        if k is not None and (not isinstance(k, Integral) or k < 0):
            raise LikewiseError(f"k must be a whole number, 0 or more, not {k!r}.")
        if cut is not None and not (isinstance(cut, Real) and 0 <= cut <= 1):
            raise LikewiseError(f"The least relevance must be from 0 to 1, not {cut!r}.")
        if self.method not in ("auto", *METHODS):
            known = ", ".join(METHODS)
            raise LikewiseError(f"Unknown method {self.method!r}. Use one of: auto, {known}.")
        self.k, self.min_relevance = (None if k is None else int(k)), cut and float(cut)

    @classmethod
    def read(
        cls,
        k: int | None = None,
        min_relevance: float | None = None,
        folder: str | os.PathLike[str] | None = None,
        since: Moment = None,
        until: Moment = None,
        method: str = "auto",
        taught: bool = True,
        tag: str | None = None,
    ) -> "Options":
        span = _seconds(since, days=0), _seconds(until, days=1)
        folder = None if folder is None else real_path(folder)
        return cls(k, min_relevance, folder, *span, method, bool(taught), tag)

    @classmethod
    def resumed(cls, stored: dict[str, Any], changes: dict[str, Any]) -> "Options":
        known = [field.name for field in fields(cls)]
        if unknown := changes.keys() - known:
            raise LikewiseError(f"Unknown option {min(unknown)!r}. Use: {', '.join(known)}.")
        kept = {name: stored[name] for name in known if name in stored}
        kept["k"] = kept.get("k") or None  # a search may be started without asking for its hits
        if changes.get("min_relevance") is not None:
            kept["k"] = None  # as in a new search, a cut-off alone gives all that pass it
        return cls.read(**kept | changes)

    @property
    def limit(self) -> int | None:
        """The most hits to return. A cut-off with no k returns all that pass it."""
        return DEFAULT_K if self.k is None and self.min_relevance is None else self.k


def _seconds(moment: Moment, days: int) -> float | None:
    """A bare day starts `days` later, so that `until` takes in all of it.

    A time without a zone is read as UTC, as a camera's clock is.
    """
    try:
        if isinstance(moment, str):
            moment = (date if len(moment) <= 10 else datetime).fromisoformat(moment)
        if isinstance(moment, date) and not isinstance(moment, datetime):
            moment = datetime.combine(moment, time()) + timedelta(days)
        if isinstance(moment, datetime):
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return None if moment is None else float(int(moment))
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise LikewiseError(f"{moment!r} is not a date. Write one as 2024-05-31.") from error
