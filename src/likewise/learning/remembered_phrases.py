"""List the phrases that the log has marks for, with their users and some images."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from likewise.records.log import LoggedSearch, each_mark_once
from likewise.records.results import Phrase
from likewise.text.phrasing import gist

PICTURES = 6


def phrases(searches: Iterable[LoggedSearch]) -> list[Phrase]:
    """The most marked first. Each is worded as in the first of its searches that has a yes."""
    by_gist = defaultdict(list)
    for search in each_mark_once(searches):
        # Marks that were given under a negation are not recalled for the bare words.
        if search.text and search.marks and not search.options.get("without"):
            by_gist[gist(search.text)].append(search)
    found = []
    for its in by_gist.values():
        yes = Counter(image for search in its for image in search.yes)
        wanted = (yes - Counter(i for search in its for i in search.no)).most_common(PICTURES)
        users = sum((search.markers for search in its), Counter())
        words = str(max(its, key=lambda search: bool(search.yes)).text)
        found.append(Phrase(words, dict(users), [image for image, _ in wanted]))
    return sorted(found, key=lambda phrase: -sum(phrase.users.values()))
