"""What one source says, as it is written there, and what several come to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from likewise import limits
from likewise.records import Description

Values = Sequence[str]

_DAY = 86_400
_DATE = re.compile(
    r"(\d{4})(?:[-:/. ]?(\d\d?)(?:[-:/. ]?(\d\d?)"
    r"(?:[ T:]+(\d\d?)[:.-]? ?(\d\d?)(?:[:.-]? ?(\d\d?))?)?)?)?"
)
#: What cameras write where a caption belongs.
_BOILERPLATE = re.compile(
    r"[\w ]*digital (still )?camera|\w* ?dsc|(konica )?minolta|(exif_)?jpeg(_\w+)?|default|<.*>"
    r"|dcim\W.*|untitled|unknown",
    re.IGNORECASE,
)


class Fields(NamedTuple):
    """Where a description has room for one value, the first usable one counts."""

    title: Values = ()
    caption: Values = ()
    #: None where a source does not speak of them. An empty list has taken them all away.
    keywords: Values | None = None
    people: Values = ()
    place: Values = ()
    creator: Values = ()
    rating: Values = ()
    make: Values = ()
    model: Values = ()
    #: The date that someone may have put right, the camera's own, and then ever weaker ones.
    corrected: Values = ()
    shot: Values = ()
    created: Values = ()
    digitised: Values = ()
    modified: Values = ()


def merged(sources: Sequence[Fields]) -> Description:
    def first(name: str) -> list[str]:
        return next(filter(None, (_tidy(getattr(source, name)) for source in sources)), [])

    def one(name: str) -> str | None:
        return next(iter(first(name)), None)

    make, model = one("make") or "", one("model") or ""
    repeats = model.casefold().startswith(make.casefold().partition(" ")[0])
    return Description(
        one("title"),
        one("caption"),
        tuple(_tidy(next((s.keywords for s in sources if s.keywords is not None), ()))),
        tuple(first("people")),
        ", ".join(first("place")) or None,
        ", ".join(first("creator")) or None,
        _rating(one("rating")),
        (model if repeats else f"{make} {model}".strip()) or None,
        _taken(sources),
    )


def as_text(value: object) -> str:
    """EXIF and IPTC seldom name their encoding. Today it is UTF-8, and once it was Windows'."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
        return value.decode("cp1252", "replace")
    return str(value)


def _tidy(values: Iterable[str]) -> list[str]:
    texts = (value.partition("\0")[0].encode(errors="ignore").decode() for value in values)
    plain = (" ".join(text[: limits.DESCRIPTION_CHARACTERS].split()) for text in texts)
    kept = dict.fromkeys(text for text in plain if text and not _BOILERPLATE.fullmatch(text))
    return list(kept)[: limits.KEYWORDS]


def _rating(text: str | None) -> int | None:
    with suppress(ValueError, OverflowError):
        return stars if -1 <= (stars := round(float(text or ""))) <= 5 else None
    return None


def _taken(sources: Sequence[Fields]) -> float | None:
    kinds = "corrected", "shot", "created", "digitised", "modified"
    times = list(_seconds(text for kind in kinds for s in sources for text in getattr(s, kind)))
    if times and times[0] % _DAY == 0:  # a bare day, whose hour another tag may know
        return next((time for time in times if 0 < time - times[0] < _DAY), times[0])
    return next(iter(times), None)


def _seconds(texts: Iterable[str]) -> Iterator[float]:
    """The clock is read as UTC, whatever its zone, so a photo's day is the same for everyone."""
    for text in texts:
        with suppress(ValueError):
            if match := _DATE.match(text := text.strip("\0 ")):
                year, month, day = (int(number or 1) for number in match.groups()[:3])
                hour, minute, second = (int(number or 0) for number in match.groups()[3:])
                clock = datetime(year, month, day, hour, minute, second)
            else:
                clock = datetime.strptime(text, "%a %b %d %H:%M:%S %Y")
            # Clocks that were never set start from these.
            if clock.year > 1800 and clock not in (datetime(1904, 1, 1), datetime(1970, 1, 1)):
                yield clock.replace(tzinfo=UTC).timestamp()
