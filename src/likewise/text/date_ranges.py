"""Dates in English: "since May", "5 to 7 May 2019", "2015 or 2017", "not in 2016".

A date hides all other images. So a phrase that is understood only in part gives none.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

from likewise.text import periods
from likewise.text.periods import COUNT, DAY, END, MONTH, SEASON, UNIT, WEEKDAY, Said, Span

T = TypeVar("T", date, float)

EARLIEST, LATEST = date(1800, 1, 1), date(2200, 1, 1)
LONGEST_LIST = 12
#: The words that leave one end open, by the one that they mean.
_OPEN = {
    "since": "since|starting(?: from| in)?|as of|(?:on|in) or after",
    "after": "after|(?:later|newer) than",
    "before": "before|prior to|(?:earlier|older) than",
    "until": "until|till|up (?:to|until)|(?:on|in) or before",
}
_LEAD = re.compile(
    r"(?:(?P<not>(?:but )?(?:not|except(?: for)?|excluding|other than|apart from|outside(?: of)?"
    r"|no(?= \w+er than))) )?(?:(?:taken|shot|made|dated) )?(?:(?P<word>"
    + "".join(f"(?P<{name}>{words})|" for name, words in _OPEN.items())
    + r"between|from|in|on|at|during|of|(?:over|within|for)(?= the (?:last|past) )) )?",
    re.IGNORECASE,
)
_LINK = re.compile(
    r" (?:to|until|till|through|thru) | ?[-–—] ?"
    r"|(?P<list>,? (?:and|n?or|&) (?:(?:in|on|from) )?|, )",
    re.IGNORECASE,
)
#: It takes the rest of its date from its neighbour: "5 to 7 May", "2015-17".
_NUMBER = re.compile(rf"(?:the )?(?P<day>{DAY}|\d\d){END}", re.IGNORECASE)
_TRAILING = re.compile(
    r"(?P<since> (?:onwards?|on(?=$|[,.;])|(?:to|until|till) (?:now|date|(?:the )?present)))\b"
    r"| (?:and|or) (?:(?P<later>later|newer|after(?=$|[,.;]))"
    r"|earlier|older|before(?=$|[,.;]))\b(?! than)",
    re.IGNORECASE,
)

# The words beside a date that would change its meaning.
_COUNTED = (
    rf"\S*\d(?:st|nd|rd|th)?|(?!a\b)(?:{COUNT})(?:th)?|\w+teen(?:th)?|(?:twen|thir)t(?:y|ieth)"
    r"|(?:fif|eigh|nin|twelf)th|this time|\d+:\d\d \w+"
)
_TIMES = rf"(?:{UNIT}|weekend|decade|quarter|hour|(?:fort)?night|eve|yr|mo|wk|hr?|d|{WEEKDAY})s?"
_PLACING = "first|second|third|fourth|last|next|past|previous|following|coming|every|final"
_SHIFTING = re.compile(
    r"(?<![\w'])(?:before|after|since|until|till|prior|than|between|ago|early|earlier|late|later"
    rf"|not|no|never|without|except|(?:{_PLACING}) (?:\w+ )?{_TIMES})(?: of| to| in| the)* $",
    re.IGNORECASE,
)
#: These change nothing before "in": "a race's start in 2019".
_PART_BEFORE = re.compile(
    rf"(?<![\w'])(?:{_COUNTED}|{_TIMES}|{MONTH}|{_PLACING}|mid|middle|end|start|beginning|turn|rest"
    r"|half|pre|post|around|about|circa|ca?\.?|almost|nearly|roughly|approx\w*\.?|least|most"
    r"|number|no\.|by|to|through|over|under|within|[<>~≤≥]=?"
    # In other languages, these are "before", "after", "since", "until", "in", "of" and "and".
    r"|antes|depois|desde|hasta|até|avant|après|depuis|vor|nach|seit|bis|ab|dopo|dal|al|voor|na"
    r"|sinds|tot|e[nm]|im|nel|del?|et|und|[eyà]|до|после|[св])"
    r"(?:(?:,| and| or| ?[-–—/&])? (?:the )?|(?<![\w.]))$",
    re.IGNORECASE,
)
_PART_AFTER = re.compile(
    rf"[-–—/]'?\d|[-–—+](?!\w)|(?: ?[-–—/&] ?|,? (?:of|to|till|until|through|and|or) |,? )(?:the )?"
    rf"(?:'?\d+(?:st|nd|rd|th)?(?![\d:]| ?[ap]m)|(?:{_PLACING}) (?:{_TIMES}|{MONTH}|{SEASON})"
    rf"|(?:{UNIT})s|{WEEKDAY}|ago|earlier|later|bce?|tomorrow|now"
    r"|(?:before|after) (?:last|next|that))\b"
    rf"| (?:to|till|until|through) (?:the )?(?:end|start|beginning|middle|easter)\b",
    re.IGNORECASE,
)


class Found(NamedTuple):
    start: int
    end: int
    spans: list[Span]
    #: The word that leads it, such as "in" or "since".
    lead: str
    #: Whether it is one word, which may mean something else: "May", "2000", "60s", "spring".
    is_bare: bool
    #: Whether it comes every year.
    is_yearly: bool
    #: Whether it asks for all but these spans.
    is_negated: bool

    @property
    def wanted(self) -> list[Span]:
        edges = [EARLIEST, *(day for span in self.spans for day in span), LATEST]
        others = zip(edges[::2], edges[1::2], strict=True)
        return either(others) if self.is_negated else self.spans


def find(text: str, today: date) -> list[Found]:
    """`text` has single spaces."""
    every = list(_phrases(text, today))
    edges = [0, *(edge for one in every for edge in (one.start, one.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    groups: list[list[tuple[Found, bool]]] = []
    for place, one in enumerate(every):
        is_sound = bool(one.spans) and is_whole(gaps[place], one, gaps[place + 1])
        if place and re.fullmatch(r"\W*(and|but|or|to|through)?\W*", gaps[place], re.IGNORECASE):
            groups[-1].append((one, is_sound and _goes_with(every[place - 1], gaps[place], one)))
        else:
            groups.append([(one, is_sound)])
    return [one for group in groups if all(sound for _, sound in group) for one, _ in group]


def either(spans: Iterable[tuple[T, T]]) -> list[tuple[T, T]]:
    """In order, with none empty and none that touch."""
    found: list[tuple[T, T]] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(found.pop()[1], end)
        found.append((start, end))
    return found


def both(ones: Sequence[tuple[T, T]], others: Sequence[tuple[T, T]]) -> list[tuple[T, T]]:
    return either((max(a, c), min(b, d)) for a, b in ones for c, d in others if c < b and a < d)


def is_whole(before: str, found: Found, after: str) -> bool:
    """Whether the words on either side leave its meaning as it is."""
    before = before[-60:]
    if _SHIFTING.search(before) or _PART_AFTER.match(after):
        return False
    if found.is_bare and not found.lead and re.search(rf"\b(?:{_TIMES}) $", before, re.IGNORECASE):
        return True  # "sports day 2019"
    return (
        found.lead in ("in", "on", "at", "during")
        or found.is_negated
        or not _PART_BEFORE.search(before)
    )


def _goes_with(first: Found, gap: str, second: Found) -> bool:
    """As in "after 2015 and before 2018", and not in "the summer before 2019"."""
    word, overlap = gap.strip().lower(), bool(both(first.wanted, second.wanted))
    if word:
        return word.strip(", ") in ("", ";", "and", "but") or (word.endswith("or") and not overlap)
    is_open = not first.is_yearly and first.lead and second.lead in _OPEN
    return overlap and bool(is_open or second.is_negated or second.lead in ("in", "on", "during"))


def _phrases(text: str, today: date) -> Iterator[Found]:
    """One that names no real date has no spans."""
    end = 0
    for word in re.finditer(r"(?<![\w'#$€£./:-])['\w]", text):
        lead = _LEAD.match(text, word.start())
        assert lead
        if word.start() < end or not (items := _items(text, lead.end())):
            continue
        how = next((name for name in _OPEN if lead[name]), (lead["word"] or "").lower())
        spans, end = list[Span](), items[-1].end
        if how not in _OPEN and len(items) == 1 and (tail := _TRAILING.match(text, end)):
            how, end = "since" if tail["since"] or tail["later"] else "until", tail.end()
        with suppress(ValueError, OverflowError):
            spans = either(_spans(items, how, today))
        is_bare = bool(re.fullmatch(r"(the )?['\w]+\.?", text[lead.end() : end], re.IGNORECASE))
        is_yearly = how not in _OPEN and all(periods.is_yearly(item.said) for item in items)
        yield Found(word.start(), end, spans, how, is_bare, is_yearly, bool(lead["not"]))


class _Item(NamedTuple):
    said: Said
    end: int
    #: Whether it ends a range that the item before it starts.
    is_to: bool


def _items(text: str, start: int) -> list[_Item]:
    """The periods of a list or a range. One that is only a number is filled in, or left out."""
    items, is_to = list[_Item](), False
    while len(items) < LONGEST_LIST:
        if named := periods.named(text, start):
            said, end = named
        elif number := _NUMBER.match(text, start):
            said, end = _filled(number, items[-1].said if items else {})
        else:
            break
        items.append(_Item(said, end, is_to))
        if not (link := _LINK.match(text, end)):
            break
        start, is_to = link.end(), not link["list"]
    for item, after in reversed(list(pairwise(items))):
        if (
            item.said.keys() == {"day"}
            and after.said.keys() >= {"day", "month"}
            and not after.said["month"].isdigit()
        ):
            item.said["month"] = after.said["month"]
    return items[: next((n for n, one in enumerate(items) if one.said.keys() == {"day"}), None)]


def _filled(number: re.Match[str], last: Said) -> tuple[Said, int]:
    """A number by the period before it, and where it ends: "May 5 to 7, 2019", "2015-17"."""
    text, start, typed = number.string, number.start("day"), number["day"].lower()
    if last.keys() == {"year"} and text[start - 1] in "-–" and typed > last["year"][2:]:
        return {"year": last["year"][:2] + typed}, number.end()
    month = f"{last['month']} " if [*last] == ["month", "day"] else ""
    if month and (named := periods.named(month + text[start : start + 30], 0)):
        return named[0], start + named[1] - len(month)
    return {"day": typed}, number.end()


def _spans(items: list[_Item], how: str, today: date) -> list[Span]:
    runs: list[list[Said]] = []
    for place, item in enumerate(items):
        if item.is_to or (how == "between" and place == 1):
            runs[-1].append(item.said)
        else:
            runs.append([item.said])
    is_shared, every = _share_years(runs), [_range(run, today) for run in runs]
    if is_shared and any(one[-1] > next_[-1] for one, next_ in pairwise(every)):
        raise ValueError("a year may have turned between them")
    spans = [span for its in every for span in its]
    if how not in _OPEN and (how != "between" or len(runs[0]) == 2):
        return spans
    if how == "since" and [*map(len, runs)] == [2]:
        return spans[-1:]
    if len(items) > 1 or how == "between":
        raise ValueError("an open end needs one period")
    first, after = spans[-1]
    open_ = {"since": (first, LATEST), "after": (after, LATEST), "before": (EARLIEST, first)}
    return [open_.get(how, (EARLIEST, after))]


def _share_years(runs: list[list[Said]]) -> bool:
    """In "May and June 2019" both have the year, and in "summer 2018 or 2019" both the season."""
    for before, run in pairwise(runs):
        if run[0].keys() == {"year"} and len(run) == 1 and before[-1].keys() == {"yearly", "year"}:
            run[0]["yearly"] = before[-1]["yearly"]
    is_shared = False
    for run, other in (*reversed(list(pairwise(runs))), *zip(runs[1:], runs, strict=False)):
        if all(map(periods.is_yearly, run)) and (year := other[-1].get("year")):
            if len(other) == 1 and other[0].keys() == {"year"}:
                raise ValueError("the year may be the month's, or one more in the list")
            run[-1]["year"], is_shared = year, True
    return is_shared


def _range(run: list[Said], today: date) -> list[Span]:
    """In "November to February 2019", one side gives the other its year."""
    if len(run) == 1:
        return periods.spans_of(run[0], today)
    firsts, lasts = (periods.spans_of(said, today) for said in run)
    if run[1].keys() == {"year"} and (
        periods.is_yearly(run[0]) or re.fullmatch(SEASON, run[0].get("yearly", ""))
    ):
        raise ValueError("the season may be meant in each of the years")
    if periods.is_yearly(run[1]):
        return [(s, min((e for _, e in lasts if e > s), default=LATEST)) for s, _ in firsts]
    if len(firsts) == len(lasts) == 1:
        return [(min(firsts[0][0], lasts[0][0]), max(firsts[0][1], lasts[0][1]))]
    return [(max(s for s, _ in firsts if s < end), end) for _, end in lasts[:1]]
