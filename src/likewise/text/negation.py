"""What a request says must not show."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from likewise.text.dictionary import is_known
from likewise.text.language import is_foreign

#: "And", "or" and "nor" in the other languages whose "without" is read.
_AND = "und|oder|of|en|et|ou|ni|nem|né|[yeo]|och|og|eller|i|ani|lub|nebo|и|или"
#: Their words for "without" and "no" that mean nothing else, and are no English word.
_PLAIN = (
    "ohne|kein(?:e[mnrs]?)?|zonder|geen|pas de(?! deux)|aucune?|ningun[ao]|ningún|nenhuma?|senza"
    "|nessun[ao]?|без"
)
_CUE = re.compile(
    r"(?:(?:but|and|that|which|who|where|with|has|have|having|showing|containing|there|is|are"
    r"|shows?) )*(?:(?P<nobody>nobody|no[ -]one)\b"
    r"|(?P<cue>without|w/o|no|not|neither|except(?: for)?|excluding"
    r"|other than|apart from|(?:free|empty|devoid|clear) of|lacking|minus"
    r"|(?:is|are|do|does)(?:n't| not)) |-(?=[^\W\d]))"
    # In other languages, a capital makes it a name: "Sin City", "Ohne Titel".
    rf"|(?:(?:{_AND}|aber|mais|pero|mas?|maar|но|mit|met|avec) )?"
    rf"(?-i:(?P<foreign>(?:sans |sin |sem |senza )?(?:{_PLAIN})|sans|sin|sem|utan|uden|uten|bez)) ",
    re.IGNORECASE,
)
#: Between a cue and its thing: "not with any people", "does not show a single car".
_FILLER = re.compile(
    r"(?:(?:with|show|showing|contain|containing|have|having|include|including|any|an?|the|single"
    r"|even|ones?|those|of|visible|wear(?:ing)?|hold(?:ing)?|carry(?:ing)?) )*",
    re.IGNORECASE,
)
#: Words after the negated thing that add nothing, such as "in the picture".
_TAIL = re.compile(
    r"(?: (?:is |are )?(?:visible|present|around|there|about|nearby|anywhere|at all|whatsoever"
    r"|to be seen|(?:in|on) (?:it|them|sight|view|shot|frame)|in$|on$|please"
    r"|in the (?:picture|photo|image|shot|frame|background|way))\b)*",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    "in|on|at|by|near|under|over|beside|behind|next|with|without|but|while|from|during|since|before"
    "|after|is|are|was|were|has|have|that|who|which|to|into|last|this|visible|present|around|there"
    r"|nearby|anywhere|about|whatsoever|please|no|not|-.*",
    re.IGNORECASE,
)
#: In those languages, a preposition is one of these or a short word. "De" joins two nouns.
_FOREIGN_BOUNDARY = re.compile(
    r"(?!d[aeiou] )([^\W\dA-Z]{1,3}|dans|avec|sous|devant|sans|mais|unter|neben|ohne|aber|oder"
    r"|sobre|pero|junto|sotto|sulla|nella|senza|voor|maar|zonder|eller|nebo) "
)
_ANYONE = re.compile(
    "any ?(one|body)|(a )?(person|soul|humans?)"
    # The encoder knows people best by their English name.
    "|людей|menschen|leute|personen|mensen|personnes?|gens|gente|personas|nadie|pessoas|persone"
    "|人|人物|人影|誰",
    re.IGNORECASE,
)
_IDIOM = re.compile("(?i)orang utan|original sin|(comic|gill|open) sans|sans (serif|font|souci)")
#: Before these nouns, "no" is part of what is asked for, as in "no parking sign".
_NOTICE = re.compile(r"\b(sign|notice|sticker|symbol|poster|label|zone|logo)s?$", re.IGNORECASE)
#: Chinese and Japanese have no spaces: "没有人的海滩" and "人のいない海" are both "no people".
#: A Japanese noun is a run of kanji and katakana.
_UNSPACED = re.compile(
    r"[，、]?(?:(?<!有)(?:[没沒]有|不含)(?:任何)?(?P<chinese>[^\W的]{1,6})(?:的|(?!\w))"
    r"|(?P<japanese>[\u30a1-\u30fc\u4e00-\u9fff々]{1,8})[のがも](?:い|写ってい)?ない)"
)
LONGEST = 3


class Negated(NamedTuple):
    start: int
    end: int
    things: list[str]
    #: The cue and its first thing, as they were typed.
    phrase: str
    is_english: bool


def find(text: str) -> Iterator[Negated]:
    """`text` has single spaces."""
    for found in _UNSPACED.finditer(text):
        things = re.split(r"(?<=.)[和或](?=.)", found["chinese"] or found["japanese"])
        yield Negated(*found.span(), [*map(_named, things)], found[0], is_english=False)
    end = 0
    for word in re.finditer(r"(?<![^\s,;(])\S", text):
        if word.start() < end or not (cue := _CUE.match(text, word.start())):
            continue
        things, stop = (["people"], cue.end()) if cue["nobody"] else _things(text, cue)
        is_literal = _is_english if cue["foreign"] else _is_literal
        if things and not is_literal(text, cue, things[0]):
            tail = _TAIL.match(text, stop)
            end = tail.end() if tail else stop
            phrase = f"{cue['cue'] or cue['foreign'] or ''} {things[0]}".strip()
            yield Negated(word.start(), end, [*map(_named, things)], phrase, not cue["foreign"])


def _named(thing: str) -> str:
    return "people" if _ANYONE.fullmatch(thing) else thing


def _things(text: str, cue: re.Match[str]) -> tuple[list[str], int]:
    """A list of short phrases, such as "cars, bikes or people", and where it ends."""
    things, start, kept = list[str](), cue.end(), (0, cue.end())
    links = _AND if cue["foreign"] else "or|nor|and"
    while thing := _thing(text, start, is_english=not cue["foreign"]):
        things.append(thing[0])
        link = re.compile(rf",? ({links}) |(,) ", re.IGNORECASE).match(text, thing[1])
        if len(things) == 1 or not text[:start].endswith(", "):  # a list ends with "or"
            kept = len(things), thing[1]
        # "No hat and a red shirt" goes on with something that is wanted.
        if not link or (link[1] == "and" and re.match(r"(an?|the) ", text[link.end() :])):
            break
        if _CUE.match(text, start := link.end()):
            break
    return things[: kept[0]], kept[1]


def _thing(text: str, start: int, *, is_english: bool) -> tuple[str, int] | None:
    filler, words = _FILLER.match(text, start), list[str]()
    start = end = filler.end() if filler else start
    while found := re.compile(r" ?([^\s,;.!?()\"]+)").match(text, end):
        word = found[1]
        is_verb = (
            words and word.endswith("ing") and len(word) > 5 and text[found.end() :][:1] == " "
        )
        is_next = word in ("or", "nor", "and", "a", "an", "the") or len(words) == LONGEST
        if words and not is_english:
            preposition = _FOREIGN_BOUNDARY.match(text, found.start(1))
            is_next |= bool(preposition or _ANYONE.fullmatch(words[0]))
        # "Not at night" is about the night, where "no cars at night" is about cars.
        if is_verb or is_next or (words and _BOUNDARY.fullmatch(word)):
            break
        words.append(word)
        end = found.end()
    return (" ".join(words), end) if words and not _BOUNDARY.fullmatch(words[-1]) else None


def _is_english(text: str, cue: re.Match[str], thing: str) -> bool:
    """Whether a foreign cue is an English word or a name here, as in "rugby sin bin"."""
    if re.search(f"(?:{_PLAIN})$", cue["foreign"]) or _ANYONE.fullmatch(thing):
        return False
    before = text[: cue.start()].lower().split()[-1:]
    beside = [*before, *filter(str.islower, thing.split()[:1])]
    is_other = cue["foreign"] != "sans" and all(map(is_known, beside))  # English "sans" is the same
    return not before or is_other or bool(_IDIOM.search(text))


def _is_literal(text: str, cue: re.Match[str], thing: str) -> bool:
    """As in "a no entry sign", "no smoking", "Doctors Without Borders" and "barco no mar"."""
    word, before = cue["cue"] or "", text[: cue.start("cue")]
    if word.istitle() and thing[:1].isupper() and before:
        return True
    is_named = _NOTICE.search(thing) and " " in thing
    is_rule = not before and thing.endswith("ing") and thing.lower() not in ("writing", "lettering")
    is_phrase = (
        is_named or is_rule or thing[0].isdigit() or re.search(r"\b(an?|the) $", before, re.I)
    )
    return word.lower() == "no" and bool(is_phrase or is_foreign(text))
