"""After each act of a team, whatever the act did not name is as it was.

For a long run, set LIKEWISE_TEST_RUNS to a few dozen. `python -m tests.store.mutants` shows which
faults it finds.
"""

import io
import logging
import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

import pytest

import likewise
from tests.store.acts import EITHER, act, play, some
from tests.store.team import Said
from tests.store.team_machine import IMAGES, LABELLERS, PICKS, USERS, Machine, Pixels, by, pick
from tests.support import ids

SHELF = "shelf"


@dataclass
class Audited:
    """A plain account of an audit. Its `subject` is a tag of the plain model, or the labelling."""

    id: str
    subject: object
    images: list
    #: Each is a time, a user, an image and a value.
    answers: list = field(default_factory=list)


class FinishedWork(Machine):
    def __init__(self, place, scratch):
        super().__init__(place, scratch)
        self.notices, self.listener = io.StringIO(), logging.StreamHandler()
        self.listener.setStream(self.notices)
        logging.getLogger("likewise").addHandler(self.listener)
        #: By the id of each tag, labelling and audit: what it was told, and what it gave then.
        self.before, self.refreshed, self.may_refit, self.audits = {}, set(), False, []
        #: Every label, and the class that each class now counts for. None if it was removed.
        self.labels, self.classes = [], {name: name for name in ("red", "green", "blue")}
        starts = {name: [self.ids[number]] for number, name in enumerate(self.classes)}
        self.shelf = self.c.labelling(SHELF, starts, user="lena").id
        self.labels = [Said(0, "lena", number, name) for number, name in enumerate(self.classes)]
        self.draw_an_audit(0)
        self.draw_an_audit(1)
        self.check()

    def close(self):
        logging.getLogger("likewise").removeHandler(self.listener)
        super().close()

    def job(self, user="lena", c=None):
        return (c or self.c).labelling(self.shelf, user=user)

    def live(self):
        return [name for name, owner in self.classes.items() if owner == name]

    def given(self):
        """Each labelled image's class."""
        last = {(said.user, said.image): said for said in sorted(self.labels, key=lambda s: s.time)}
        counting = sorted(last.values(), key=lambda said: said.time)
        return {s.image: self.classes[s.verdict] for s in counting if self.classes.get(s.verdict)}

    # Only these three may fit a tag again, and must then name it.

    @act(2, user=USERS)
    def forget_user(self, user):
        self.may_refit = True
        super().forget_user(user)
        for audit in self.audits:
            audit.answers = [answer for answer in audit.answers if answer[1] != user]

    @act(needs=lambda self: self.team.searches, number=PICKS)
    def forget_search(self, number):
        self.may_refit = True
        super().forget_search(number)

    @act()
    def reencode(self):
        self.may_refit = True
        super().reencode()

    @act(2, number=PICKS, user=USERS, undo=EITHER)
    def refresh(self, number, user, undo):
        real = pick([self.job(), *(self.c.tags[tag.name] for tag in self.team.tags())], number)
        if by(user) not in (None, real.maker):
            with pytest.raises(likewise.NotAllowedError):
                real.refresh(by=user)
            return
        before, told = self.members(real), real.refresh(dry_run=True)
        assert self.members(real) == before
        assert real.refresh(by=by(user)) == told
        joined, left = ({(hit.id, hit.label) for hit in hits} for hits in told)
        assert self.members(real) == before - left | joined
        self.refreshed.add(real.id)
        if undo and any(told):
            real.undo_refresh()
            assert self.members(real) == before

    def members(self, real):
        if isinstance(real, likewise.Tag):
            return {(hit.id, None) for hit in real.matches()}
        return {(hit.id, hit.label) for hit in real.labels() if hit.label}

    @act(2, needs=lambda self: self.team.tags(), number=PICKS, image=range(19, 30))
    def mark_and_take_it_back(self, number, image):
        """The model that it rests on stays, whatever has been learned since."""
        tag = self.c.tags[pick(self.team.tags(), number).name]
        search, model = tag.search("lou"), tag.search().model
        if self.ids[image] not in search.entry.marks:
            search.mark(no=self.ids[image])
            assert search.model == model
            search.mark(clear=self.ids[image])
            self.refreshed.add(tag.id)

    @act(3, user=LABELLERS, labels=some(IMAGES, PICKS), is_spoilt=EITHER)
    def label(self, user, labels, is_spoilt):
        given, tick = {image: pick(self.live(), n) for image, n in labels.items()}, self.tick()
        asked = {self.ids[image]: name for image, name in given.items()}
        if is_spoilt:
            with pytest.raises(likewise.NotFoundError):
                self.job(user).label(asked, add=["never"], deny={self.ids[29]: "no class"})
            return
        self.job(user).label(asked, when=self.start + tick)
        self.labels += [Said(tick, user, image, name) for image, name in given.items()]

    @act(user=LABELLERS, image=IMAGES)
    def split_a_class(self, user, image):
        name, tick = f"class {len(self.classes)}", self.tick()
        self.job(user).label({self.ids[image]: name}, add=[(name, None)], when=self.start + tick)
        self.classes[name] = name
        self.labels.append(Said(tick, user, image, name))

    @act(2, needs=lambda self: len(self.live()) > 2, number=PICKS, undo=EITHER)
    def merge(self, number, undo):
        """Only the labelling's maker undoes that, whoever added the class."""
        into, name, job = "red", pick(self.live()[1:], number), self.job()
        job.merge(name, into, by="lena")
        with pytest.raises(likewise.NotAllowedError):
            self.c.tags.restore(f"{job.name}/{name}", by="lou")
        if undo:
            self.c.tags.restore(f"{job.name}/{name}", by="lena")
        else:
            self.classes[name] = into

    @act()
    def rename_the_labelling_and_import_a_class(self):
        """The class comes from a copy of the collection, where the labelling has its old name."""
        self.c.copy_to(place := self.scratch / f"twin{next(self.ticks)}")
        with likewise.open(place, Pixels(self.size)) as twin:
            self.job(c=twin).add(name := f"class {len(self.classes)}")
            twin.export_log(log := io.BytesIO())
        self.job().rename(f"{SHELF} {next(self.ticks)}")
        self.c.import_log(io.BytesIO(log.getvalue()))
        self.classes[name] = name

    @act(2, number=PICKS)
    def draw_an_audit(self, number):
        subject = pick([SHELF, *self.team.tags()], number)
        real = self.job() if subject is SHELF else self.c.tags[subject.name]
        audit = real.audit(3, seed=number)
        self.audits.append(Audited(audit.id, subject, ids(audit.images)))

    def standing_audits(self):
        return [a for a in self.audits if a.subject is SHELF or a.subject in self.team.searches]

    @act(
        6,
        needs=standing_audits,
        number=PICKS,
        user=USERS,
        who=LABELLERS,
        values=lambda rng: rng.choices(PICKS, k=rng.randint(1, 4)),
        late=EITHER,
    )
    def answer(self, number, user, who, values, late):
        audit = pick(self.standing_audits(), number)
        user, tick = (who, self.tick()) if audit.subject is SHELF else (user, self.tick(late))
        real, numbers = self.c.audit(audit.id, user=user), {i: n for n, i in self.ids.items()}
        if audit.subject is SHELF:
            said = {i: pick(real.classes, n) for i, n in zip(audit.images, values, strict=False)}
            real.label(said, when=self.start + tick)
            self.labels += [Said(tick, user, numbers[i], name) for i, name in said.items()]
        else:
            said = {i: pick(["yes", "no"], n) for i, n in zip(audit.images, values, strict=False)}
            sides = {side: [i for i in said if said[i] == side] for side in ("yes", "no")}
            real.mark(**sides, when=self.start + tick)
            for image, verdict in said.items():
                self.team.mark(audit.subject, Said(tick, user, numbers[image], verdict))
        audit.answers += [(tick, user, image, value) for image, value in said.items()]

    @act(needs=standing_audits, number=PICKS, user=USERS, more=EITHER)
    def finish_or_extend(self, number, user, more):
        real = self.c.audit((audit := pick(self.standing_audits(), number)).id, user=user)
        if more and real.reserve:
            real.extend(1)
            audit.images += ids(real.images[len(audit.images) :])
        else:
            real.finish()
        self.before.pop(audit.id, None)

    @act(needs=lambda self: self.team.tags(), number=PICKS)
    def overrule_answers_and_be_forgotten(self, number):
        self.draw_an_audit(1 + number % len(self.team.tags()))
        for user, value in (("ana", 0), ("cy", 1)):
            self.answer(-1, user, None, [value] * 2, late=False)
        self.forget_user("cy")

    @act(needs=lambda self: len(self.live()) > 2)
    def answer_rightly_and_merge(self):
        self.draw_an_audit(0)
        audit, live = self.audits[-1], self.live()
        real, labels = self.c.audit(audit.id), {hit.id: hit.label for hit in self.job().labels()}
        real.extend(6)
        audit.images = ids(real.images)
        self.answer(-1, None, "lou", [live.index(labels[i] or "red") for i in audit.images], False)
        self.check()
        self.merge(0, undo=False)

    def work(self, c):
        """Each piece of work: its id, its name, what it has been told, and what it gives."""
        for tag in self.team.tags():
            real, told = c.tags[tag.name], (tag.verdicts(), tag.folder, tag.cut)
            matches = {*ids(real.matches())}
            gives = {hit.id: (hit.id in matches, hit.relevance) for hit in real.matches(0)}
            yield tag.id, tag.name, told, gives
        job = self.job(c=c)
        gives = {hit.id: (hit.label, hit.relevance) for hit in job.labels()}
        yield job.id, job.name, ([*self.labels], {**self.classes}), gives
        for audit in self.standing_audits():
            real = c.audit(audit.id)
            figures = real.summary()["figures"].items()
            yield audit.id, None, [*audit.answers], {name: (its, 0) for name, its in figures}

    def check(self):
        super().check()
        now, notices = {id_: rest for id_, *rest in self.work(self.c)}, self.notices.getvalue()
        for id_, (name, told, gives) in now.items():
            is_named = f"{name!r} was fitted anew" in notices
            _, told_before, gave = self.before.get(id_, (None, None, {}))
            assert not is_named or self.may_refit or told_before is None, notices
            if told == told_before and not is_named and id_ not in self.refreshed:
                assert_same({key: gives.get(key) for key in gave}, gave)
        self.before, self.refreshed, self.may_refit = now, set(), False
        self.notices.truncate(self.notices.seek(0))

    def compare(self, c, root):
        super().compare(c, root)
        job = self.job(c=c)
        labelled = {int(hit.path.stem): hit.label for hit in job.labels() if hit.marked}
        assert (labelled, job.classes) == (self.given(), self.live())
        for audit in self.standing_audits():
            real, last = c.audit(audit.id), {i: user for _, user, i, _ in sorted(audit.answers)}
            assert (ids(real.images), real.judges) == (audit.images, Counter(last.values()))
        if c is not self.c:  # it has imported the log
            for (*_, theirs), (*_, ours) in zip(self.work(c), self.work(self.c), strict=True):
                assert_same(theirs, ours)


def assert_same(first, second):
    """Each has a verdict and a relevance for some images."""
    assert first.keys() == second.keys()
    for key, (verdict, relevance) in second.items():
        assert first[key] == (verdict, pytest.approx(relevance, abs=1e-3)), key


def run(place, scratch, seeds):
    for seed in seeds:
        with closing(FinishedWork(place, scratch)) as machine:
            play(machine, seed)


def test_nothing_changes_that_an_act_did_not_name(place, tmp_path):
    """The two databases get different programs."""
    is_postgres = isinstance(place, str)
    runs = int(os.environ.get("LIKEWISE_TEST_RUNS", 1 if is_postgres else 2))
    run(place, tmp_path.resolve() / "scratch", range(is_postgres, 2 * runs, 2))
