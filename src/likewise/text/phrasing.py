"""When two phrases ask for the same thing."""

import re
import unicodedata
from functools import lru_cache

_FRAME = re.compile(r"\b(?:photo(?:graph)?|picture|pic|image|shot)s? (?:of|showing|with) ")
_FILLERS = frozenset({"a", "an", "the", "some", "our", "my", "all"})
#: At the end of a phrase, these add nothing.
_ENDINGS = frozenset({"photo", "photograph", "picture", "pic", "image", "item", "product", "thing"})


@lru_cache(maxsize=2**16)
def gist(text: str) -> str:
    """The same for "Red barns" and "a photo of the red barn". Fillers and plurals are English."""
    plain = unaccented(text).casefold()
    words = re.findall(r"[^\s.,;:!?\"'()_-]+", _FRAME.sub("", plain))
    # The last word is never a filler: "client A" is not "client".
    words = [lemma(word) for word in words[:-1] if word not in _FILLERS] + [*map(lemma, words[-1:])]
    if len(words) > 1 and words[-1] in _ENDINGS:
        words.pop()
    # People differ on "house brand" and "housebrand", but not on "1 12" and "11 2".
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words)) or plain.strip()


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@lru_cache(maxsize=2**16)
def lemma(word: str) -> str:
    from simplemma import lemmatize

    # In a query these are nouns and adjectives: a painting is not paint, nor a fried egg a fry.
    return word if word.endswith(("ing", "ed")) else lemmatize(word, "en").casefold()
