"""A labelling as the log holds it.

Each class is a tag, and a label is a yes in that tag's search. The labelling has a search too,
which holds its filters, and "none of these" as a no. Of all those marks, the latest counts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

from likewise.common import limits
from likewise.common.messages import NONE_OF_THESE
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.log import LoggedSearch, Mark, TagInfo, ids_in, is_model, key, standing

_Label = TypeVar("_Label", bound=str | None)


def one_label_each(pairs: Iterable[tuple[str, _Label]]) -> dict[str, _Label]:
    """Each image's label. An image may stand twice, but not with two labels."""
    found: dict[str, _Label] = {}
    for image, label in pairs:
        if found.setdefault(image, label) != label:
            raise LikewiseError(f"The image {image!r} got two different labels. Give one.")
    return found


def own_name(head: TagInfo, tag: TagInfo) -> str:
    """A class's name without its labelling's, which an import may have left at an earlier one."""
    names = head.name, *reversed(head.former)
    start = next((len(one) + 1 for one in names if tag.name.startswith(f"{one}/")), None)
    return tag.name[start:] if start else tag.name.split("/", 1)[-1]


def faults(tags: Sequence[TagInfo]) -> Iterator[str]:
    """What is wrong with the labellings among these tags."""
    live = [tag for tag in tags if tag.labelling and not tag.deleted]
    heads = {tag.search: tag for tag in live if tag.is_labelling}
    classes = [tag for tag in live if not tag.is_labelling]
    for id_ in sorted(heads.keys() - {tag.labelling for tag in classes}):
        yield f"the labelling {heads[id_].name!r} has no class"
    for tag in classes:
        if (head := heads.get(str(tag.labelling))) is None:
            yield f"the class {tag.name!r} belongs to no labelling"
        elif not tag.name.startswith(f"{head.name}/") or not key(own_name(head, tag)):
            yield f"the class {tag.name!r} is not named after its labelling, {head.name!r}"


class Verdict(NamedTuple):
    """What has been said of one image. Classes are named by their ids."""

    #: Its class, which for "none of these" is the labelling's own id. None if it has only noes.
    label: str | None = None
    user: str | None = None
    denied: frozenset[str] = frozenset()
    #: Whether a person gave the label when it had that label already, as "Keep it" does.
    confirmed: bool = False
    #: When the label was given.
    time: float = 0


class LabelRound(NamedTuple):
    """A round of labels, as one user gives it. Classes are named by their ids."""

    labels: Mapping[str, str]
    user: str | None = None
    #: When it was given, if that was not just now.
    when: float | None = None
    #: Images, each with a class that it is not of.
    denied: Mapping[str, str] = {}
    #: Images of which the user takes back all that they have said.
    cleared: Collection[str] = ()
    #: Images whose labels are confirmed: those in `labels`, or else the ones that they have.
    kept: Collection[str] = ()

    @property
    def images(self) -> list[str]:
        return list(dict.fromkeys([*self.labels, *self.denied, *self.cleared, *self.kept]))


#: A mark to be stored: the search's id, the image, whether it is wanted, and the user.
NewMark = tuple[str, str, bool | None, str | None]


@dataclass
class LoggedLabelling:
    head: TagInfo
    #: The classes in the order in which they were added, and those that were merged into them.
    tags: list[TagInfo]
    #: For a write, they hold only the marks on the images that it is about.
    searches: dict[str, LoggedSearch]

    @property
    def id(self) -> str:
        return self.head.search

    @cached_property
    def names(self) -> dict[str, str]:
        """The name of each class, by its id."""
        return {tag.search: own_name(self.head, tag) for tag in self.tags if not tag.deleted}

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

    @cached_property
    def columns(self) -> dict[str, int]:
        """The place of each class among a classifier's, by its id. "None of these" is last."""
        return {id_: place for place, id_ in enumerate([*self.names, self.id])}

    def possible(self, verdict: Verdict) -> list[bool]:
        """The columns that an image may have."""
        if verdict.label:
            return [id_ == verdict.label for id_ in self.columns]
        return [id_ not in verdict.denied for id_ in self.columns]

    def id_of(self, name: str | None) -> str:
        """Of the class with this name, in any letter case, or this id. None is "none of these"."""
        asked = NONE_OF_THESE if name is None else key(limits.checked_text(name, "class's name"))
        if (id_ := self._ids.get(asked, name)) not in self.searches:
            some = ", ".join(list(self.names.values())[:12]) + ", …" * (len(self.names) > 12)
            raise NotFoundError(f"{self.head.name!r} has no class {name!r}. It has: {some}.")
        return str(id_)

    def live_id_of(self, name: str | None) -> str:
        if (id_ := self.id_of(name)) != self.id and id_ not in self.names:
            raise NotFoundError("That class has been removed.")
        return id_

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {key(name): id_ for id_, name in self.names.items()} | {NONE_OF_THESE: self.id}

    def until(self, moment: float) -> Self:
        return replace(self, searches={i: one.until(moment) for i, one in self.searches.items()})

    def verdicts(self, *, of_models: bool) -> dict[str, Verdict]:
        """What people have said of each image; and, if asked for, what models add to that."""
        found: dict[str, Verdict] = {}
        # "Not a lemon" says nothing of the class that lemons and limes were later merged into.
        merges = sorted((t.deleted or 0, t.merged) for t in self.tags if t.merged in self.owners)
        last_merge = {self.owners[str(into)]: when for when, into in merges}
        people = self.verdicts(of_models=False) if of_models else {}
        for holder, mark in self._marks(self.owners):
            label, old = self.owners[holder], found.get(mark.image, Verdict())
            if is_model(mark.user):
                theirs = people.get(mark.image, Verdict())
                if not of_models or theirs.label or label in theirs.denied:
                    continue
            if self._is_label(holder, mark):
                again = old.label == label and not (is_model(old.user) or is_model(mark.user))
                found[mark.image] = Verdict(
                    label, mark.user, old.denied - {label}, again, mark.time
                )
            elif holder in self.names and mark.time > last_merge.get(holder, 0):
                kept = Verdict() if old.label == label else old
                found[mark.image] = kept._replace(denied=old.denied | {label})
        return found | {image: its for image, its in people.items() if its.label}

    def _is_label(self, holder: str, mark: Mark) -> bool:
        """A label is a yes in a class's search, or a no in the labelling's own."""
        return mark.wanted != (holder == self.id)

    def _marks(self, holders: Iterable[str]) -> list[tuple[str, Mark]]:
        """Each standing mark with the id of its search, oldest first. An example is a yes."""
        found = []
        for id_ in holders:
            one = self.searches[id_]
            given = [Mark(i, True, 0, one.user, one.time) for i in dict.fromkeys(ids_in(one.like))]
            found += [(id_, mark) for mark in standing(given + one.history, repeats=True)]
        return sorted(found, key=lambda one: (one[1].time, one[1].number))

    def _by_image(self) -> dict[str, list[tuple[str, Mark]]]:
        """The standing marks, with those in removed classes, which may be restored."""
        found = defaultdict(list)
        for holder, mark in self._marks(self.searches):
            found[mark.image].append((holder, mark))
        return found

    def marks_for(self, given: LabelRound) -> Iterator[NewMark]:
        """What has to be marked for a round of labels. A round that is sent twice adds nothing."""
        user, kept, cleared = given.user, {*given.kept}, {*given.cleared}
        counting, marks = self.verdicts(of_models=is_model(user)), self._by_image()
        for image in given.images:
            own = [(holder, mark) for holder, mark in marks[image] if mark.user == user]
            now, said = counting.get(image, Verdict()), dict[str, bool | None]()
            if image in kept and not given.labels.get(image, now.label):
                raise LikewiseError(f"The image {image!r} has no label to keep.")
            if label := given.labels.get(image, now.label if image in kept else None):
                owner = self.owners.get(label, label)
                theirs = [holder for holder, mark in own if self._is_label(holder, mark)]
                said = {h: None for h in theirs if self.owners.get(h, h) != owner}
                is_sent = any(h == label and mark.time == given.when for h, mark in own)
                if not is_sent and (image in kept or now[:2] != (owner, user)):
                    said[label] = label != self.id
            if (other := given.denied.get(image)) and not (
                other in now.denied and any(h == other and not m.wanted for h, m in own)
            ):
                said[other] = False
            if image in cleared:
                said = {holder: None for holder, _ in own}
            yield from ((holder, image, wanted, user) for holder, wanted in said.items())

    def marks_to_undo(
        self, images: Iterable[str], user: str | None, when: float
    ) -> Iterator[NewMark]:
        """The marks that undo a user's round at `when`, for images they have not changed since.

        It never overrules what someone else has said since.
        """

        def own(marks: Sequence[tuple[str, Mark]]) -> set[tuple[str, bool | None]]:
            return {(holder, mark.wanted) for holder, mark in marks if mark.user == user}

        touched, searches = defaultdict[str, list[str]](list), {}
        for id_, search in self.searches.items():
            for image in {m.image for m in search.history if (m.user, m.time) == (user, when)}:
                touched[image].append(id_)
            rest = [mark for mark in search.history if mark.user != user or mark.time < when]
            searches[id_] = replace(search, history=rest)
        without = replace(self, searches=searches)
        now, then, before = self._by_image(), self.until(when)._by_image(), without._by_image()
        counting = without.verdicts(of_models=is_model(user))
        for image in (i for i in images if own(now[i]) == own(then[i])):
            yield from ((holder, image, None, user) for holder in touched[image])
            for holder, mark in before[image]:
                # Taking a mark back also clears the user's earlier ones there, and nameless ones.
                is_cleared = not standing([mark, Mark(image, None, 0, user, when)])
                label = counting.get(image, Verdict()).label
                agrees = holder not in self.owners or (
                    (self.owners[holder] == label) == self._is_label(holder, mark)
                )
                if holder in touched[image] and is_cleared and agrees:
                    yield holder, image, mark.wanted, mark.user
