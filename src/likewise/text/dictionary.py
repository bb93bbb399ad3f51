"""An English dictionary. Its answers change between its versions, so none may be stored."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from likewise.common.machine import Once, cache_folder


class _Dictionary(NamedTuple):
    lemmatize: Callable[[str, str], str]
    look_up: Callable[[str, str], str | None]


def lemma(word: str) -> str:
    """The form under which a dictionary lists the word. A name keeps its capital."""
    return _dictionary().lemmatize(word, "en")


def is_known(word: str) -> bool:
    return _dictionary().look_up(unicodedata.normalize("NFC", word), "en") is not None


@Once
def _dictionary() -> _Dictionary:
    """As a trie in the cache folder, since unpacking it would slow every first search."""
    from simplemma import Lemmatizer, __version__
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import TrieDictionaryFactory

    tries = TrieDictionaryFactory(disk_cache_dir=str(cache_folder() / f"simplemma-{__version__}"))
    tries.get_dictionary("en")
    lemmatizer = Lemmatizer(lemmatization_strategy=DefaultStrategy(dictionary_factory=tries))
    return _Dictionary(lemmatizer.lemmatize, DictionaryLookupStrategy(tries).get_lemma)
