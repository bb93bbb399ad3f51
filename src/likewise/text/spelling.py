"""Fuzzy matching of words in OCR output, which tolerates recognition errors."""

from collections.abc import Sequence

from likewise.text.dictionary import is_known
from likewise.text.plurals import forms
from likewise.text.terms import terms

#: The probability of a match inside a longer word, and the factor for each wrong letter.
PIECE, SLIP = 0.8, 0.7
#: One letter in so many may be wrong.
LETTERS_PER_SLIP = 3.5
#: What is left of that chance if the line holds another real word there: "house" for "horse".
OTHER_WORD = 0.2
GRAM = 3


def words_of(line: str) -> list[str]:
    return list(terms(line, asking=True, all_words=True))


def grams(text: str) -> set[str]:
    """The keys by which writing is found. They are stored, and so part of the format."""
    found = set[str]()
    for word in words_of(text):
        found |= {f" {word} "[n : n + GRAM] for n in range(len(word))}
    return found


def chance(term: str, words: Sequence[str]) -> float:
    """The probability that a line of OCR holds the term. OCR may join words or split them."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.fuzz import partial_ratio_alignment

    if not {*forms(term)}.isdisjoint(words):
        return 1.0
    line, allowed = "".join(words), int(len(term) / LETTERS_PER_SLIP) * term.isalpha()
    if len(term) <= GRAM or not (near := partial_ratio_alignment(term, line, score_cutoff=50)):
        return 0.0
    starts, ends = (range(max(n - 1, 0), n + 2) for n in (near.dest_start, near.dest_end))
    slips, read = min(
        (Levenshtein.distance(term, line[a:b]), line[a:b]) for a in starts for b in ends
    )
    if slips > allowed:
        return 0.0
    is_other = any(read in word and is_known(word) for word in words)
    return (SLIP**slips if slips else PIECE) * (OTHER_WORD if is_other and is_known(term) else 1)
