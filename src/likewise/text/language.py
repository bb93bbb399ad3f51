"""Whether words are in another language, in which an English word may mean something else."""

import re
from collections.abc import Mapping

from likewise.common.machine import Once
from likewise.text.dictionary import is_known

_ENGLISH = re.compile(r"\b(?:the|with|without|and|but|of|is|are|that|at|on)\b", re.IGNORECASE)


def is_foreign(text: str) -> bool:
    """Whether English lacks most of the words, or one is Portuguese, where "no" is "in the"."""
    words = re.findall(r"[^\W\d_]+", text)[:50]
    unknown = [word for word in words if not is_known(word.lower())]
    if not unknown or _ENGLISH.search(text):
        return False
    if 2 * len(unknown) > len(words):
        return True
    # A name says less of the language: "Porto no people".
    is_all = all(word.lower() in _portuguese() or word.istitle() for word in words)
    return any(word.lower() in _portuguese() and (is_all or word.islower()) for word in unknown)


@Once
def _portuguese() -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary("pt")
