"""Read what was typed, once: things to show and not to show, writing, and filters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import PurePath
from typing import Any, NamedTuple, Protocol

from likewise.text import date_ranges, foreign_dates, negation, periods, proper_names
from likewise.text.terms import terms

#: Each piece costs an encoding or a query. Any further ones stay plain words.
MOST_PIECES, LONGEST_PLACE, LONGEST_CLAUSE, MOST_CLAUSES = 6, 4, 2, 3

#: The kinds of piece that an image must pass.
FILTERS = "date", "place", "folder"

#: In seconds since 1970, with the end left out.
Seconds = tuple[float, float]

_SAYING = (
    r"(?:(?:with|showing|containing|has) )?(?:the )?(?:words?|text|phrase|inscription|writing):?"
    r"|(?:(?:that|which|where it) )?(?:says|saying|reads)|labell?ed"
)
_QUOTED = re.compile(
    rf"(?:\b(?:{_SAYING}|reading) )?(?:[\"“„«]([^\"“”«»]+)[\"”“»]|(?<!\S)['‘]([^'‘’]+)['’](?!\w))",
    re.IGNORECASE,
)
_SAID = re.compile(
    r"\b(?:(?:with |showing |containing )?the (?:word (\S+)|(?:words|text|phrase) (.+?))"
    r"|(?:(?:that|which) )?says (.+?)|(?<=sign )(?:saying|reading) (.+?))"
    r"(?: (?:written |printed )?(?:on|in) (?:it|them))?(?(1)(?![^\s,])|(?=$|,))",
    re.IGNORECASE,
)
_AT = re.compile(r"\b(?:(?:taken|shot) )?(?:in|at|near|around|from|of) (?:the )?$", re.IGNORECASE)
#: What leads a place so plainly that it needs no photo from there to bear it out.
_PLAINLY_AT = re.compile(
    r"\b(?:in|(?:taken|shot|photos|pictures) (?:at|near|around|from)) (?:the )?$", re.IGNORECASE
)
#: What leads a place in which the photo need not have been taken.
_ELSEWHERE = re.compile(
    r"\b(?:(?:made|built|born|grown|designed) in|(?:map|flag)s? of|outside(?: of)?) (?:the )?$",
    re.IGNORECASE,
)
_OR_AT = re.compile(r",? ((?:and|or) (?:in )?(?:the )?)", re.IGNORECASE)
_PLACE_END = re.compile(r" (?:by|during|under|for|when|while)\b|[!?]", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:an?|the|of|my|his|her|their) $", re.IGNORECASE)
_PHRASE_END = re.compile(
    r"$| ?[,.;]| -\w| (?:in|at|on|with|without|but|no|not|from|near|and|or|except|before|after)\b",
    re.IGNORECASE,
)
#: Words for dates that can also be visual subjects or people's names.
_SEASON = re.compile(periods.SEASON, re.IGNORECASE)
_VAGUE = re.compile(r"may|march|august|april|june|[a-z]{3,4}\.?|.*0'?s", re.IGNORECASE)
_ONLY_FILLER = re.compile(
    r"^(?:(?:all|my|our|the|and|or|but|with|of|on|in|from|taken|everything|anything|show|me|find"
    r"|(?:photo(?:graph)?|picture|pic|image|shot|foto)s?|bilder)\b|[\s,;.])*$",
    re.IGNORECASE,
)
_SETTING = re.compile(" (?=(?:at|in|on|under) )")
_LEADING = re.compile("^((at|in|on|under) )?((an?|the|some) )?")
_COLOUR = re.compile("black|white|red|green|blue|yellow|orange|brown|grey|gray|pink|purple|tan")


class Knowledge(Protocol):
    """What a collection can say where a word may mean several things."""

    def has_photos(self, during: Sequence[Seconds]) -> bool: ...

    def is_said(self, phrase: str) -> bool:
        """Whether a picture's writing holds it."""

    def is_described(self, phrase: str) -> bool: ...

    def is_name(self, word: str) -> bool:
        """Whether descriptions write it as a name."""

    def places(self, names: Sequence[str]) -> dict[str, str]:
        """The usual name of each that is a place where some of its photos were taken."""

    def famous_place(self, name: str) -> str | None:
        """The usual name of a country or a big city, if it can tell which photos are from there."""

    def folders(self) -> Sequence[str]: ...


class Piece(NamedTuple):
    #: "without", "writing", "date", "place" or "folder".
    kind: str
    #: How it was read, in a few words.
    label: str
    #: What was typed, less this piece.
    rest: str
    #: The piece as it was typed.
    typed: str


@dataclass(frozen=True)
class Request:
    #: What must show. There are several if it is a short list of things.
    shows: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    writing: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    #: The places as they were typed, and whether one of them is enough, as in "Rome or Paris".
    spellings: tuple[str, ...] = ()
    in_any_place: bool = False
    #: The paths of all the folders that have the typed names.
    folders: tuple[str, ...] = ()
    spans: tuple[Seconds, ...] = ()
    #: The dates as they were typed.
    dated: str = ""
    #: What must show, as one phrase for the encoder and for descriptions.
    words: str = ""
    pieces: tuple[Piece, ...] = ()
    #: What was typed, less its `filters`. It is empty if there are none.
    unfiltered: str = ""

    @classmethod
    def literal(cls, text: str | None) -> "Request":
        return cls((text,), words=text) if text else cls()

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Request":
        """From its fields as JSON holds them."""
        given: dict[str, Any] = {
            name: tuple(its) if isinstance(its, list) else its for name, its in stored.items()
        }
        given["spans"] = tuple(map(tuple, stored["spans"]))
        given["pieces"] = tuple(map(Piece._make, stored["pieces"]))
        return cls(**given)

    @property
    def clauses(self) -> list[str]:
        """What must show, with a short phrase's setting apart: "a castle", "at night"."""
        parts = [part for one in self.shows for part in _SETTING.split(one)]
        return parts if _is_list(parts) else list(self.shows)

    @property
    def filters(self) -> list[str]:
        """How each date, place and folder was read."""
        return [piece.label for piece in self.pieces if piece.kind in FILTERS]

    @property
    def since(self) -> float | None:
        """In seconds since 1970. None if the span has no start."""
        return next(
            (start for start, _ in self.spans[:1] if start > _seconds(date_ranges.EARLIEST)), None
        )

    @property
    def until(self) -> float | None:
        """The first moment after the span."""
        return next((end for _, end in self.spans[-1:] if end < _seconds(date_ranges.LATEST)), None)

    def __str__(self) -> str:
        return "; ".join([*filter(None, [" + ".join(self.shows)]), *(p.label for p in self.pieces)])


class _Text:
    """The typed words. A piece that is taken is overwritten with ";", so offsets stay valid."""

    def __init__(self, typed: str, literal: Sequence[str]) -> None:
        self.typed = self.left = _spaced(typed)
        self._literal, self._count = [f" {_spaced(one).casefold()} " for one in literal], 0
        self.pieces: dict[tuple[int, int], Piece] = {}

    @property
    def is_full(self) -> bool:
        return self._count == MOST_PIECES

    def take(self, start: int, end: int, kind: str, label: str) -> bool:
        """A piece that is to stay words is overwritten too, so the others are read as before."""
        if self.is_full:
            return False
        self.left, self._count = _blanked(self.left, start, end), self._count + 1
        typed = self.typed[start:end].strip(" ,")
        if any(one in f" {typed.casefold()} " for one in self._literal):
            return False
        rest = _tidy(f"{self.typed[:start]} {self.typed[end:]}")
        self.pieces[start, end] = Piece(kind, label, rest, typed)
        return True

    def less(self, kinds: Sequence[str] | None = None) -> str:
        """The words without the pieces of these kinds, or of any."""
        text = self.typed
        for span, piece in self.pieces.items():
            if kinds is None or piece.kind in kinds:
                text = _blanked(text, *span)
        return _tidy(text)


def read(typed: str, today: date, known: Knowledge, literal: Sequence[str] = ()) -> Request:
    """A piece that holds one of the `literal` phrases stays among the words."""
    text = _Text(typed, literal)
    folders = _folders(text, known)
    writing = _writing(text)
    during, dated = _dates(text, today, known)
    without = [
        thing
        for found in negation.find(text.left)
        if not _is_wording(found, known)
        and text.take(found.start, found.end, "without", f"without {' or '.join(found.things)}")
        for thing in found.things
    ]
    places, in_any_place = _places(text, known)
    if not text.pieces:
        return Request(_clauses(typed), words=typed)
    rest, pieces = text.less(), tuple(piece for _, piece in sorted(text.pieces.items()))
    return Request(
        shows=_clauses(rest) if rest else (),
        without=_capped(list(dict.fromkeys(without))),
        writing=tuple(writing),
        places=tuple(places),
        spellings=tuple(places.values()),
        in_any_place=in_any_place,
        folders=tuple(folders),
        spans=tuple(during),
        dated=dated,
        words=rest,
        pieces=pieces,
        unfiltered=text.less(FILTERS) if folders or during or places else "",
    )


def _folders(text: _Text, known: Knowledge) -> list[str]:
    """Only the word "folder" makes one, since "in the kitchen" is about what a picture shows."""
    if "folder" not in (lower := text.left.lower()):
        return []
    paths: dict[str, list[str]] = {}
    for path in known.folders():
        if (name := _spaced(PurePath(path).name).lower()) and name in lower:
            paths.setdefault(name, []).append(path)
    names = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
    name, lead = f"[\"“']?({names})[\"”']?", "(?:in|from|under) (?:the |my |our )?"
    forms = rf"{lead}(?:folder (?:called |named )?{name}|{name} folder)|(?:{lead})?folder: ?{name}"
    found = []
    for match in re.finditer(rf"\b(?:{forms})(?![^\s,.;])", text.left, re.IGNORECASE):
        typed = next(filter(None, match.groups()), "")
        its = paths.get(typed.lower())
        if its and text.take(*match.span(), "folder", f"in the folder {typed}"):
            found += its
    return found


def _writing(text: _Text) -> list[str]:
    found = []
    for pattern in (_QUOTED, _SAID):
        for match in pattern.finditer(text.left):
            words = next(filter(None, match.groups())).strip(" ,.;")
            if any(map(str.isalnum, words)) and text.take(
                *match.span(), "writing", f"says “{words}”"
            ):
                found.append(words)
    return found


def _dates(text: _Text, today: date, known: Knowledge) -> tuple[list[Seconds], str]:
    """Several dates must all hold. If they cannot, as in "before 2010 and after 2015", any may."""
    during, said = list[Seconds](), list[str]()
    foreign = foreign_dates.find(text.left, today, known.is_name)
    for found in foreign or date_ranges.find(text.left, today):
        if text.is_full:
            break
        its = [(_seconds(start), _seconds(end)) for start, end in found.wanted]
        if (
            its
            and _is_date(text.left, found, its, known)
            and text.take(found.start, found.end, "date", _label(found))
        ):
            said.append("" if found.is_negated else text.typed[found.start : found.end])
            during = date_ranges.both(during, its) or date_ranges.either(during + its)
    return during, re.sub(foreign_dates.SMALL_WORD, "", " ".join(said)) if all(said) else ""


def _is_date(text: str, found: date_ranges.Found, its: list[Seconds], known: Knowledge) -> bool:
    """A date hides all other images, so what only may be one stays among the words."""
    last = text[found.start : found.end].split()[-1]
    stands_alone = bool(_PHRASE_END.match(text, found.end))
    if found.is_yearly and _SEASON.search(text[found.start : found.end]):
        return False  # "a forest in winter" is about how it looks
    if not found.is_bare and (stands_alone or not found.is_yearly):
        return True
    if not stands_alone and (
        found.lead or _ARTICLE.search(text[: found.start]) or last[0].isalpha()
    ):
        return False  # it describes the next word: "a 1960s car", "of May blossom"
    is_led = bool(found.lead or found.is_negated)
    if last.lower() in ("today", "yesterday") or (is_led and not _VAGUE.fullmatch(last)):
        return True
    if (last.isalpha() and known.is_name(last) and not found.lead) or not known.has_photos(its):
        return False
    is_all = found.end - found.start == len(text)
    # "Dogs 2019" has a date, and "a protest march" and "2000 people" have none.
    return is_all or found.lead not in ("", "of") or (stands_alone and not _VAGUE.fullmatch(last))


def _is_wording(found: negation.Negated, known: Knowledge) -> bool:
    """Whether it is what a sign or a product is called: "no entry", "leche sin lactosa"."""
    if found.things == ["people"]:
        return False
    if found.is_english:
        return found.start == 0 and known.is_said(found.phrase)
    return known.is_described(found.phrase) or known.is_said(found.phrase)


def _places(text: _Text, known: Knowledge) -> tuple[dict[str, str], bool]:
    """Each place's usual name with its typed one, and whether they are alternatives.

    A plain word is a place only with a capital, after a word such as "in". Otherwise it stays
    among the words, where the evidence weighs a name against a thing.
    """
    words = list(re.finditer(r"[^\s,;!?]*[^\s,;!?.]", text.left))[:100]
    runs = [
        (word.start(), last.end())
        for first, word in enumerate(words)
        for last in reversed(words[first : first + LONGEST_PLACE])
    ]
    usual = known.places([text.left[start:end] for start, end in runs])
    starts = {start for start, end in runs if text.left[start:end] in usual}
    found, in_any, last_end = dict[str, str](), False, 0
    for start, end in runs:
        left, typed = text.left, text.left[start:end]
        if text.is_full or ";" in typed or _ELSEWHERE.search(left, 0, start):
            continue
        link = _OR_AT.fullmatch(left, last_end, start) if last_end else None
        at, name = link or _AT.search(left, 0, start), usual.get(typed)
        is_last = _PHRASE_END.match(left, end) or _PLACE_END.match(left, end) or end + 1 in starts
        follows = left[:start].rstrip(" ").endswith(",") and is_last
        is_listed = follows and (last_end or typed[0].isupper())
        if not name and is_last and (link or is_listed or _PLAINLY_AT.search(left, 0, start)):
            name = known.famous_place(typed)
        if not name:
            continue
        is_proper = not typed.isascii() or any(
            map(proper_names.is_proper, terms(typed, asking=True))
        )
        is_place = is_proper or (
            typed[0].isupper() and (at or follows or " " in typed or typed.isupper())
        )
        if at:  # "in Paris walking" has a place, and "in Jordan shoes" has none
            is_whole = bool(is_last or re.match(r" \w+ing\b", left[end:]))
        elif start == 0:  # "Rome trams" is found as it stands, and "Roma trams" is not
            is_whole = bool(is_last) or name != typed.title()
        else:  # "Jack London" is no place
            is_whole = bool(is_last) and not re.search(r"\b[A-Z]\w+ $", left[:start])
        if is_place and is_whole:
            first, last_end = link.start(1) if link else at.start() if at else start, end
            if text.take(first, end, "place", f"{'or ' * bool(link and found)}in {name}"):
                found[name], in_any = typed, in_any or bool(link)
    return found, in_any


def _capped(things: list[str]) -> tuple[str, ...]:
    """Each costs an encoding, so the last ones of a long list share one."""
    others = ", ".join(things[MOST_CLAUSES - 1 :])
    return *things[: MOST_CLAUSES - 1], *filter(None, [others])


def _clauses(words: str) -> tuple[str, ...]:
    """A short list of things is split. The encoder reads a sentence better whole."""
    parts = re.split(r",? (?:and|with|&|plus|next to|beside) |, ", words)
    return tuple(parts) if _is_list(parts) else (words,)


def _is_list(parts: Sequence[str]) -> bool:
    bare = [_LEADING.sub("", part.lower()).split() for part in parts]
    return len(parts) <= MOST_CLAUSES and all(
        0 < len(its) <= LONGEST_CLAUSE and not _COLOUR.fullmatch(its[-1]) for its in bare
    )


def _spaced(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def _blanked(text: str, start: int, end: int) -> str:
    return f"{text[:start]}{';' * (end - start)}{text[end:]}"


def _tidy(text: str) -> str:
    plain = re.sub(r"\s*[,;][\s,;]*", lambda marks: " " if ";" in marks[0] else ", ", text)
    plain = re.sub(
        r"(?: (?:and|or|but|with|on|in|taken))+[ .]*$", "", " ".join(plain.split()).strip(" ,")
    )
    plain = re.sub(r" [.!?]+(?!\S)", "", plain)
    plain = re.sub(r"^(?:(?:and|but|with|on|of) )+", "", plain)
    return "" if _ONLY_FILLER.match(plain) else plain


def _label(found: date_ranges.Found) -> str:
    def day(one: date) -> str:
        return f"{one.day} {one:%b}" + f" {one.year}" * (not found.is_yearly)

    def said(first: date, end: date) -> str:
        last = end - timedelta(1)
        if first == date_ranges.EARLIEST or end == date_ranges.LATEST:
            return f"until {day(last)}" if first == date_ranges.EARLIEST else f"from {day(first)}"
        return day(first) if first == last else f"{day(first)} to {day(last)}"

    # What comes every year is told by 2001, which has no leap day.
    shown = [one for one in found.spans if not found.is_yearly or one[0].year == 2001]
    if len(found.wanted) == 1:
        return said(*found.wanted[0])
    days = " or ".join(said(*one) for one in shown or found.spans[:1])
    return "not " * found.is_negated + days + ", in any year" * found.is_yearly


def _seconds(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
