"""Store an audit's answers as marks or labels, dated so that they overrule no later one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from likewise.records.audits import Answer, LoggedAudit
from likewise.records.labellings import LabelRound
from likewise.records.log import Answers
from likewise.store.databases.base import Database
from likewise.store.log import label_marks, marks, searches, tags


class AuditMarkWriter:
    """`tag` is the id of a tag that the audited search names, and so teaches."""

    def __init__(
        self, database: Database, connection: Connection, audit: LoggedAudit, tag: str | None
    ) -> None:
        self._connection, self._parts = connection, (database, connection)
        self._audit, self._tag, self._taught = audit, tag, tag or audit.search
        taught = tags.with_id(connection, self._taught)
        self._labelling = taught and taught.labelling

    def follow(self, before: LoggedAudit) -> None:
        """Bring the marks in line with what has been answered, or taken back, since `before`."""
        old, standing = {*before.answers}, self._audit.standing
        new = [answer for answer in self._audit.answers if answer not in old]
        undone = {(one.image, one.user): one.time for one in new if one.value is None}
        for answer in {*before.standing} - {*standing}:
            if when := undone.get((answer.image, answer.user)):
                self._undo(answer, when)
        rounds, marked = defaultdict(list), self._last_marked(standing)
        for answer in standing:
            # The answers of an unfinished audit from format 5 have no marks yet.
            if answer not in old or marked.get((answer.image, answer.user), 0) < answer.time:
                rounds[answer.user, answer.time].append(answer)
        for (user, when), answers in rounds.items():
            self._mark(answers, user, when)

    def _last_marked(self, answers: Sequence[Answer]) -> dict[tuple[str, str | None], float]:
        """When each user last said anything of each of these images."""
        held = marks.on_images(self._connection, (answer.image for answer in answers))
        _, classes = label_marks.family(self._connection, self._audit.search)
        its = (m for id_ in (self._audit.search, *(t.search for t in classes)) for m in held[id_])
        return {(m.image, m.user): m.time for m in sorted(its, key=lambda mark: mark.time)}

    def _mark(self, answers: Sequence[Answer], user: str | None, when: float) -> None:
        is_label = self._labelling == self._audit.search
        if is_label:
            given = {answer.image: str(answer.value) for answer in answers}
        else:
            wanted = {answer.image: answer.value is True for answer in answers}
            marked = Answers(wanted, user, when=when)
            searches.mark(*self._parts, self._audit.search, marked, self._tag)
            given = {image: self._taught for image in wanted if wanted[image]}
        # A yes for one class takes the place of a yes for another.
        if self._labelling:
            labelling = label_marks.read(self._connection, self._labelling, given)
            given = {image: id_ for image, id_ in given.items() if id_ in labelling.searches}
            kept = given if is_label else ()
            label_marks.give(*self._parts, labelling, LabelRound(given, user, when, kept=kept))

    def _undo(self, answer: Answer, when: float) -> None:
        """Put back what the user had said before, unless they have said something else since."""
        image, user = answer.image, answer.user
        if self._labelling:
            labelling = label_marks.read(self._connection, self._labelling, [image])
            label_marks.undo(*self._parts, labelling, [image], user, answer.time, when)
        if self._labelling and not self._tag:
            return
        [search] = searches.several(self._connection, [self._audit.search], [image])
        if [mark.wanted for mark in search.standing if mark.user == user] == [answer.value]:
            rest = [mark for mark in search.history if mark.user != user or mark.time < answer.time]
            old = replace(search, history=rest).marks.get(image)
            back = Answers({image: None}, user, when=when)
            if old and old.user in (user, None):
                boxes = {image: old.box} if old.box else {}
                back = back._replace(wanted={image: old.wanted}, boxes=boxes)
            searches.mark(*self._parts, search.id, back, None if self._labelling else self._tag)
