"""Which of a request's terms may be a name, which only a description can tell."""

from likewise.text.dictionary import is_known, lemma
from likewise.text.terms import terms


def is_proper(term: str) -> bool:
    """Whether it is no plain English word. In a script without capitals, any word may be a name."""
    if not term.isalpha():
        return False
    return term == term.upper() or not is_known(term) or lemma(term).istitle()


def capitalised(words: str) -> set[str]:
    """The terms that were typed with a capital, other than for starting a sentence."""
    found = terms(words, asking=len(words.split()) == 1)
    return {term for term, has_capital in found.items() if has_capital}


def split(words: str, name: set[str]) -> tuple[str, str]:
    """The words that make up the name, and the rest. The rest is empty if it has no term."""
    named, rest = list[str](), list[str]()
    for word in words.split():
        its = terms(word, asking=True).keys()
        (named if its and its <= name else rest).append(word)
    return " ".join(named), " ".join(rest) if terms(" ".join(rest)) else ""
