"""What the log holds: searches, marks and tags.

A mark is a fact: who said what of which image, and when. It is stored once. A search *holds* the
marks that were made in it, and any that it took over from another.
"""

import secrets
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from likewise.common import limits
from likewise.common.arrays import Floats
from likewise.records.results import Box

#: An image's id, or a picture from outside as {"encoder": its name, "vector": its numbers}.
#: One from a folder of examples also has its "path", and one that was cut from an image of the
#: collection has that "image" and the "box".
Example = str | dict[str, Any]
#: How likely an unmarked match must be, unless a tag or a caller says otherwise.
USUAL_CUT = 0.5
#: The prefix of a model's user name, so that every list and export shows who made its marks.
MODEL = "model-labelled:"


def is_model(user: str | None) -> bool:
    return user is not None and user.startswith(MODEL)


def id_of(example: Example) -> str:
    """An image's id, or "" for a picture from outside."""
    return example if isinstance(example, str) else ""


def ids_in(examples: Iterable[Example]) -> list[str]:
    return list(filter(None, map(id_of, examples)))


def outside_of(examples: Iterable[Example]) -> list[dict[str, Any]]:
    return [example for example in examples if isinstance(example, dict)]


def outside_vector(example: Example | None, encoder: str, width: int | None) -> Floats | None:
    """The vector of an example from outside, unless another encoder made it."""
    if not isinstance(example, dict):
        return None
    fits = example["encoder"] == encoder and len(example["vector"]) == width
    return np.array(example["vector"], np.float32) if fits else None


def key(name: str) -> str:
    """Two names of tags or classes are the same if their keys are."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def new_id() -> str:
    return secrets.token_hex(6)


class Mark(NamedTuple):
    image: str
    #: None takes the user's mark back.
    wanted: bool | None
    round: int
    user: str | None
    time: float
    #: Where the image stood in the list that the user saw, from 1.
    rank: int | None = None
    #: Its place in the whole log, once it is stored.
    number: int = 0
    #: Where a yes pointed.
    box: Box | None = None
    #: The search in which it was made.
    search: str = ""

    def as_entry(self, holder: str) -> dict[str, object]:
        """The mark as it stands in the exported history of a search."""
        entry = self._asdict()
        del entry["number"], entry["box"], entry["search"]
        origin = {} if self.search == holder else {"search": self.search}
        return entry | ({"box": self.box} if self.box else {}) | origin


class Answers(NamedTuple):
    """A round of marks, as one user gives it."""

    wanted: Mapping[str, bool | None]
    user: str | None = None
    ranks: Mapping[str, int] = {}
    boxes: Mapping[str, Box] = {}
    #: When it was given, if that was not just now.
    when: float | None = None


def standing(history: Iterable[Mark], *, repeats: bool = False) -> list[Mark]:
    """Each user's last mark on each image, oldest first. With `repeats`, as often as it was given.

    Users take back their own marks. A mark with no name is any person's to take back, and someone
    with no name takes back everyone's.
    """
    said: dict[str, list[Mark]] = {}
    for mark in history:
        kept = [old for old in said.get(mark.image, ()) if not _is_undone(old, mark, repeats)]
        said[mark.image] = kept if mark.wanted is None else [*kept, mark]
    return [mark for marks in said.values() for mark in marks]


def _is_undone(old: Mark, new: Mark, repeats: bool) -> bool:
    is_cleared = new.wanted is None and None in (old.user, new.user) and not is_model(new.user)
    return (old.user == new.user and not (repeats and old.wanted == new.wanted)) or is_cleared


def time_of(given: float | None, earlier: Iterable[float]) -> float:
    """When something was said: at the `given` time if it was held up, and otherwise now."""
    now, latest = time.time(), max(earlier, default=0)
    # If the clock was set back, a new mark must still be later than the earlier ones.
    return latest + 1e-6 if latest >= now else min(given or now, now)


@dataclass
class LoggedSearch:
    id: str
    user: str | None = None
    time: float = field(default_factory=time.time)
    text: str | None = None
    like: list[Example] = field(default_factory=list)
    unlike: list[Example] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    model: int | None = None
    shown: list[str] = field(default_factory=list)
    #: The marks that it holds, oldest first.
    history: list[Mark] = field(default_factory=list)
    #: The id of the tag that its words named when the search began.
    tag: str | None = None

    @property
    def round(self) -> int:
        return max((mark.round for mark in self.history), default=0)

    @property
    def standing(self) -> list[Mark]:
        return standing(self.history)

    @property
    def marks(self) -> dict[str, Mark]:
        """The mark that counts for each image: the latest that stands, and a person's if any."""
        in_turn = sorted(self.standing, key=lambda mark: not is_model(mark.user))
        return {mark.image: mark for mark in in_turn}

    @property
    def proposed(self) -> list[Mark]:
        """The marks of models on images that no person has marked, or given as an example."""
        given = () if is_model(self.user) else self.examples
        return [m for m in self.marks.values() if is_model(m.user) and m.image not in given]

    @property
    def disputed(self) -> dict[str, list[Mark]]:
        """The standing marks of each image of which one person says yes and another no."""
        by_image: dict[str, list[Mark]] = {}
        for mark in self.heard_by(None).standing:
            by_image.setdefault(mark.image, []).append(mark)
        return {i: its for i, its in by_image.items() if len({m.wanted for m in its}) > 1}

    @property
    def yes(self) -> list[str]:
        return [image for image, mark in self.marks.items() if mark.wanted]

    @property
    def no(self) -> list[str]:
        return [image for image, mark in self.marks.items() if not mark.wanted]

    @property
    def markers(self) -> Counter[str | None]:
        """How many of the standing marks each user gave."""
        return Counter(mark.user for mark in self.standing)

    @property
    def images(self) -> list[str]:
        """The images that are examples, or have been marked."""
        return list(dict.fromkeys(self.examples + [mark.image for mark in self.history]))

    @property
    def examples(self) -> list[str]:
        """The ids of the examples and counter-examples that are images of the collection."""
        return ids_in(self.like + self.unlike)

    def as_line(self) -> dict[str, object]:
        """The search as it stands in an exported log."""
        keys = "id", "user", "text", "like", "unlike", "yes", "no", "time", "model", "options"
        line = {key: getattr(self, key) for key in keys} | ({"tag": self.tag} if self.tag else {})
        return line | {"history": [mark.as_entry(self.id) for mark in self.history]}

    def holding(self, marks: Iterable[Mark]) -> Self:
        """The same search with these marks too. Their numbers settle a tie in time."""
        held = {mark.number for mark in self.history}
        history = self.history + [m for m in marks if not m.number or m.number not in held]
        return replace(self, history=sorted(history, key=lambda m: (m.time, m.number or np.inf)))

    def until(self, moment: float) -> Self:
        return replace(self, history=[mark for mark in self.history if mark.time <= moment])

    def heard_by(self, user: str | None) -> Self:
        """The search as it counts for this user.

        A model's marks count only for that model, and never on a person's examples.
        """
        given = () if is_model(self.user) else self.examples
        kept = [
            mark
            for mark in self.history
            if not is_model(mark.user) or (mark.user == user and mark.image not in given)
        ]
        return self if len(kept) == len(self.history) else replace(self, history=kept)

    def fork(self, user: str | None) -> Self:
        """Another search, which asks the same and holds the marks that stand."""
        twin = replace(self, id=new_id(), user=user, time=time.time(), history=[])
        return twin.holding(self.standing)

    def news(self, answers: Answers, others: Sequence["LoggedSearch"] = ()) -> list[Mark]:
        """New marks for the answers that change this search, or one of the `others`."""
        holders, user = [self, *others], answers.user
        round_ = self.round + 1
        when = time_of(answers.when, (one.history[-1].time for one in holders if one.history))
        given = [
            Mark(i, wanted, round_, user, when, answers.ranks.get(i), 0, answers.boxes.get(i))
            for i, wanted in answers.wanted.items()
        ]
        changed = {image for one in holders for image in one.until(when)._changed_by(given)}
        new = [mark._replace(search=self.id) for mark in given if mark.image in changed]
        for one in holders if new else ():
            check_count(sum(mark.user == user for mark in one.history) + len(new))
        return new

    def _changed_by(self, marks: Iterable[Mark]) -> Iterator[str]:
        by_image: dict[str, list[Mark]] = {}
        for old in self.standing:
            by_image.setdefault(old.image, []).append(old)
        for mark in marks:
            before = by_image.get(mark.image, [])
            if _effect(before, mark.user) != _effect(standing([*before, mark]), mark.user):
                yield mark.image


def _effect(marks: Sequence[Mark], user: str | None) -> object:
    """What an image's standing marks say: who has spoken, what counts, and the user's own word."""
    own = [(mark.wanted, mark.box) for mark in marks if mark.user == user]
    return {mark.user for mark in marks}, [mark.wanted for mark in marks[-1:]], own


def check_count(marks: int) -> None:
    """The limit is for each user, so that nobody can use up what others need."""
    limits.at_most(marks, limits.MARKS_PER_SEARCH, "marks by one user in one search")


def each_mark_once(searches: Iterable[LoggedSearch]) -> Iterator[LoggedSearch]:
    """The searches with people's standing marks. A shared mark stays only in the first.

    All that learns from the log reads it so. What a model marked or gave as an example is left out.
    """
    seen: set[int] = set()
    for search in (one.heard_by(None) for one in searches):
        search = replace(search, like=[], unlike=[]) if is_model(search.user) else search
        new = {mark.number for mark in search.standing} - seen
        seen |= new
        yield replace(search, history=[mark for mark in search.history if mark.number in new])


class TagInfo(NamedTuple):
    """A tag has a search of its own, which holds its query, its filters and its marks."""

    name: str
    #: The id of that search, which is the tag's id too.
    search: str
    time: float
    #: It recalls the marks of other searches only up to this time.
    heard: float
    #: How likely an unmarked match must be.
    cut: float = USUAL_CUT
    #: The rows from this one on are new.
    reviewed: int = 0
    #: When it was deleted or replaced.
    deleted: float | None = None
    #: The names that it had before.
    former: Sequence[str] = ()
    #: The user of its search, or for a class that of its labelling's.
    maker: str | None = None
    #: The id of the labelling that it is a class of. A labelling's own row has its own id here.
    labelling: str | None = None
    #: The id of the class that it was merged into, when it was deleted.
    merged: str | None = None

    @property
    def is_labelling(self) -> bool:
        return self.labelling == self.search

    @property
    def kind(self) -> str:
        return "labelling" if self.is_labelling else "class" if self.labelling else "tag"


class Substitute(NamedTuple):
    """What takes the place of an image or an example whose own vector is gone."""

    #: The images that were nearest to it when the encoder was last changed.
    images: list[str]
    #: A vector for it, in the form of an example from outside.
    kept: dict[str, Any] | None = None
