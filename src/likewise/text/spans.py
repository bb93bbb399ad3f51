"""Spans of time as people write them in English: "October 2008", "last summer", "since May"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

#: From a first day up to, but not including, a last.
Span = tuple[date, date]

EARLIEST, LATEST = date(1800, 1, 1), date(2200, 1, 1)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "a two three four five six seven eight nine ten eleven twelve"
#: The first month of each season in the northern hemisphere.
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_HOLIDAYS = {"christmas": (12, 24, 3), "halloween": (10, 31, 1), "new year's eve": (12, 31, 2)}
_THIRDS = "early", "mid", "late"

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|\\.)?" for name in _MONTHS.split()) + r"|sept\.?"
_YEAR, _DAY = r"(?:1[89]|20)\d\d", r"[0-3]?\d(?:st|nd|rd|th)?"
_YEARLY = "|".join([_MONTH, *_SEASONS, *_HOLIDAYS])
_WEEKDAY = _WEEKDAYS.replace(" ", "|")
_COUNT = r"\d{1,3}|one|" + _NUMBERS.replace(" ", "|")
_UNIT, _OF_YEAR = "day|week|month|year", rf"(?:,? (?:of |in )?(?P<year>{_YEAR}|(?:last|this) year))"
#: Each way to name one span. The first that fits counts.
_POINTS = [
    re.compile(rf"(?:the )?(?:{form})(?![\w']|[/.:]\d|-(?!{_YEAR})\d)", re.IGNORECASE)
    for form in (
        rf"(?P<year>{_YEAR})[-/.](?P<month>[01]?\d)(?:[-/.](?P<day>[0-3]?\d))?",
        rf"(?P<day>[0-3]?\d)[/.](?P<month>[0-3]?\d)[/.](?P<year>{_YEAR})",
        rf"(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH}){_OF_YEAR}?",
        rf"(?P<month>{_MONTH}) (?:the )?(?P<day>{_DAY}){_OF_YEAR}?",
        rf"(?P<count>{_COUNT}) (?P<yearly>{_YEARLY})s ago",
        rf"(?P<count>{_COUNT}) (?P<unit>{_UNIT})s? ago",
        rf"(?:last|past) (?P<past>{_COUNT}) (?P<unit>{_UNIT})s?",
        rf"(?P<past>past) (?P<unit>{_UNIT})",
        rf"(?P<which>last|this) (?:(?P<unit>{_UNIT})|(?P<weekday>weekend|{_WEEKDAY}))",
        rf"(?P<which>last|this) (?P<yearly>{_YEARLY})",
        rf"(?P<which>last|this) year's (?P<yearly>{_YEARLY})(?P<year>)",
        r"(?P<recent>today|yesterday|last night|this morning)",
        rf"(?:(?P<third>early|mid|late)[ -])?(?P<yearly>{_YEARLY}){_OF_YEAR}?",
        r"(?:(?P<third>early|mid|late)[ -])?'?(?P<decade>(?:1[89]|20)?\d0)'?s",
        rf"(?:(?P<third>early|mid|late)[ -])?(?:year )?(?P<year>{_YEAR})",
    )
]
_LEAD = re.compile(
    r"(?:(?:taken|shot|made|dated) )?(?:(?P<word>between|from|since|after|before|until|till|up to"
    r"|in|on|at|during|of|over|around) )?",
    re.IGNORECASE,
)
_LINK = re.compile(r" (?:to|until|till|through|(?P<both>and)) | ?[-–] ?", re.IGNORECASE)


class Found(NamedTuple):
    start: int
    end: int
    #: Several, where no year is named.
    spans: list[Span]
    #: Whether a word such as "in" or "since" leads it.
    is_led: bool
    #: Whether it is one word, which may mean something else: "May", "2000", "60s", "spring".
    is_bare: bool


def find(text: str, today: date) -> Iterator[Found]:
    """`text` has single spaces."""
    end = 0
    for word in re.finditer(r"(?<![\w'#$€£./:-])['\w]", text):
        lead = _LEAD.match(text, word.start())
        assert lead
        if word.start() < end or not (point := _point(text, lead.end(), today)):
            continue
        (spans, end), how = point, (lead["word"] or "").lower()
        is_bare = bool(re.fullmatch(r"(the )?['\w]+\.?", text[lead.end() : end], re.IGNORECASE))
        link = _LINK.match(text, end)
        if link and (last := _point(text, link.end(), today)):
            is_list = link["both"] and how != "between"
            spans, end, is_bare = (
                spans + last[0] if is_list else _joined(spans, last[0]),
                last[1],
                False,
            )
        elif how in ("since", "after", "before", "until", "till", "up to"):
            first, after = max(spans)
            open_ = {
                "since": (first, LATEST),
                "after": (after, LATEST),
                "before": (EARLIEST, first),
            }
            spans = [open_.get(how, (EARLIEST, after))]
        yield Found(word.start(), end, sorted(spans), bool(how), is_bare)


def _joined(firsts: list[Span], lasts: list[Span]) -> list[Span]:
    """In "May to July 2019", one side gives the other its year."""
    if len(firsts) == len(lasts) == 1:
        return [(min(firsts[0][0], lasts[0][0]), max(firsts[0][1], lasts[0][1]))]
    if len(firsts) == 1:
        return [
            (firsts[0][0], min((end for _, end in lasts if end > firsts[0][0]), default=LATEST))
        ]
    return [(max((s for s, _ in firsts if s < end), default=EARLIEST), end) for _, end in lasts]


def _point(text: str, start: int, today: date) -> tuple[list[Span], int] | None:
    for pattern in _POINTS:
        if found := pattern.match(text, start):
            said = {
                name: word.lower() for name, word in found.groupdict().items() if word is not None
            }
            with suppress(ValueError, OverflowError):
                if spans := _spans(said, today):
                    return spans, found.end()
    return None


def _spans(said: dict[str, str], today: date) -> list[Span]:
    if "unit" in said or "weekday" in said or "recent" in said:
        return [_relative(said, today)]
    if "decade" in said:
        year = int(said["decade"])
        year += 0 if year > 99 else 2000 if year <= today.year % 100 else 1900
        return [_narrowed(said, (date(year, 1, 1), date(year + 10, 1, 1)))]
    if (year_said := said.get("year")) is not None:
        which = year_said or said["which"]
        year = int(which) if which.isdigit() else today.year - which.startswith("last")
        # "Winter 2019" may be the one that ended in that year, or the one that began in it.
        years = (year - 1, year) if said.get("yearly") == "winter" and year_said else (year,)
        return [_narrowed(said, _in_year(said, one)) for one in years]
    every = []
    for year in range(1900, today.year + 1):
        with suppress(ValueError):  # not every year has 29 February
            every.append(_narrowed(said, _in_year(said, year)))
    begun, over = ([span for span in every if span[side] <= today] for side in (0, 1))
    if said.get("which") == "this":
        return [span for span in begun[-1:] if span[1] > today] or every[-1:]
    if "which" in said or "count" in said:
        return over[-_number(said.get("count", "1")) :][:1]
    return begun


def _in_year(said: dict[str, str], year: int) -> Span:
    name = said.get("yearly") or said.get("month")
    if name is None:
        return date(year, 1, 1), date(year + 1, 1, 1)
    if name in _HOLIDAYS:
        month, day, length = _HOLIDAYS[name]
        return (first := date(year, month, day)), first + timedelta(length)
    if name in _SEASONS:
        return (first := date(year, _SEASONS[name], 1)), _add_months(first, 3)
    month = int(name) if name.isdigit() else 1 + [m[:3] for m in _MONTHS.split()].index(name[:3])
    if "day" not in said:
        return (first := date(year, month, 1)), _add_months(first, 1)
    day = int(said["day"].rstrip("stndrh"))
    first = date(year, day, month) if month > 12 else date(year, month, day)
    return first, first + timedelta(1)


def _relative(said: dict[str, str], today: date) -> Span:
    tomorrow, is_last = today + timedelta(1), said.get("which") == "last"
    if "recent" in said:
        first = today - timedelta(said["recent"] in ("yesterday", "last night"))
        return first, tomorrow if said["recent"] == "last night" else first + timedelta(1)
    if "weekday" in said:
        name = said["weekday"]
        weekday, length = (5, 2) if name == "weekend" else (_WEEKDAYS.split().index(name), 1)
        first = today - timedelta((today.weekday() - weekday) % 7)
        first -= timedelta(7 * (is_last and first + timedelta(length) > today))
        return first, first + timedelta(length)
    unit = said["unit"]
    if "past" in said:
        return _shifted(today, unit, -_number(said["past"])), tomorrow
    starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    first = (starts | {"year": date(today.year, 1, 1)}).get(unit, today)
    first = _shifted(first, unit, -_number(said["count"]) if "count" in said else -is_last)
    return first, _shifted(first, unit, 1)


def _narrowed(said: dict[str, str], span: Span) -> Span:
    """Apply "early", "mid" or "late". People use them loosely, so each covers half of the span."""
    if "third" not in said:
        return span
    quarter, place = (span[1] - span[0]) / 4, _THIRDS.index(said["third"])
    return span[0] + place * quarter, span[1] - (2 - place) * quarter


def _number(word: str) -> int:
    words = _NUMBERS.split()
    return int(word) if word.isdigit() else 1 + words.index(word) if word in words else 1


def _shifted(day: date, unit: str, count: int) -> date:
    if unit in ("day", "week"):
        return day + timedelta(count * (7 if unit == "week" else 1))
    return _add_months(day, count * (12 if unit == "year" else 1))


def _add_months(day: date, count: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
