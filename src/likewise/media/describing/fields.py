"""The raw metadata fields of one source, and how several sources merge into a description."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from likewise.common import limits
from likewise.media.describing.boilerplate import is_boilerplate
from likewise.media.describing.dates import DAY, Clocks, is_universal, seconds
from likewise.records.results import Description

Values = Sequence[str]

#: IPTC cuts a keyword to so many bytes.
_IPTC_BYTES = 64


class Fields(NamedTuple):
    """Where a description has room for one value, the first usable one counts."""

    title: Values = ()
    caption: Values = ()
    #: None if the source has no keyword field. An empty list means that all keywords were removed.
    keywords: Values | None = None
    people: Values = ()
    place: Values = ()
    creator: Values = ()
    #: The line to print with the picture, and whose it is. Neither is stored.
    credit: Values = ()
    copyright: Values = ()
    rating: Values = ()
    make: Values = ()
    model: Values = ()
    #: Dates in order of precedence: a person's correction, the camera's own, and then fallbacks.
    corrected: Values = ()
    shot: Values = ()
    created: Values = ()
    digitised: Values = ()
    #: A video's time in UTC. Programs copy it into the tags above, as if it were the local time.
    universal: Values = ()
    #: The signs that a phone or a computer wrote that time, whose clocks know their zone.
    system: Values = ()
    modified: Values = ()
    #: How far the camera's clock was from UTC, such as "-08:00".
    offset: Values = ()
    #: The digits of the camera's time after the second.
    fraction: Values = ()
    identifier: Values = ()
    #: Its latitude and longitude, in degrees.
    position: Sequence[float] = ()


def merged(
    sidecars: Sequence[Fields], within: Sequence[Fields] = (), zone: str = "", name: str = ""
) -> Description:
    """A sidecar's keywords replace the file's. Within the file, those of all lists count.

    The time `zone` is that of its position, and the `name` is the file's.
    """
    sources = [*sidecars, *within]

    def first(name: str) -> list[str]:
        return next(filter(None, (_tidy(getattr(source, name)) for source in sources)), [])

    def one(name: str) -> str | None:
        return next(iter(first(name)), None)

    def said(name: str) -> str | None:
        texts = (text for source in sources for text in _tidy(getattr(source, name)))
        return next((text for text in texts if not is_boilerplate(text)), None)

    listed = next(([s] for s in sidecars if s.keywords is not None), within)
    fraction = one("fraction") or ""
    make, model = one("make") or "", one("model") or ""
    repeats = model.casefold().startswith(make.casefold().partition(" ")[0])
    return Description(
        said("title"),
        said("caption"),
        _keywords(listed),
        tuple(first("people")),
        ", ".join(first("place")) or None,
        ", ".join(first("creator")) or None,
        _rating(one("rating")),
        (model if repeats else f"{make} {model}".strip()) or None,
        _taken(sources, Clocks(zone, one("offset") or "", name, bool(one("system")))),
        float(f"0.{fraction}") if fraction.isdecimal() else None,
        one("identifier"),
    )


def rights_in(sources: Sequence[Fields]) -> dict[str, str]:
    """The first credit and the first copyright notice."""
    texts = {n: _tidy(t for s in sources for t in getattr(s, n)) for n in ("credit", "copyright")}
    return {name: its[0] for name, its in texts.items() if its}


def as_text(value: object) -> str:
    """By the Metadata Working Group's rule: UTF-8 if it is valid, and else Windows-1252."""
    if not isinstance(value, bytes):
        return str(value)
    with suppress(UnicodeDecodeError):
        return value.partition(b"\0")[0].decode("utf-8-sig")
    return value.decode("cp1252", "ignore")


def degrees(numbers: Iterable[float | str], side: str) -> float:
    """From degrees, and perhaps minutes and seconds, to the north, south, east or west."""
    parts = [float(number) for number in numbers]
    angle = sum(abs(number) / 60**place for place, number in enumerate(parts))
    if max(parts[1:], default=0) > 60:
        return float("nan")
    return -angle if min(parts) < 0 or re.search("-|(?<![A-Z])[SW]", side.upper()) else angle


def _keywords(sources: Iterable[Fields]) -> tuple[str, ...]:
    found: dict[bytes, str] = {}
    for word in _tidy(word for source in sources for word in source.keywords or ()):
        found.setdefault(word.casefold().encode()[:_IPTC_BYTES], word)
    return tuple(found.values())


def _tidy(values: Iterable[str]) -> list[str]:
    texts = (value.partition("\0")[0].encode(errors="ignore").decode() for value in values)
    plain = (" ".join(text[: limits.DESCRIPTION_CHARACTERS].split()) for text in texts)
    return list(dict.fromkeys(filter(None, plain)))[: limits.KEYWORDS]


def _rating(text: str | None) -> int | None:
    with suppress(ValueError, OverflowError):
        return stars if -1 <= (stars := round(float(text or ""))) <= 5 else None
    return None


def _taken(sources: Sequence[Fields], clocks: Clocks) -> float | None:
    def of(*kinds: str) -> list[tuple[float, bool]]:
        texts = (text for kind in kinds for source in sources for text in getattr(source, kind))
        return [(time, is_universal(text)) for text in texts for time in seconds([text])]

    filmed = [time for time, _ in of("universal")]
    said = [one for one in of("corrected", "shot", "created", "digitised") if one[0] not in filmed]
    cameras = [time for time, in_utc in said if not in_utc]
    times = [clocks.local(time, cameras) if in_utc else time for time, in_utc in said]
    times += [clocks.filmed(time) for time in filmed]
    times += [clocks.local(time, ()) if in_utc else time for time, in_utc in of("modified")]
    if times and times[0] % DAY == 0:  # a bare day, whose hour another tag may know
        return next((time for time in times if 0 < time - times[0] < DAY), times[0])
    return next(iter(times), None)
