"""When two phrases ask for the same thing."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from likewise.text.plurals import singular

_FRAME = re.compile(r"\b(?:photo(?:graph)?|picture|pic|image|shot)s? (?:of|showing|with) ")
_FILLERS = frozenset({"a", "an", "the", "some", "our", "my", "all"})
_WORD = r"[^\s.,;:!?\"'()_-]+"
#: At the start, or after one of these, "a" is the article. After "vitamin" it is a letter.
_BEFORE_ARTICLE = re.compile(
    r"|,|\w{3,}ing|a|and|or|but|not|is|are|has|have|of|in|into|inside|outside|on|onto|at|to|by|for"
    "|from|with|without|near|beside|behind|under|over|above|below|through|across|along|around"
    "|against|between|up|down|off|like|as|me"
)
#: At the end of a phrase, these add nothing.
_ENDING = re.compile("(photo(graph)?|picture|pic|image|item|product|thing)s?")
#: The letters in which a plural may differ from its singular.
_INFLECTION = re.compile("(?<=child)ren|[aeiouyscfv]")


def name_key(text: str) -> str:
    """The same for "House-brand" and "a photo of the house brand", but not for "house brands"."""
    return _joined(_words(text)) + _meant(text) or text.strip()


@lru_cache(maxsize=2**16)
def gist(text: str) -> str:
    """The same for "Red barns" and "a photo of the red barn". Fillers and plurals are English."""
    return _joined(map(_near_singular, _subject(text))) + _meant(text) or text.strip()


def skeleton(text: str) -> str:
    """A coarse key, shared by all phrases of one gist and some others. It is part of the format."""
    return _INFLECTION.sub("", "".join(_subject(text)))


def without_article(text: str) -> str:
    """Without a leading "the" or "our". Its gist stays the same."""
    bare = re.sub(r"^(the|our) +(?=\w)", "", text, flags=re.IGNORECASE)
    return bare if gist(bare) == gist(text) else text


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _near_singular(word: str) -> str:
    """Searches are looked up by their skeleton, which "people" and "person" do not share."""
    one = singular(word)
    return one if _INFLECTION.sub("", one) == _INFLECTION.sub("", word) else word


def _words(text: str) -> list[str]:
    words = re.findall(_WORD, _FRAME.sub("", unaccented(text).casefold()))
    # The last word is never a filler: "client A" is not "client".
    return [word for word in words[:-1] if word not in _FILLERS] + words[-1:]


def _meant(text: str) -> str:
    """The fillers that mean something here, as in "USB A cable", "A-line" and "all stars".

    They are added in brackets, which no word holds, so that they can only tell phrases apart.
    """
    words = ["", *re.findall(f"{_WORD}-?|,(?=.*\\w)", unaccented(text).casefold())]
    found = ""
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if word in ("a", "a-"):
            starts_compound = word == "a-" and not before.endswith("-")
            found += "(a)" * (starts_compound or not _BEFORE_ARTICLE.fullmatch(before.rstrip("-")))
        elif word in ("all", "all-"):
            found += "(all)" * (after not in _FILLERS and not _ENDING.fullmatch(after))
    return found


def _subject(text: str) -> list[str]:
    words = _words(text)
    return words[:-1] if len(words) > 1 and _ENDING.fullmatch(words[-1]) else words


def _joined(words: Iterable[str]) -> str:
    """People differ on "house brand" and "housebrand", but not on "1 12" and "11 2"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
