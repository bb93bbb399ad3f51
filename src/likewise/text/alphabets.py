"""Tells what OCR made of an alphabet that it cannot read.

The recogniser knows Latin, Chinese and Japanese writing, and the Greek letters of formulas. It
skips most other letters, and takes the rest for the Latin ones that they look like.
"""

import re

#: One or two Greek letters are a unit or a symbol, as in "5 kΩ". More make a Greek word.
_GREEK_WORD = re.compile(r"(?<!\S)(?=\S*[Α-ω∑∆∏])\S*[^\W\d_]{3}\S*")
#: The Latin letters that Cyrillic and Greek capitals are taken for.
_LOOK_ALIKE = re.compile("[ABCEHIKMNOPTXYZb]{3,}")
_CYRILLIC, _GREEK = "авсеніјкмортхуьз", "αβεζηικμνορτυχ"
_AS_LATIN = str.maketrans(_CYRILLIC + _GREEK, "abcehijkmoptxyb3" + "abezhikmnoptyx")


def without_greek(line: str) -> str:
    return " ".join(_GREEK_WORD.sub("", line).split())


def may_be_other(line: str) -> bool:
    """Whether all its letters could be Cyrillic or Greek ones, as those of "PECTOPAH" are."""
    return bool(_LOOK_ALIKE.fullmatch("".join(filter(str.isalpha, line))))


def has_chinese(line: str) -> bool:
    """Whether it has Chinese or Japanese characters, for which Korean ones are taken."""
    return bool(re.search("[\u3040-\u30ff\u3400-\u9fff]", line))


def as_read(term: str) -> str:
    """The Latin letters that a word looks like in capitals, if all of its letters look like any."""
    latin = term.translate(_AS_LATIN)
    return latin if latin.isascii() else term


def is_known(line: str) -> bool:
    """Whether it has letters that can only be of an alphabet that is read."""
    return sum(map(str.isalpha, line)) > 2 and not may_be_other(line)
