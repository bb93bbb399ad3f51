"""One period as people name it in English: "October 2008", "last summer", "two weeks ago"."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

#: From a first day up to, but not including, a last.
Span = tuple[date, date]
#: The parts of a period's name, such as its "day", "month" and "year", in lower case.
Said = dict[str, str]

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "a two three four five six seven eight nine ten eleven twelve"
#: The first month of each season in the northern hemisphere.
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
#: The month, the day and the number of days.
_HOLIDAYS = {
    "christmas eve": (12, 24, 1),
    "christmas day": (12, 25, 1),
    "christmas": (12, 24, 3),
    "halloween": (10, 31, 1),
    "new year's eve": (12, 31, 2),
    "new year's day": (1, 1, 1),
}
_THIRDS = "early", "mid", "late"

MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|\\.)?" for name in _MONTHS.split()) + r"|sept\.?"
YEAR, DAY = r"(?:1[89]|20)\d\d", r"[0-3]?\d(?:st|nd|rd|th)?"
SEASON = "|".join([*_SEASONS, *_HOLIDAYS])
WEEKDAY = _WEEKDAYS.replace(" ", "|")
COUNT, UNIT = r"\d{1,3}|one|" + _NUMBERS.replace(" ", "|"), "day|week|month|year"
#: What may follow a period.
END = rf"(?![\w'%]|[/.:,](?!{YEAR}\b)\d|[/.:]\d)"

_YEARLY, _LAST = f"(?P<yearly>{MONTH}|{SEASON})", "(?P<which>last|this past|this)"
_OF_YEAR = rf"(?:(?:, ?| |-)(?:of |in )?(?P<year>{YEAR}|(?:last|this) year))?"
_ON, _THIRD = (
    rf"(?:(?:{WEEKDAY}|sat|sun|mon|tue|wed|thu|fri),? )?(?:the )?",
    "(?:(?P<third>early|mid|late)[ -])?",
)
#: Each way to name one. The first that fits counts.
_FORMS = [
    re.compile(rf"(?:the )?(?:{form}){END}", re.IGNORECASE)
    for form in (
        rf"(?P<year>{YEAR})[-/.](?P<month>0?[1-9]|1[0-2])(?:[-/.](?P<day>[0-3]?\d))?",
        rf"(?P<year>{YEAR})(?:,? |[-/])(?P<month>{MONTH})[ /-](?P<day>{DAY})",
        rf"(?P<day>[0-3]?\d)[-/.](?P<month>[0-3]?\d)[-/.](?P<year>{YEAR})",
        rf"(?P<month>0[1-9]|1[0-2])/(?P<year>{YEAR})",
        rf"{_ON}(?P<day>{DAY})(?: of |\.? |-)(?P<month>{MONTH}){_OF_YEAR}",
        rf"{_ON}(?P<month>{MONTH}) (?:the )?(?P<day>{DAY}){_OF_YEAR}",
        rf"(?P<count>{COUNT}) {_YEARLY}s ago",
        rf"(?P<count>{COUNT}) (?P<unit>{UNIT})s? ago",
        rf"(?:last|past) (?P<past>{COUNT}) (?P<unit>{UNIT})s?(?! of )",
        rf"(?P<past>(?:this )?past|(?<=the )last) (?P<unit>{UNIT})(?! of )",
        rf"(?P<which>last|this) year's {_YEARLY}(?P<year>)",
        rf"{_LAST} (?:(?P<unit>week|month|year)|(?P<weekday>weekend|{WEEKDAY})|{_YEARLY})(?! of )",
        r"(?P<recent>today|tonight|(?:day before )?yesterday|last night"
        r"|this (?:morning|afternoon|evening))",
        rf"(?P<yearly>winter) (?:of )?(?P<year>{YEAR})(?:[-–/]| to )(?P<next>(?:\d\d)?\d\d)",
        rf"{_THIRD}{_YEARLY}{_OF_YEAR}",
        rf"{_THIRD}'?(?P<decade>(?:1[89]|20)?\d0)'?s",
        rf"{_THIRD}(?:year )?(?P<year>{YEAR})",
    )
]


def named(text: str, start: int) -> tuple[Said, int] | None:
    """The period that is named there, and where its name ends."""
    found = next(filter(None, (form.match(text, start) for form in _FORMS)), None)
    parts = found.groupdict().items() if found else ()
    return found and ({name: its.lower() for name, its in parts if its is not None}, found.end())


def is_yearly(said: Said) -> bool:
    """Whether it comes every year, as "May" does."""
    return said.keys() <= {"third", "yearly", "month", "day"}


def spans_of(said: Said, today: date) -> list[Span]:
    """Raises ValueError if there is no such period."""
    if said.keys() & {"unit", "weekday", "recent"}:
        return [_relative(said, today)]
    if "decade" in said:
        year = int(said["decade"])
        year += 0 if year > 99 else 2000 if year <= today.year % 100 else 1900
        return [_narrowed(said, (date(year, 1, 1), date(year + 10, 1, 1)))]
    if (year_said := said.get("year")) is not None:
        which = year_said or said["which"]
        year = int(which) if which.isdigit() else today.year - which.startswith("last")
        if not str(year + 1).endswith(said.get("next", "")):
            raise ValueError("no winter is so long")
        # "Winter 2019" may be the one that ended in that year, or the one that began in it.
        is_either = said.get("yearly") == "winter" and year_said and "next" not in said
        return [_narrowed(said, _in_year(said, y)) for y in range(year - bool(is_either), year + 1)]
    every = []
    for year in range(1900, today.year + 1):
        with suppress(ValueError):  # not every year has 29 February
            every.append(_narrowed(said, _in_year(said, year)))
    begun, over = ([span for span in every if span[side] <= today] for side in (0, 1))
    if said.get("which") == "this":
        is_current = begun[-1][1] > min(today, date(today.year, 1, 2))
        return (begun if is_current else every)[-1:]
    back = _number(said.get("count", "1"))
    if not (begun and 0 < back <= len(over)):
        raise ValueError("no year has it")
    return begun if is_yearly(said) else [over[-back]]


def _in_year(said: Said, year: int) -> Span:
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


def _relative(said: Said, today: date) -> Span:
    tomorrow, is_last = today + timedelta(1), said.get("which", "this") != "this"
    if "recent" in said:
        back = {"yesterday": 1, "last night": 1, "day before yesterday": 2}
        first = today - timedelta(back.get(said["recent"], 0))
        return first, tomorrow if said["recent"] == "last night" else first + timedelta(1)
    if "weekday" in said:
        name = said["weekday"]
        weekday, length = (5, 2) if name == "weekend" else (_WEEKDAYS.split().index(name), 1)
        first = today - timedelta((today.weekday() - weekday) % 7)
        first -= timedelta(7 * (is_last and first + timedelta(length) > today))
        first += timedelta(7 * (not is_last and length == 1 and weekday > today.weekday()))
        return first, first + timedelta(length)
    unit = said["unit"]
    if "past" in said:
        return _shifted(today, unit, -_number(said["past"])), tomorrow
    starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    first = (starts | {"year": date(today.year, 1, 1)}).get(unit, today)
    first = _shifted(first, unit, -_number(said["count"]) if "count" in said else -is_last)
    return first, _shifted(first, unit, 1)


def _narrowed(said: Said, span: Span) -> Span:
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
