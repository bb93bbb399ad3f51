"""One month or day in another language: "im Mai 2019", "5 de mayo de 2019", "2019年5月"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date

from likewise.text import date_ranges, periods
from likewise.text.periods import END, YEAR
from likewise.text.phrasing import unaccented

#: German, Dutch, French, Spanish, Portuguese and Italian. Loading CLDR's would slow "dogs 2019".
_CALENDARS = """
januar februar märz april mai juni juli august september oktober november dezember
januari februari maart april mei juni juli augustus september oktober november december
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
"""
_MONTHS = {name: str(place % 12 + 1) for place, name in enumerate(_CALENDARS.split())}
_MONTHS |= {unaccented(name): its for name, its in _MONTHS.items() if name != "março"}  # Marco
_MONTH = "|".join(_MONTHS)
#: Their words for "in", "on" and "of".
SMALL_WORD = r"\b(?<!\d )(?i:(?:e[nm]|im|am|vom|aus|op|nel|le|el|il|del?|di) |d['’])"
_NAMED = (
    rf"(?i)(?<![^\s,;(])(?P<lead>{SMALL_WORD})?(?:(?P<day>[0-3]?\d)(?:\.|er|º)? (?:de )?)?"
    rf"(?P<month>{_MONTH}) (?:d[ei] |del )?(?P<year>{YEAR}){END}"
)
#: Chinese and Japanese join "since" and "until" to a date, so only "of" may touch it.
_NUMBERED = (
    rf"(?<![\d自从從至到])(?P<year>{YEAR})年(?:(?P<month>1[0-2]|0?[1-9])月(?:(?P<day>\d\d?)[日号])?)?"
    r"(?:[の的]|(?![^\s,]))(?! ?[以之]?[前后後降来])"
)
#: Their words for "before", "after", "since", "until" and "not", shortly before a date.
_SHIFTING = (
    r"(?i)\b(?:vor|nach|seit|bis|ab|nicht|außer|voor|na|sinds|vanaf|tot|niet|avant|après|depuis|au"
    r"|dès|jusqu'\w+|pas|sauf|partir|antes|después|desde|hasta|excepto|depois|após|até|não|prima"
    r"|dopo|dal?|fino|non|före|før|efter|etter|siden)(?: \S+){0,2} $"
)
_ANOTHER_DATE = rf"(?i)\b(?:{_MONTH}|{YEAR})\b|\d[年月]"


def find(text: str, today: date, is_name: Callable[[str], bool]) -> list[date_ranges.Found]:
    """A range, a list or an open end is found with no spans, so that all of it stays words."""
    if not re.search(YEAR, text):  # which spares most searches the compiling of the patterns
        return []
    named = re.search(_NAMED, text)
    if not (match := named or re.search(_NUMBERED, text)) or (named and _is_other(named, is_name)):
        return []
    said = {name: its.lower() for name, its in match.groupdict().items() if its}
    before, after = text[: match.start()], text[match.end() :]
    if "month" in said:
        said["month"] = _MONTHS.get(said["month"], said["month"])
    found = date_ranges.Found(*match.span(), [], "", "month" not in said, False, False)
    is_part = re.search(_SHIFTING, before) or re.search(_ANOTHER_DATE, f"{before} {after}")
    if not is_part and date_ranges.is_whole(before, found, after):
        with suppress(ValueError):
            found.spans.extend(periods.spans_of(said, today))
    return [found]


def _is_other(match: re.Match[str], is_name: Callable[[str], bool]) -> bool:
    """Whether the month's name is English, or is more likely a place, a person or a planet."""
    month, so_far = match["month"], " " + match.string[: match.start("year")].lower()
    if re.fullmatch(periods.MONTH, month, re.IGNORECASE):
        return not re.match(r"im |vom |am \d", match[0], re.IGNORECASE)
    if so_far.endswith(("rio de janeiro ", "cinco de mayo ", "chiang mai ")):
        return True
    if so_far.endswith(f" de {month.lower()} "):  # those languages give only a name a capital
        return not month.islower()
    if match[0] != f"{month} {match['year']}":
        return False
    if month.lower() in ("mars", "mayo"):
        return match[0] != match.string.lower()
    return month in ("Abril", "Avril", "Julio", "Mei") and is_name(month)
