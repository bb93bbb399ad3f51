"""Read what was typed, once: things to show and not to show, writing, places and dates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import NamedTuple, Protocol

from likewise.text import naming, negation, spans
from likewise.text.terms import terms

#: Each piece costs an encoding or a query. Any further ones stay plain words.
MOST_PIECES, LONGEST_PLACE, LONGEST_CLAUSE, MOST_CLAUSES = 6, 4, 2, 3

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
_ARTICLE = re.compile(r"\b(?:an?|the|of|my|his|her|their) $", re.IGNORECASE)
_PHRASE_END = re.compile(
    r"$| ?[,.;]| (?:in|at|on|with|without|but|no|not|from|near|and)\b", re.IGNORECASE
)
#: Words for dates that can also be visual subjects or people's names.
_SEASON = re.compile("spring|summer|autumn|fall|winter|christmas|halloween|year's", re.IGNORECASE)
_VAGUE = re.compile(r"may|march|august|april|june|[a-z]{3,4}\.?|.*0'?s", re.IGNORECASE)
_ONLY_FILLER = re.compile(
    r"^(?:(?:all|my|our|the|and|but|with|of|on|in|from|taken|everything|anything|show|me|find"
    r"|(?:photo(?:graph)?|picture|pic|image|shot)s?)\b|[\s,;.])*$",
    re.IGNORECASE,
)
_COLOUR = re.compile("black|white|red|green|blue|yellow|orange|brown|grey|gray|pink|purple|tan")


class Knowledge(Protocol):
    """What a collection can say where a word may mean several things."""

    def has_photos(self, during: Sequence[Seconds]) -> bool: ...

    def is_said(self, phrase: str) -> bool:
        """Whether a picture's writing or its description holds it."""

    def is_name(self, word: str) -> bool:
        """Whether descriptions write it as a name."""

    def places(self, names: Sequence[str]) -> dict[str, str]:
        """The usual name of each that is a place where some of its photos were taken."""


class Piece(NamedTuple):
    #: "without", "writing", "place" or "date".
    kind: str
    #: How it was read, in a few words.
    label: str
    #: What was typed, less this piece.
    rest: str


@dataclass(frozen=True)
class Request:
    #: What must show. There are several if it is a short list of things.
    shows: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    writing: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    spans: tuple[Seconds, ...] = ()
    #: The dates as they were typed, and whether they could hardly be anything else.
    dated: str = ""
    is_surely_dated: bool = True
    #: What must show and where, as one phrase for the encoder and for descriptions.
    words: str = ""
    pieces: tuple[Piece, ...] = ()

    @classmethod
    def literal(cls, text: str | None) -> "Request":
        return cls((text,), words=text) if text else cls()

    @property
    def since(self) -> float | None:
        """In seconds since 1970. None if the span has no start."""
        return next(
            (start for start, _ in self.spans[:1] if start > _seconds(spans.EARLIEST)), None
        )

    @property
    def until(self) -> float | None:
        """The first moment after the span."""
        return next((end for _, end in self.spans[-1:] if end < _seconds(spans.LATEST)), None)

    def __str__(self) -> str:
        return "; ".join([*filter(None, [" + ".join(self.shows)]), *(p.label for p in self.pieces)])


class _Text:
    """The typed words. A piece that is taken is overwritten with ";", so offsets stay valid."""

    def __init__(self, typed: str) -> None:
        self.typed = self.left = " ".join(typed.replace("’", "'").split())
        self.pieces: list[tuple[int, Piece]] = []

    def take(self, start: int, end: int, kind: str, label: str) -> bool:
        if len(self.pieces) == MOST_PIECES:
            return False
        rest = _tidy(f"{self.typed[:start]} {self.typed[end:]}")
        self.pieces.append((start, Piece(kind, label, rest)))
        self.left = f"{self.left[:start]}{';' * (end - start)}{self.left[end:]}"
        return True


def read(typed: str, today: date, known: Knowledge) -> Request:
    text = _Text(typed)
    writing = _writing(text)
    during, dated, is_sure = _dates(text, today, known)
    without = [
        thing
        for found in negation.find(text.left)
        if not (found.start == 0 and found.things != ["people"] and known.is_said(found.phrase))
        and text.take(found.start, found.end, "without", f"without {' or '.join(found.things)}")
        for thing in found.things
    ]
    places = _places(text, known)
    if not text.pieces:
        return Request(_clauses(typed), words=typed)
    rest = _tidy(text.left)
    return Request(
        _clauses(rest) if rest else (),
        _capped(list(dict.fromkeys(without))),
        tuple(writing),
        tuple(places),
        tuple(sorted(during)),
        dated,
        is_sure,
        " in ".join(filter(None, (rest, ", ".join(places)))),
        tuple(piece for _, piece in sorted(text.pieces)),
    )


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


def _dates(text: _Text, today: date, known: Knowledge) -> tuple[list[Seconds], str, bool]:
    during, said, is_sure = list[Seconds](), list[str](), True
    for found in spans.find(text.left, today):
        if len(text.pieces) == MOST_PIECES:
            break
        its = [(_seconds(start), _seconds(end)) for start, end in found.spans]
        if (sure := _is_date(text.left, found, its, known)) is not None:
            said.append(text.left[found.start : found.end])
            text.take(found.start, found.end, "date", _label(found.spans))
            during, is_sure = during + its, is_sure and sure
    return during, " ".join(said), is_sure


def _is_date(text: str, found: spans.Found, its: list[Seconds], known: Knowledge) -> bool | None:
    """True if it surely is one, False if it perhaps is, and None if it is better read as words."""
    last = text[found.start : found.end].split()[-1]
    stands_alone = bool(_PHRASE_END.match(text, found.end))
    if re.search(r"\b(not|no|without|except) $", text[: found.start], re.IGNORECASE):
        return None
    if len(found.spans) > 2 and _SEASON.search(text[found.start : found.end]):
        return None  # "a forest in winter" is about how it looks
    if re.search(r"\b(number|no\.?) $", text[: found.start], re.IGNORECASE):
        return None
    if not found.is_bare and (stands_alone or len(found.spans) <= 2):
        return True
    if not stands_alone and (
        found.is_led or _ARTICLE.search(text[: found.start]) or last[0].isalpha()
    ):
        return None  # it describes the next word: "a 1960s car", "of May blossom"
    if last.lower() in ("today", "yesterday") or (found.is_led and not _VAGUE.fullmatch(last)):
        return True
    if (last.isalpha() and known.is_name(last) and not found.is_led) or not known.has_photos(its):
        return None
    is_all = found.end - found.start == len(text)
    if _VAGUE.fullmatch(last) and not (found.is_led or is_all or last.istitle()):
        return None  # "a protest march"
    return is_all or (found.is_led and not text[found.start :].lower().startswith("of"))


def _places(text: _Text, known: Knowledge) -> list[str]:
    """A plain word is a place only with a capital, after a word such as "in". Otherwise it stays
    among the words, where the evidence weighs a name against a thing.
    """
    words = list(re.finditer(r"[^\s,;]+", text.left))[:100]
    runs = [
        (words[first].start(), last.end())
        for length in range(LONGEST_PLACE, 0, -1)
        for first, last in enumerate(words[length - 1 :])
    ]
    usual, found = known.places([text.left[start:end] for start, end in runs]), []
    for start, end in runs:
        if name := usual.get(typed := text.left[start:end]):
            at = _AT.search(text.left, 0, start)
            is_proper = any(map(naming.is_proper, terms(typed, asking=True)))
            is_place = is_proper or (typed[0].isupper() and (at or " " in typed or typed.isupper()))
            # "Paris Hilton" is no place. "Rome trams" is found as it stands, "Roma trams" is not.
            is_whole = (
                at or _PHRASE_END.match(text.left, end) or (start == 0 and name != typed.title())
            )
            if (
                is_place
                and is_whole
                and text.take(at.start() if at else start, end, "place", f"in {name}")
            ):
                found.append((start, name))
    return [name for _, name in sorted(found)]


def _capped(things: list[str]) -> tuple[str, ...]:
    """Each costs an encoding, so the last ones of a long list share one."""
    others = ", ".join(things[MOST_CLAUSES - 1 :])
    return *things[: MOST_CLAUSES - 1], *filter(None, [others])


def _clauses(words: str) -> tuple[str, ...]:
    """A short list of things is split. The encoder reads a sentence better whole."""
    parts = re.split(r",? (?:and|with|&|plus|next to|beside) |, ", words)
    bare = [re.sub(r"^(an?|the|some) ", "", part.lower()).split() for part in parts]
    is_list = len(parts) <= MOST_CLAUSES and all(
        0 < len(its) <= LONGEST_CLAUSE and not _COLOUR.fullmatch(its[-1]) for its in bare
    )
    return tuple(parts) if is_list else (words,)


def _tidy(text: str) -> str:
    plain = re.sub(r"\s*[,;][\s,;]*", lambda marks: " " if ";" in marks[0] else ", ", text)
    plain = re.sub(
        r"(?: (?:and|but|with|on|in|taken))+[ .]*$", "", " ".join(plain.split()).strip(" ,")
    )
    plain = re.sub(r"^(?:(?:and|but|with|on|of) )+", "", plain)
    return "" if _ONLY_FILLER.match(plain) else plain


def _label(during: Sequence[spans.Span]) -> str:
    def day(one: date) -> str:
        return f"{one.day} {one:%b} {one.year}"

    first, last = during[0][0], date.fromordinal(during[-1][1].toordinal() - 1)
    if len(during) > 2:
        first = during[-1][0]
        return f"{first.day} {first:%b} to {last.day} {last:%b}, in any year"
    if first == spans.EARLIEST or during[-1][1] == spans.LATEST:
        return f"until {day(last)}" if first == spans.EARLIEST else f"from {day(first)}"
    if len(during) == 2:
        return " or ".join(_label([one]) for one in during)
    return day(first) if first == last else f"{day(first)} to {day(last)}"


def _seconds(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
