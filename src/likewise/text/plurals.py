"""The singular and the plurals of an English word. They come from a dictionary: store none."""

from functools import cache, lru_cache

from likewise.text.dictionary import lemma

#: How a singular's ending may change in its plural.
_ENDINGS = {
    "": ("s", "es"),
    "y": ("ies",),
    "f": ("ves",),
    "fe": ("ves",),
    "us": ("i",),
    "is": ("es",),
    "a": ("ae",),
    "man": ("men",),
    "ouse": ("ice",),
    "oot": ("eet",),
    "ooth": ("eeth",),
    "oose": ("eese",),
    "child": ("children",),
    "person": ("people",),
    "ox": ("oxen",),
}
#: Nouns whose plurals the dictionary lists under another word, as "leaves" under "leave".
_MISLISTED = (
    "calf cross curry grandma half kiwi leaf lens loaf mule person pole sheaf shelf sky thief wife"
)
#: Plurals that mostly mean something other than several of their singular.
_WORDS_OF_THEIR_OWN = (
    "arms ashes blinds blues boxers braces briefs checkers chips customs darts draughts flats "
    "glasses goods greens jeans means news pants quarters remains rapids savings scales shades "
    "shorts slacks spectacles spirits sweets tights trunks woods works"
)


@lru_cache(maxsize=2**16)
def singular(word: str) -> str:
    """The singular of a lower-case word. A word that is not a plural is returned unchanged."""
    found = _mislisted().get(word) or lemma(word).casefold()
    is_plural = word in _plural_spellings(found) and word not in _WORDS_OF_THEIR_OWN.split()
    return found if is_plural else word


def forms(word: str) -> list[str]:
    """The word in the singular and in the plural."""
    one = singular(word)
    return [one, *(plural for plural in _plural_spellings(one) if singular(plural) == one)]


@cache
def _mislisted() -> dict[str, str]:
    """Each of those nouns, by the spellings of its plural."""
    return {plural: one for one in _MISLISTED.split() for plural in _plural_spellings(one)}


def _plural_spellings(word: str) -> list[str]:
    """Every way in which its plural might be spelled."""
    return [
        word.removesuffix(ending) + plural
        for ending, plurals in _ENDINGS.items()
        if word.endswith(ending)
        for plural in plurals
    ]
