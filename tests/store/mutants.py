"""Take each fix out in turn, and see whether test_finished_work notices.

python -m tests.store.mutants [NAME]...
"""

import logging
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest

import likewise
from likewise.curating.labellings.audit import LabellingAudit
from likewise.exchange.log import fits as log_fits
from likewise.search.stored import fits
from likewise.store.log import audit_marks, audits, tags
from likewise.store.upkeep import merging
from tests.store.test_finished_work import run

RUNS = 10


def fitted_anew_when(has_changed):
    """As if a tag stored nothing, and followed the collection."""

    def mutate(patch):
        current, seen = fits.current, {}

        def drifting(context, now, subject, stored):
            key = id(context.store), subject.tag.search
            if stored and has_changed(seen.setdefault(key, now.state), now.state, stored, subject):
                return fits.made(context, now, subject, fits.regrounded(context, now, stored))
            return current(context, now, subject, stored)

        patch.setattr(fits, "current", drifting)

    return mutate


def replayed(patch):
    def follow(self, before):
        for answer in self._audit.standing:
            self._mark([answer], answer.user, time.time())

    patch.setattr(audit_marks.AuditMarkWriter, "follow", follow)


def overwritten(patch):
    forget = audits.forget

    def keeping_only_the_last(connection, user):
        for audit in audits._where(connection, audits.true()):
            last = {"answers": [*{one.image: one for one in audit.answers}.values()]}
            connection.execute(audits.audits.update().filter_by(id=audit.id), last)
        forget(connection, user)

    patch.setattr(audits, "forget", keeping_only_the_last)


def without(owner, name, stand_in):
    return lambda patch: patch.setattr(owner, name, stand_in)


def classes_are_anyones(patch):
    check = tags.check_allowed
    patch.setattr(tags, "check_allowed", lambda tag, by: tag.labelling or check(tag, by))


def judged_by_todays_classes(patch):
    tallies = LabellingAudit._tallies

    def now(self):
        live = {*self._store.labellings.classes(self.subject), self.subject}
        said = [a if a.value in live else a._replace(is_yes=False) for a in self._logged.answers]
        logged, self._logged = self._logged, replace(self._logged, answers=said)
        try:
            return tallies(self)
        finally:
            self._logged = logged

    patch.setattr(LabellingAudit, "_tallies", now)


def stored_though_refused(patch):
    label = likewise.Labelling.label

    def in_steps(self, labels, *, add=(), deny=None, **rest):
        when = label(self, labels, add=add, **rest)
        return label(self, {}, deny=deny) if deny else when

    patch.setattr(likewise.Labelling, "label", in_steps)


MUTANTS = {
    "learning changes a tag": fitted_anew_when(lambda old, new, *_: old.model != new.model),
    "new photos change a tag": fitted_anew_when(lambda old, new, *_: old.rows != new.rows),
    "a mark takes up the model": fitted_anew_when(lambda _, __, fit, its: fit.stamp != its.stamp),
    "an export leaves the fit": without(log_fits, "as_line", lambda *_: None),
    "a refit goes unnamed": without(fits, "announce", lambda *_: None),
    "answers are replayed": replayed,
    "answers make no marks": without(audit_marks.AuditMarkWriter, "follow", lambda *_: None),
    "answers are overwritten": overwritten,
    "new classes spoil answers": judged_by_todays_classes,
    "an import misnames classes": without(merging, "_placed", lambda tag, *_: tag),
    "a member undoes a merge": classes_are_anyones,
    "a refused request is stored": stored_though_refused,
}

if __name__ == "__main__":
    logging.lastResort = logging.NullHandler()
    likewise.Collection.index.__kwdefaults__["writing"] = False
    missed = []
    for name in sys.argv[1:] or MUTANTS:
        with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
            MUTANTS[name](patch)
            place, scratch = (Path(folder, one).resolve() for one in ("collection", "scratch"))
            try:
                run(place, scratch, range(RUNS))
            except (AssertionError, pytest.fail.Exception, likewise.LikewiseError) as error:
                frame = pytest.ExceptionInfo.from_exception(error).traceback
                found = [entry.name for entry in frame if "tests" in str(entry.path)]
                seed, *steps = error.__notes__[-1].splitlines()
                print(f"Found: {name}, in {found[-1]}. {seed} {len(steps)} steps", flush=True)
            else:
                missed.append(name)
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)
