"""Memory: what the log says about this very query. It needs no `learn`, and no test."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, top
from likewise.common.messages import counted
from likewise.learning.trust import agreement, weigh
from likewise.records.log import Example, LoggedSearch, each_mark_once, ids_in, outside_of
from likewise.store import Store
from likewise.store.log import query_keys
from likewise.text.phrasing import gist, without_article

#: At most MOST_SEARCHES per user are recalled. With that many in all, it stops at MOST_MARKS.
MOST_SEARCHES, MOST_MARKS = 20, 5000
MOST_IMAGES = 1000
#: Two sets of marks are compared by no more than so many of each.
COMPARED = 500
MIN_WEIGHT = 0.1
#: A user with this many earlier yes marks for a query has defined it. Other users' marks then have
#: the weight UNCONFIRMED, plus more as far as they agree with that user's.
ENOUGH_OWN_YESES, UNCONFIRMED = 3, 0.05
#: Marks recalled through an example gain full weight as their user's coherence crosses this range.
COHERENT = 0.08, 0.2


@dataclass(frozen=True)
class Taught:
    """Whose marks a search used, beside its own."""

    #: How many marks of each user. None is a user with no name.
    users: dict[str | None, int] = field(default_factory=dict)
    searches: list[str] = field(default_factory=list)
    #: The words of those searches.
    phrases: list[str] = field(default_factory=list)
    #: The tag that the words name, and whether marks in this search teach it.
    tag: str | None = None
    teaches: bool = False
    #: How many visits to another engine's lists its clicks come from.
    visits: int = 0

    @property
    def marks(self) -> int:
        return sum(self.users.values())

    def __bool__(self) -> bool:
        return bool(self.marks or self.tag or self.visits)

    def __str__(self) -> str:
        names = ", ".join(user or "someone" for user in self.users)
        marks = f"{self.marks:,} earlier mark{'s' * (self.marks != 1)} by {names}"
        used = [f"the tag {self.tag!r}"] * bool(self.tag) + [marks] * bool(self.marks)
        used += [f"the clicks of {counted(self.visits, 'visit')}"] * bool(self.visits)
        teaches = " Marks here teach that tag." * self.teaches
        return f"Uses {' and '.join(used) or 'no earlier marks'}.{teaches}"


class UserMarks(NamedTuple):
    """What one user said in one search: +1 or -1 for each image, by its id."""

    search: LoggedSearch
    user: str | None
    verdicts: dict[str, int]
    #: Whether it is about the query only through an example that it marked.
    by_example: bool = False
    of_tag: bool = False


def earlier_marks(
    store: Store,
    entry: LoggedSearch,
    tags: Sequence[LoggedSearch],
    without: str | None,
    until: float | None,
) -> list[UserMarks]:
    """What was said in the latest searches for the same thing, up to a time.

    `tags` are those that its words name. A mark that it holds itself is not recalled.
    """
    words = [search.text for search in (entry, *tags) if search.text]
    phrases, examples = {*map(gist, words)}, {*map(query_keys.of_example, entry.like)}
    ids = ids_in(entry.like)

    def may_count(search: LoggedSearch) -> bool:
        # Negations must match: a no under "peppers without red" does not apply to plain "peppers".
        is_alike = gist(str(search.options.get("without") or "")) == gist(without or "")
        is_other = all(search.id != known.id for known in (entry, *tags))
        return is_alike and is_other and (not words or gist(search.text or "") in phrases)

    def shares_example(search: LoggedSearch) -> bool:
        return not examples.isdisjoint(map(query_keys.of_example, search.like))

    def counts(search: LoggedSearch) -> bool:
        if not {*search.yes}.isdisjoint(ids):
            return True
        if not words:
            return shares_example(search) and not search.text
        # Beside another example, the same words ask for something else: "at night".
        return not (entry.like and search.like) or shares_example(search)

    keys, liked = ({*map(query_keys.of_words, words)}, []) if words else (examples, ids)
    others = store.searches.about(keys, liked, until, may_count) if store.state().marks else ()
    once = each_mark_once(
        chain([entry], tags, filter(counts, (one.heard_by(None) for one in others)))
    )
    _, *tagged = islice(once, 1 + len(tags))
    return [one._replace(of_tag=True) for search in tagged for one in _by_user(search)] + [
        one._replace(by_example=not (words or shares_example(search)))
        for search in _within_limits(once)
        for one in _by_user(search)
    ]


def as_taught(store: Store, entry: LoggedSearch, without: str | None) -> LoggedSearch:
    """Drop the query's leading article if the log has marks for it, so both forms encode alike.

    Any other words are left as they are, since "the last supper" is not "last supper".
    """
    bare = entry.text and without_article(entry.text)
    is_taught = bare != entry.text and earlier_marks(store, entry, (), without, None)
    return replace(entry, text=bare) if is_taught else entry


def _within_limits(searches: Iterable[LoggedSearch]) -> Iterator[LoggedSearch]:
    taken, marks = Counter[str](), 0
    for search in searches:
        if search.history and taken[who := search.user or search.id] < MOST_SEARCHES:
            yield search
            taken[who], marks = taken[who] + 1, marks + len(search.history)
            if marks >= MOST_MARKS and taken.total() >= MOST_SEARCHES:
                return


def _by_user(search: LoggedSearch) -> Iterator[UserMarks]:
    """One for each user. The search's history must hold only marks that still stand."""
    said: dict[str | None, dict[str, int]] = defaultdict(dict)
    for verdict, examples in ((1, search.like), (-1, search.unlike)):
        said[search.user] |= dict.fromkeys(ids_in(examples), verdict)
    for mark in search.history:
        said.get(search.user, {}).pop(mark.image, None)
    for mark in search.history:
        said[mark.user][mark.image] = 1 if mark.wanted else -1
    return (UserMarks(search, user, verdicts) for user, verdicts in said.items() if verdicts)


class RecalledMarks(NamedTuple):
    #: From -1 to 1 for each image: how surely it is wanted.
    verdicts: dict[str, float]
    #: The outside examples of the searches that count, and how far.
    examples: list[tuple[Example, float]]
    taught: Taught


def recall(
    said: Sequence[UserMarks],
    places: dict[str, int],
    looks: Floats,
    own: Floats,
    user: str | None,
    doubted: Mapping[str, float],
    nearness: Callable[[Floats, Floats], Floats],
) -> RecalledMarks:
    """Weigh the earlier marks, and add them up.

    `places` says where each image's look is, and `own` has this search's verdict on each look.
    """
    table = np.zeros((len(said), len(looks)), np.float32)
    for row, one in zip(table, said, strict=True):
        known = {places[image]: v for image, v in one.verdicts.items() if image in places}
        row[list(known)] = list(known.values())
    agreements = [
        (s.user or "", agreement(looks[r > 0], looks[r < 0]))
        for s, r in zip(said, table, strict=True)
    ]
    trust = weigh(agreements)
    weights = np.array([min(trust[s.user or ""], doubted.get(s.user or "", 1)) for s in said])
    is_mine = np.array([user is not None and s.user == user for s in said])
    weights[is_mine] = 1

    def support_from(verdicts: Floats) -> Floats:
        """From -1 to 1: what these verdicts say of the images that each of them wants."""
        spoken = _sampled_positions(verdicts)
        judged = np.unique(np.concatenate([*map(_sampled_positions, table > 0)]))
        near, yes = nearness(looks[judged], looks[spoken]), table[:, judged].clip(0)
        support = near @ verdicts[spoken] / (near.sum(1) + 0.2)
        shares: Floats = yes @ support / yes.sum(1).clip(1)
        return shares

    weights *= (1 + 2 * support_from(own)).clip(0, 1)
    mine = np.sign(weights[is_mine] @ table[is_mine] + 2 * own)
    if (table[is_mine] > 0).any(0).sum() >= ENOUGH_OWN_YESES:
        is_shared = is_mine | np.array([s.of_tag for s in said])
        weights *= np.where(is_shared, 1, (UNCONFIRMED + 3 * support_from(mine)).clip(0, 1))
    for number in np.flatnonzero([s.by_example for s in said]):
        # The yes on the example may have been a mistake, so similar yes marks must confirm it.
        others = (table[number] > 0) & (own == 0)
        near = nearness(looks[_sampled_positions(own > 0)], looks[_sampled_positions(others)])
        weights[number] *= min(float(near.sum()), 1)
        # A shared example means little if this user's marks do not follow visual similarity.
        theirs = np.concatenate([a for name, a in agreements if name == agreements[number][0]])
        weights[number] *= np.interp(theirs.sum() / max(len(theirs), 1), COHERENT, (0, 1))
    weights[weights < MIN_WEIGHT] = 0

    # Each user has one vote on an image. Votes saturate, and one's own outweighs a colleague's.
    voters = np.unique([s.user or s.search.id for s in said], return_inverse=True)[1]
    votes = np.zeros((voters.max() + 1, len(looks)), np.float32)
    np.add.at(votes, voters, weights[:, None] * table)
    votes = votes.clip(-1, 1)
    votes[voters[is_mine]] *= 2
    net = np.tanh(1.5 * votes.sum(0)) * (own == 0)
    strongest = set(top(np.abs(net), MOST_IMAGES).tolist())
    verdicts = {
        i: float(net[p]) for i, p in places.items() if p in strongest and abs(net[p]) > MIN_WEIGHT
    }
    used = [(s, float(weight)) for s, weight in zip(said, weights, strict=True) if weight]
    users = Counter[str | None]()
    for one, _ in used:
        users[one.user] += len(one.verdicts.keys() & one.search.marks.keys())
    searches = {s.search.id: (s.search, weight) for s, weight in used if not s.of_tag}
    examples: list[tuple[Example, float]] = [
        (e, w) for s, w in searches.values() for e in outside_of(s.like)
    ]
    phrases = list(dict.fromkeys(s.search.text for s, _ in used if s.search.text))
    ids = list(dict.fromkeys(s.search.id for s, _ in used))
    return RecalledMarks(verdicts, examples, Taught(dict((+users).most_common()), ids, phrases))


def _sampled_positions(chosen: Floats | Bools) -> Ints:
    places = np.flatnonzero(chosen)
    return places[:: len(places) // COMPARED + 1]
