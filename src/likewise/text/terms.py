"""Text as the terms by which descriptions are found. They are stored, and so part of the format.

A term is a word as it was written, less its case and accents. Plurals are matched when asking.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from likewise.text.phrasing import unaccented

LONGEST = 40
#: Scripts with no space between words, from Thai to Chinese. And Korean, for its endings.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
)
#: Letters whose stroke or ligature Unicode does not take for an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FUNCTION_WORDS = re.compile(
    "an?|the|of|on|in|at|to|by|for|from|with|and|or|is|are|was|were|be|its|his|her|their|some"
    "|this|that|s|(photo(graph)?|picture|pic|image)s?"
)
#: What cameras and programs put in the names of files and folders.
_NOISE = re.compile(
    "(mv|c)?img[ep]?|dsc[nf]?|dcim|pxl|vid|mov|mvi|dji|gopr|pict|wa|jpe?g|copy|edit(ed)?|final"
    "|export|untitled|[a-z]?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d")


def terms(text: str, *, asking: bool = False, all_words: bool = False) -> dict[str, bool]:
    """Each term, and whether it is written as a name.

    Set `asking` for a query: scripts without spaces then give bigrams without their single
    characters, and a capital on the first word counts as a name.
    """
    found: dict[str, bool] = {}
    words = list(_words(text))
    for place, word in enumerate(words):
        if _UNSPACED.match(word):
            pairs = list(map("".join, pairwise(word)))
            found |= dict.fromkeys(pairs if asking and pairs else [*word, *pairs], False)
        elif not _FUNCTION_WORDS.fullmatch(plain := _plain(word)) or all_words:
            # Any word has a capital at the start of a text, but only a name has two in a row.
            is_telling = asking or place > 0 or "".join(words[1:2]).istitle()
            found[plain] = found.get(plain, False) or (word.istitle() and is_telling)
    return found


def of_name(name: str) -> dict[str, bool]:
    """The terms of a file's or a folder's name, without serial numbers and hashes."""
    words: list[str] = []
    for before, word in pairwise(["none", *_words(name)]):
        is_year = _YEAR.fullmatch(word) and not _NOISE.fullmatch(before)
        if is_year or not re.fullmatch(r"[\da-f]*\d[\da-f]*", word, re.IGNORECASE):
            words += re.split(r"(?<=[a-z])(?=[A-Z])|(?<=\D)\d+", word)
    return terms(" ".join(word for word in words if not _NOISE.fullmatch(word)))


def of_file(stem: str) -> str:
    """The term for a file's whole name, which no word can be."""
    return "/" + unaccented(stem).casefold().encode(errors="replace").decode()[-200:]


def of_place(name: str) -> str:
    return " ".join(map(_plain, _words(name)))


def _plain(word: str) -> str:
    return word.casefold().translate(_PLAIN)[:LONGEST]


def _words(text: str) -> Iterator[str]:
    """Runs of letters, marks and digits. A regular expression would split Hindi at its vowels."""
    composed = unicodedata.normalize("NFC", unaccented(text))
    for is_word, run in groupby(composed, lambda c: unicodedata.category(c)[0] in "LMN"):
        if is_word:
            yield from filter(None, _UNSPACED.split("".join(run)))
