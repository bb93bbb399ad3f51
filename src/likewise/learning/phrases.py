"""What memory knows, by the words that lead to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from likewise.logged import LoggedSearch, each_mark_once
from likewise.records import Phrase
from likewise.text.phrasing import gist

PICTURES = 6


def phrases(searches: Iterable[LoggedSearch]) -> list[Phrase]:
    """The most marked first. Each is worded as in the first of its searches."""
    by_gist = defaultdict(list)
    for search in each_mark_once(searches):
        if search.text and search.marks:
            by_gist[gist(search.text)].append(search)
    found = []
    for its in by_gist.values():
        wanted = Counter(image for search in its for image in search.yes).most_common(PICTURES)
        users = sum((search.markers for search in its), Counter())
        found.append(Phrase(str(its[0].text), dict(users), [image for image, _ in wanted]))
    return sorted(found, key=lambda phrase: -sum(phrase.users.values()))
