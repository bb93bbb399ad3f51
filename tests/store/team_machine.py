"""Several users work on one collection, and after each step it says what a plain model says."""

import io
import shutil
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count

import numpy as np
import pytest
from sqlalchemy import MetaData

import likewise
from likewise.encoders.base import Encoder
from likewise.store import connect
from tests.store.acts import EITHER, act, some
from tests.store.team import Asked, RefusedError, Said, Team
from tests.support import save_photos

LIBRARY = {"a": range(15), "b": range(15, 30)}
USERS = ["ana", "ben", "admin"]
LABELLERS = "lena", "lou"
NAMES = ["barns", "Barns", "é/1", "'; --"]
FOLDERS, CUTS = [None, *LIBRARY], [0.5, 0.8]
#: Marks keep to a few images, so that they often meet.
IMAGES, PICKS = range(11, 19), range(100)
VERDICTS = ["yes", "no", "clear"]


class Pixels(Encoder):
    side = 16

    def __init__(self, size):
        super().__init__()
        self.name, self._size = f"Pixels{size}", (size, size)

    def encode_images(self, pictures):
        return np.array(
            [np.asarray(one.resize(self._size)).ravel() / 255 + 0.1 for one in pictures]
        )


def by(user):
    return None if user == "admin" else user


def pick(items, number):
    return items[number % len(items)]


class Machine:
    def __init__(self, place, scratch):
        self.place, self.scratch, self.root = place, scratch, scratch / "photos"
        self.library = {folder: [*numbers] for folder, numbers in LIBRARY.items()}
        for folder, numbers in LIBRARY.items():
            save_photos(self.root / folder, numbers)
        self.size, self.team, self.ticks, self.start = 2, Team(), count(1), time.time() - 10**5
        self.c = likewise.open(place, Pixels(self.size))
        self.c.index(self.root)
        self.ids = {int(image.paths[0].stem): image.id for image in self.c.sample(99)}
        self.search("ana", 12, None)
        self.mark(0, "ben", {15: "yes", 13: "no"}, late=False)
        self.save(0, "ana", "barns", None, 0.5, replace=False)

    def close(self):
        self.c.close()
        with closing(connect(self.place, create=False)) as database, database.write() as writer:
            (tables := MetaData()).reflect(writer)
            tables.drop_all(writer)
        shutil.rmtree(self.scratch)

    def path(self, folder):
        return folder and self.root / folder

    def tick(self, late=False):
        return 10 * next(self.ticks) - 35 * late + 100

    def both(self, in_model, in_product):
        """Either both refuse, or neither does."""
        try:
            expected = in_model()
        except RefusedError:
            with pytest.raises(likewise.LikewiseError):
                in_product()
            return None, None
        return expected, in_product()

    @act(3, user=USERS, example=IMAGES, folder=FOLDERS)
    def search(self, user, example, folder):
        found = self.c.search(like=self.ids[example], user=user, folder=self.path(folder))
        self.team.add(Asked(user, example, folder, id=found.id))

    @act(2, needs=lambda self: self.team.tags(), user=USERS, number=PICKS)
    def type_a_name(self, user, number):
        tag = pick(self.team.tags(), number)
        found = self.c.search(tag.name, user=user)
        assert found.matches() == self.c.tags[tag.name].matches()
        self.team.add(Asked(user, None, means=tag, id=found.id))

    @act(
        8,
        needs=lambda self: self.team.searches,
        number=PICKS,
        user=USERS,
        marks=some(IMAGES, VERDICTS),
        late=EITHER,
    )
    def mark(self, number, user, marks, late):
        """A late round was given a while ago, in a browser that was offline."""
        search, tick = pick(self.team.searches, number), self.tick(late)
        sides = {v: [self.ids[i] for i in marks if marks[i] == v] for v in ("yes", "no", "clear")}
        self.c.resume(search.id).mark(**sides, user=user, when=self.start + tick)
        for image, verdict in marks.items():
            self.team.mark(search, Said(tick, user, image, verdict))

    @act(needs=lambda self: self.team.searches, number=PICKS, user=USERS, example=IMAGES)
    def refine(self, number, user, example):
        old = pick(self.team.searches, number)
        self.search(user, example, None)
        (new := self.team.searches[-1]).marks = [s for s in old.standing() if s.image != example]
        self.c.resume(new.id).take_marks(self.c.resume(old.id))

    def by_example(self):
        return [search for search in self.team.searches if search.example is not None]

    @act(
        4,
        needs=by_example,
        number=PICKS,
        user=USERS,
        name=NAMES,
        folder=FOLDERS,
        cut=CUTS,
        replace=EITHER,
    )
    def save(self, number, user, name, folder, cut, replace):
        search = pick(self.by_example(), number)
        found = self.c.resume(search.id, user=user, folder=self.path(folder))
        tag, saved = self.both(
            lambda: self.team.save(search, user, name, folder, cut, replace),
            lambda: found.save(name, replace=replace, min_relevance=cut, by=by(user)),
        )
        if tag:
            tag.id = saved.id
            for earlier in (one for one in self.team.searches if one.id is None):
                earlier.id = self.c.tags.deleted()[0].id

    @act(needs=lambda self: self.team.tags(), number=PICKS, user=USERS, name=NAMES)
    def rename(self, number, user, name):
        real = self.c.tags[(tag := pick(self.team.tags(), number)).name]
        self.both(lambda: self.team.rename(tag, user, name), lambda: real.rename(name, by=by(user)))

    @act(needs=lambda self: self.team.tags(), number=PICKS, user=USERS)
    def delete(self, number, user):
        real = self.c.tags[(tag := pick(self.team.tags(), number)).name]
        self.both(lambda: self.team.delete(tag, user), lambda: real.delete(by=by(user)))

    @act(name=NAMES, user=USERS)
    def restore(self, name, user):
        self.both(
            lambda: self.team.restore(name, user), lambda: self.c.tags.restore(name, by=by(user))
        )

    @act(2, user=USERS)
    def forget_user(self, user):
        self.both(lambda: self.team.forget_user(user), lambda: self.c.forget(user=user))

    @act(needs=lambda self: self.team.searches, number=PICKS)
    def forget_search(self, number):
        search = pick(self.team.searches, number)
        self.both(lambda: self.team.forget_search(search), lambda: self.c.forget(search=search.id))

    @act(purge_between=EITHER)
    def move_the_library(self, purge_between):
        old, self.root = self.root, self.root.rename(self.scratch / f"moved{next(self.ticks)}")
        if purge_between:
            self.c.remove_folder(old)
            self.c.purge()
        self.c.index(self.root)

    @act()
    def reencode(self):
        self.size = 5 - self.size
        self.c.reencode(Pixels(self.size))

    @act(2, folder=[*LIBRARY])
    def add_photos(self, folder):
        self.library[folder] += (new := range(len(self.ids), len(self.ids) + 5))
        save_photos(self.root / folder, new)
        self.c.index(self.root)
        self.ids = {int(image.paths[0].stem): image.id for image in self.c.sample(999)}

    @act(3, method=["auto", "rca", "rca"])
    def learn(self, method):
        with suppress(likewise.LikewiseError):  # a log may be too small for a named method
            self.c.learn(method)

    @act(2, number=PICKS)
    def roll_back(self, number):
        with suppress(likewise.LikewiseError):  # and so it may be after a forget
            self.c.use_model(pick([None, *(model.version for model in self.c.models())], number))

    @act()
    def export_and_import(self):
        self.c.export_log(log := io.BytesIO())
        again = self.c.import_log(io.BytesIO(log.getvalue()))
        assert (again.searches, again.marks, self.c.check()) == (0, 0, [])
        root = shutil.copytree(self.root, self.scratch / f"copy{next(self.ticks)}")
        with likewise.open(f"{root}-collection", Pixels(self.size)) as other:
            other.index(root)
            other.import_log(io.BytesIO(log.getvalue()))
            self.compare(other, root)

    def check(self):
        self.compare(self.c, self.root)

    def compare(self, c, root):
        entries = {entry.id: entry for entry in c.searches(1000)}
        assert entries.keys() == {search.id for search in self.team.searches}
        for search in self.team.searches:
            entry, like = entries[search.id], [self.ids.get(search.example)]
            assert (entry.user, entry.like or [None]) == (search.user, like)
            assert entry.options["folder"] == (search.folder and str(root / search.folder))
            said = {(s.user, self.ids[s.image], s.verdict == "yes") for s in search.standing()}
            assert {(mark.user, mark.image, mark.wanted) for mark in entry.standing} == said
            assert {*entry.yes} == {self.ids[i] for i, v in search.verdicts().items() if v == "yes"}
            sides = Counter(image for image, _ in {one[1:] for one in said})
            assert entry.disputed.keys() == {image for image in sides if sides[image] == 2}
        facts = {said for search in self.team.searches for said in search.standing()}
        markers = {user: count for user, count in c.markers().items() if user not in LABELLERS}
        assert markers == Counter(said.user for said in facts)
        for real, deleted in ((c.tags.values(), False), (c.tags.deleted(), True)):
            expected = {(tag.id, tag.name, tag.user, tag.cut) for tag in self.team.tags(deleted)}
            found = {(t.id, t.name, t.maker, t.min_relevance) for t in real if not t.labelling}
            assert found == expected
        for tag in self.team.tags():
            allowed = {*self.library.get(tag.folder, self.ids)}
            noes = {image for image, verdict in tag.verdicts().items() if verdict == "no"}
            assert {int(hit.path.stem) for hit in c.tags[tag.name].matches(0)} == allowed - noes
