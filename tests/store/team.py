"""A plain model of who said what, and of which tag is which. It knows nothing of Likewise."""

from dataclasses import dataclass, field, replace
from itertools import count


class RefusedError(Exception):
    pass


@dataclass(frozen=True)
class Said:
    time: int
    user: str
    image: int
    verdict: str


@dataclass
class Asked:
    user: str | None
    example: int | None
    folder: str | None = None
    marks: list[Said] = field(default_factory=list)
    #: The tag whose name it is.
    means: "Asked | None" = None
    name: str | None = None
    cut: float = 0.5
    #: 0 for a live tag. Otherwise, the order of deletion.
    deleted: int = 0
    id: str | None = None

    __eq__, __hash__ = object.__eq__, object.__hash__

    def standing(self, until=float("inf")):
        marks = sorted((said for said in self.marks if said.time <= until), key=lambda s: s.time)
        last = {(said.user, said.image): said for said in marks}
        return [said for said in marks if said in last.values() and said.verdict != "clear"]

    def verdicts(self, until=float("inf")):
        return {said.image: said.verdict for said in self.standing(until)}

    def is_news(self, new):
        own = [
            s.verdict for s in self.standing(new.time) if (s.user, s.image) == (new.user, new.image)
        ]
        if new.verdict == "clear":
            return bool(own)
        return own != [new.verdict] or self.verdicts(new.time)[new.image] != new.verdict


class Team:
    def __init__(self):
        self.searches, self._deletions = [], count(1)

    def tags(self, deleted=False):
        return [one for one in self.searches if one.name and bool(one.deleted) == deleted]

    def named(self, name):
        return next((tag for tag in self.tags() if tag.name.lower() == name.lower()), None)

    def add(self, search):
        self.searches.append(search)
        return search

    def mark(self, search, said):
        tag = search.means if search.means in self.tags() else None
        holders = [search, *filter(None, [tag])]
        if any(holder.is_news(said) for holder in holders):
            for holder in holders:
                holder.marks.append(said)

    def save(self, search, user, name, folder, cut, may_replace):
        """Returns the tag."""
        holder = self.named(name)
        if holder is search:
            if (folder, cut) != (search.folder, search.cut):
                self._allow(search, user)
                self._set_aside(self.add(replace(search, marks=search.standing(), id=None)))
                search.folder, search.cut = folder, cut
            return search
        if holder and not may_replace:
            raise RefusedError
        if holder:
            self.delete(holder, user)
        if search.name or search.user != user:
            search = self.add(Asked(user, search.example, marks=search.standing()))
        search.name, search.folder, search.cut = name, folder, cut
        return search

    def rename(self, tag, user, name):
        if self.named(name) not in (None, tag):
            raise RefusedError
        self._allow(tag, user)
        tag.name = name

    def delete(self, tag, user):
        self._allow(tag, user)
        self._set_aside(tag)

    def restore(self, name, user):
        gone = [tag for tag in self.tags(deleted=True) if tag.name.lower() == name.lower()]
        if not gone:
            raise RefusedError
        self._allow(tag := max(gone, key=lambda tag: tag.deleted), user)
        if holder := self.named(name):
            self.delete(holder, user)
        tag.deleted = 0

    def forget_user(self, user):
        if not any(s.user == user or user in (m.user for m in s.marks) for s in self.searches):
            raise RefusedError
        for search in list(self.searches):
            search.marks = [said for said in search.marks if said.user != user]
            if search.user == user:
                search.user = None
                if not (search.marks or search in self.tags()):
                    self.searches.remove(search)

    def forget_search(self, search):
        if search in self.tags():
            raise RefusedError
        self.searches.remove(search)

    def _set_aside(self, tag):
        tag.deleted = next(self._deletions)

    def _allow(self, tag, user):
        if user not in ("admin", tag.user):
            raise RefusedError
