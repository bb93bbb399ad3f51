"""Finds terms in OCR output. A word may have recognition errors, and a number may have none."""

import re
from collections.abc import Sequence
from itertools import accumulate

from likewise.text.alphabets import as_read, may_be_other
from likewise.text.dictionary import is_known
from likewise.text.phrasing import unaccented
from likewise.text.plurals import forms
from likewise.text.terms import terms

#: The probability of a match inside a longer word, and the factor for each wrong letter.
PIECE, SLIP = 0.8, 0.7
#: One letter in so many may be wrong.
LETTERS_PER_SLIP = 3.5
#: What is left of that chance if the line holds another real word there: "house" for "horse".
OTHER_WORD = 0.2
GRAM = 3
#: So many digits, as in a telephone number, may be grouped in any way. Fewer may be a price.
REGROUPED = 7
#: A number with the letters and other numbers that are joined to it: "INV-2024-00817", "555 0142".
_NUMBER = re.compile(
    r"\b(?:[a-z]+[-/_])*[a-z]*\d(?:[a-z\d]|[-/_][a-z]*\d|(?<=\d)[ .,:]\d)*", re.ASCII
)
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3}(?!\d))")


def words_of(line: str) -> list[str]:
    return list(terms(line, asking=True, all_words=True))


def numbers_apart(text: str) -> tuple[list[str], str]:
    """Each number as one term, with spaces between its runs of digits and letters; and the rest."""
    plain = unaccented(text).lower()
    return [" ".join(_runs(one)) for one in _NUMBER.findall(plain)], _NUMBER.sub(" ", plain)


def grams(text: str) -> set[str]:
    """The keys by which writing is found. They are stored, and so part of the format."""
    found = set[str]()
    for word in words_of(text):
        found |= {f" {word} "[n : n + GRAM] for n in range(len(word))}
    return found


def spellings(term: str) -> set[str]:
    """The ways in which a term may stand in a line that was read without a fault."""
    return {term, term.replace(" ", ""), as_read(term)}


def chance(term: str, line: str) -> float:
    """The probability that a line of OCR holds the term. OCR may join words or split them."""
    if re.search("[0-9]", term):
        return _of_number(term.split(), _runs(line))
    # On a full page, splitting every line into terms would take most of a search's time.
    words = re.findall("[a-z0-9]+", line.lower()) if line.isascii() else words_of(line)
    return 1.0 if as_read(term) in words and may_be_other(line) else _of_word(term, words)


def _runs(text: str) -> list[str]:
    return re.findall("[a-z]+|[0-9]+", _THOUSANDS.sub("", unaccented(text).lower()))


def _of_number(asked: Sequence[str], runs: Sequence[str]) -> float:
    if sum(len(run) for run in asked if run.isdigit()) >= REGROUPED:
        pattern = " ?".join("".join(asked))
    else:
        pattern = " ".join(asked)
    return float(bool(re.search(rf"\b{pattern}\b", " ".join(runs))))


def _of_word(term: str, words: Sequence[str]) -> float:
    from rapidfuzz.fuzz import partial_ratio_alignment

    if not {*forms(term)}.isdisjoint(words):
        return 1.0
    line, allowed = "".join(words), int(len(term) / LETTERS_PER_SLIP) * term.isalpha()
    if len(term) <= GRAM or not (near := partial_ratio_alignment(term, line, score_cutoff=50)):
        return 0.0
    edges = {*accumulate(map(len, words), initial=0)}
    # The alignment is rough, so its neighbouring letters and word edges are tried too.
    starts, ends = (
        [
            n
            for n in range(max(at - 3, 0), min(at + 3, len(line)) + 1)
            if abs(n - at) < 2 or n in edges
        ]
        for at in (near.dest_start, near.dest_end)
    )
    slips, read = min((_slips(term, line, a, b, edges), line[a:b]) for a in starts for b in ends)
    if slips > allowed:
        return 0.0
    is_other = any(read in word and is_known(word) for word in words)
    return (SLIP**slips if slips else PIECE) * (OTHER_WORD if is_other and is_known(term) else 1)


def _slips(term: str, line: str, start: int, end: int, edges: set[int]) -> int:
    """The wrong letters in a stretch of a line whose words meet at `edges`.

    Some stretch of a long line nearly spells any short word: "ship" in "fashion", "star" in "best
    art". So each word that it cuts is a slip too, unless it is exact and within one word.
    """
    from rapidfuzz.distance import Levenshtein

    wrong = Levenshtein.distance(term, line[start:end])
    is_doubtful = wrong or any(start < edge < end for edge in edges)
    return wrong + len({start, end} - edges) if is_doubtful else 0
