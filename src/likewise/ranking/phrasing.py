"""When two phrases ask for the same thing."""

import re
import unicodedata
from functools import lru_cache

_FRAME = re.compile(r"\b(?:photo(?:graph)?|picture|pic|image|shot)s? (?:of|showing) ")
_FILLERS = frozenset({"a", "an", "the", "some", "our", "my"})


@lru_cache(maxsize=2**16)
def gist(text: str) -> str:
    """The same for "Red barns" and "a photo of the red barn". Fillers and plurals are English."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    words = re.findall(r"[^\s.,;:!?\"'()_-]+", _FRAME.sub("", plain))
    return " ".join(_lemma(word) for word in words if word not in _FILLERS) or plain.strip()


def _lemma(word: str) -> str:
    from simplemma import lemmatize

    # In a query these are nouns and adjectives: a painting is not paint, nor a fried egg a fry.
    return word if word.endswith(("ing", "ed")) else lemmatize(word, "en").casefold()
