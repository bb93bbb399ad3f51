"""A labelling as the log holds it.

Each class is a tag, and a label is a yes in that tag's search. The labelling has a search too,
which holds its filters, and "none of these" as a no. Of all those marks, the latest counts.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.logged import (
    LoggedSearch,
    Mark,
    TagInfo,
    check_count,
    ids_in,
    is_model,
    key,
)
from likewise.messages import NONE_OF_THESE

_Label = TypeVar("_Label", bound=str | None)


def one_label_each(pairs: Iterable[tuple[str, _Label]]) -> dict[str, _Label]:
    """Each image's label. An image may stand twice, but not with two labels."""
    found: dict[str, _Label] = {}
    for image, label in pairs:
        if found.setdefault(image, label) != label:
            raise LikewiseError(f"The image {image!r} got two different labels. Give one.")
    return found


class Verdict(NamedTuple):
    """What has been said of one image. Classes are named by their ids."""

    #: Its class, which for "none of these" is the labelling's own id. None if it has only noes.
    label: str | None = None
    user: str | None = None
    denied: frozenset[str] = frozenset()


@dataclass
class LoggedLabelling:
    head: TagInfo
    #: The classes in the order in which they were added, and those that were merged into them.
    tags: list[TagInfo]
    searches: dict[str, LoggedSearch]

    @property
    def id(self) -> str:
        return self.head.search

    @cached_property
    def names(self) -> dict[str, str]:
        """The name of each class, by its id."""
        start = len(self.head.name) + 1
        return {tag.search: tag.name[start:] for tag in self.tags if not tag.deleted}

    @cached_property
    def owners(self) -> dict[str, str]:
        """The class that each search's marks count for: its own, or the one it was merged into."""
        owners = {id_: id_ for id_ in (self.id, *self.names)}
        while new := {
            tag.search: owners[tag.merged]
            for tag in self.tags
            if tag.merged in owners and tag.search not in owners
        }:
            owners |= new
        return owners

    def id_of(self, name: str | None) -> str:
        """Of the class with this name, in any letter case. None is "none of these"."""
        asked = NONE_OF_THESE if name is None else key(limits.checked_text(name, "class's name"))
        if (id_ := self._ids.get(asked)) is None:
            some = ", ".join(list(self.names.values())[:12]) + ", …" * (len(self.names) > 12)
            raise NotFoundError(f"{self.head.name!r} has no class {name!r}. It has: {some}.")
        return id_

    def ids_of(self, labels: Iterable[tuple[str, str | None]]) -> dict[str, str]:
        """From images with their classes' names to the id of each image's class."""
        return one_label_each((image, self.id_of(name)) for image, name in labels)

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {key(name): id_ for id_, name in self.names.items()} | {NONE_OF_THESE: self.id}

    def verdicts(self, *, of_models: bool) -> dict[str, Verdict]:
        """What people have said of each image; and, if asked for, what models add to that."""
        found: dict[str, Verdict] = {}
        # "Not a lemon" says nothing of the class that lemons and limes were later merged into.
        merges = sorted((t.deleted or 0, t.merged) for t in self.tags if t.merged in self.owners)
        last_merge = {self.owners[str(into)]: when for when, into in merges}
        people = self.verdicts(of_models=False) if of_models else {}
        for holder, mark in sorted(self._marks(), key=lambda one: (one[1].time, one[1].number)):
            label, old = self.owners[holder], found.get(mark.image, Verdict())
            if is_model(mark.user):
                theirs = people.get(mark.image, Verdict())
                if not of_models or theirs.label or label in theirs.denied:
                    continue
            if self._is_label(holder, mark):
                found[mark.image] = Verdict(label, mark.user, old.denied - {label})
            elif holder in self.names and mark.time > last_merge.get(holder, 0):
                kept = Verdict() if old.label == label else old
                found[mark.image] = kept._replace(denied=old.denied | {label})
        return found | {image: its for image, its in people.items() if its.label}

    def _is_label(self, holder: str, mark: Mark) -> bool:
        """A label is a yes in a class's search, or a no in the labelling's own."""
        return mark.wanted != (holder == self.id)

    def _marks(self) -> Iterator[tuple[str, Mark]]:
        """Each standing mark with the id of its search. An example counts as its maker's yes."""
        for id_ in self.owners:
            search = self.searches[id_]
            marked = {mark.image for mark in search.history if not is_model(mark.user)}
            for example in ids_in(search.like):
                if example not in marked:
                    yield id_, Mark(example, True, 0, search.user, search.time)
            yield from ((id_, mark) for mark in search.standing)

    def marks_for(self, labels: Mapping[str, str | None], user: str | None) -> list[Mark]:
        """The marks that give images these classes. None takes the user's marks back."""
        counting, own = self.verdicts(of_models=is_model(user)), defaultdict(list)
        for holder, mark in self._marks():
            is_cleared = mark.image in labels and labels[mark.image] is None
            if mark.user == user and (is_cleared or self._is_label(holder, mark)):
                own[mark.image].append(holder)
        histories = [search.history for search in self.searches.values()]
        # A clock that has been set back must not make a new label lose to an old one.
        when = max([time.time(), *(history[-1].time for history in histories if history)])
        round_ = max(search.round for search in self.searches.values()) + 1
        new = []
        for image, label in labels.items():
            said: dict[str, bool | None] = {h: None for h in own[image] if self.owners[h] != label}
            if label is not None and counting.get(image, Verdict())[:2] != (label, user):
                said[label] = label != self.id
            new += [Mark(image, said[one], round_, user, when, search=one) for one in said]
        check_count(len(new) + sum(mark.user == user for its in histories for mark in its))
        return new
