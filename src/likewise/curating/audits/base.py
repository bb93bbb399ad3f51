"""The base class of audits: the sample, its answers, and the report."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, ClassVar, TypeVar

import numpy as np

from likewise.common import limits
from likewise.common.arguments import Name, as_count, as_list, as_name
from likewise.common.arrays import Bools
from likewise.common.messages import counted
from likewise.context import Context
from likewise.curating.audits.intervals import Figure, Tally, answers_to_halve, interval
from likewise.errors import LikewiseError
from likewise.records.audits import Answer, Draw, LoggedAudit
from likewise.records.hit_list import Hits
from likewise.records.log import is_model, time_of
from likewise.records.results import Hit, Interval
from likewise.search.marking import checked_time
from likewise.store import Store, names

#: For each image: what was answered, and whether that counts as a yes. See `Answer`.
Said = Mapping[str, tuple[bool | str | None, bool | None]]


class Audit:
    """Its figures are for the result as it was when the sample was drawn.

    Each answer is stored at once, and is a mark or a label too.
    """

    _FIGURES: ClassVar[tuple[str, ...]]

    def __init__(self, context: Context, logged: LoggedAudit, user: str | None) -> None:
        self._context, self._store, self._logged = context, context.store, logged
        self.id, self.time, self.drawn_by = logged.id, logged.time, logged.user
        #: The id of the search, tag or labelling that it measures.
        self.subject = logged.search
        #: Who answers.
        self.user = user

    @property
    def question(self) -> str:
        """What is to be judged of each image."""
        return self._logged.question or self._asked()[0]

    @property
    def examples(self) -> Hits:
        """Some images that show what is meant, where words alone do not say it."""
        return self._hits(self._logged.examples if self._logged.question else self._asked()[1])

    @property
    def images(self) -> Hits:
        """To be judged in this order. They carry no score, so that the judge is not biased."""
        return self._hits([draw.image for draw in self._logged.sample])

    @property
    def unanswered(self) -> Hits:
        """For a person, that includes what only a model has answered."""
        return self._hits(self._left())

    def _left(self) -> list[str]:
        said = self._logged.counting
        done = {i for i, answer in said.items() if is_model(self.user) or not is_model(answer.user)}
        return [draw.image for draw in self._logged.sample if draw.image not in done]

    def _hits(self, ids: Sequence[str]) -> Hits:
        images = self._store.images.by_id(ids)
        return Hits((Hit.of(images[i], 0, 0.5) for i in ids if i in images), self._context.picture)

    @property
    def size(self) -> int:
        return self._logged.size

    @property
    def reserve(self) -> int:
        """By how many images it can still be extended."""
        return len(self._logged.draws) - self.size

    @property
    def judges(self) -> dict[str | None, int]:
        """How many of the answers that count each user gave."""
        return Counter(answer.user for answer in self._logged.counting.values())

    @property
    def stale(self) -> str | None:
        """What has changed since it was drawn, its own answers aside. None if nothing has."""
        if (now := self._basis_or_none(self.size)) is None:
            return "it is gone, or can no longer be worked out"
        changed = [name for name, was in self._logged.basis.items() if now.get(name, was) != was]
        return f"the {' and the '.join(changed)} changed since" if changed else None

    def extend(self, k: int) -> None:
        """Add up to `k` images to be judged, drawn from the result as it was then."""
        count = checked_size(k)
        if not self.reserve:
            raise LikewiseError("This audit has no more images to add. Draw a new sample.")
        size = self.size + min(count, self.reserve)
        # The hash of the marks leaves out the sample, so a larger sample needs another hash.
        before, after = (self._basis_or_none(one) or {} for one in (self.size, size))

        def grow(logged: LoggedAudit) -> None:
            if size > logged.size:
                logged.note_look()
                same = {name: after[name] for name, _ in logged.basis.items() & before.items()}
                logged.size, logged.basis = size, logged.basis | same

        self._change(grow)

    def finish(self) -> None:
        """Stop here. Anyone may still go on, and the intervals then allow for this look."""
        self._change(LoggedAudit.note_look)

    def undo(self, images: Name | Iterable[Name], *, when: float | None = None) -> None:
        """Take back your last answer for each of these images, and the mark that it made."""
        self._answer(dict.fromkeys(names.require(self._store, as_list(images)), (None, None)), when)

    @property
    def shown(self) -> list[str]:
        """The last list that this user saw of its subject, if that was from this audit."""
        return self._store.lists.get(self.subject, self.user, self.id) or []

    def remember_list(self, hits: Sequence[Hit]) -> None:
        """Store the list by whose numbers this user can answer."""
        self._store.lists.put(self.subject, self.user, list(map(as_name, as_list(hits))), self.id)

    def outline(self) -> dict[str, Any]:
        """What it is and how far it has got, as plain values. That needs no ranking."""
        keys = "id", "subject", "question", "time", "drawn_by", "size", "reserve"
        judges = {user or "": count for user, count in self.judges.items()}
        return {key: getattr(self, key) for key in keys} | {"judges": judges}

    def summary(self) -> dict[str, Any]:
        """All that it found, as plain values."""
        figures = {name: getattr(self, name) for name in self._FIGURES if self.judges}
        stale = self.stale
        return self.outline() | {"stale": stale, "figures": figures, "text": self._text(stale)}

    def __str__(self) -> str:
        return self._text(self.stale if self.judges else None)

    def _text(self, stale: str | None) -> str:
        moment = f"{datetime.fromtimestamp(self.time):%Y-%m-%d %H:%M}"
        lines = [f"Audit {self.id}, as of {moment}: {self.question}"]
        drawn = f"{counted(self.size, 'image')} drawn at random."
        if not self.judges:
            return f"{lines[0]}\n{drawn} None is answered yet."
        lines += [*self._findings(), f"{drawn} Answers: {_by_user(self.judges)}."]
        counting = self._logged.counting
        others = (a.user for a in self._logged.standing if a.value != counting[a.image].value)
        if overruled := Counter(others):
            lines.append(f"Overruled by someone else's answers: {_by_user(overruled)}.")
        if skipped := sum(draw.image not in counting for draw in self._judged()):
            lines.append(f"Passed over, and so counted at their worst: {skipped:,}.")
        if any(map(is_model, self.judges)):
            lines.append("Its answers are model-labelled, so it measures agreement with a model.")
        if stale:
            lines.append(f"It is stale: {stale}. It still holds for the result as it was.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Audit({self.id!r}, answered={len(self._logged.counting)} of {self.size})"

    def _answer(self, said: Said, when: float | None) -> None:
        when = checked_time(when)

        def add(logged: LoggedAudit) -> None:
            if stray := said.keys() - {draw.image for draw in logged.sample}:
                raise LikewiseError(f"The image {min(stray)!r} is not in this audit's sample.")
            now = time_of(when, (one.time for one in logged.answers if one.image in said))
            logged.add([Answer(i, value, self.user, now, yes) for i, (value, yes) in said.items()])
            own = sum(answer.user == self.user for answer in logged.answers)
            limits.at_most(own, limits.ANSWERS, "answers by one user in one audit")

        self._change(add)

    def _change(self, change: Callable[[LoggedAudit], None]) -> None:
        self._logged = self._store.audits.change(self.id, change, None)

    def _judged(self) -> list[Draw]:
        """What comes after the last answer counts as never drawn."""
        return self._logged.draws[: self._logged.reached]

    def _tallies(self) -> list[Tally]:
        """One for each stratum."""
        is_yes = {image: answer.is_yes for image, answer in self._logged.counting.items()}
        counts = Counter((draw.stratum, is_yes.get(draw.image)) for draw in self._judged())
        return [
            Tally(size, *(counts[name, said] for said in (True, False, None)))
            for name, size, _ in self._logged.strata
        ]

    @property
    def _look(self) -> int:
        """The number of this look at the result: 1, plus 1 for each stop that was continued."""
        reached = self._logged.reached
        return 1 + sum(look < reached for look in self._logged.looks)

    def _interval(self, figure: Figure, *rises: bool) -> Interval:
        """A figure's interval. `rises` says, for each stratum used, whether yeses raise it."""
        return Interval(*interval(self._tallies()[: len(rises)], figure, rises, self._look))

    def _halving(self, figure: Figure, *rises: bool) -> str:
        tallies = self._tallies()
        if not (more := answers_to_halve(tallies[: len(rises)], figure, rises, self._look)):
            return ""
        share = sum(t.drawn for t in tallies[: len(rises)]) / max(sum(t.drawn for t in tallies), 1)
        more = min(round(more / (share or 1)), sum(t.size - t.drawn + t.skipped for t in tallies))
        return f" About {counted(more, 'more answer')} would halve that interval."

    def _asked(self) -> tuple[str, list[str]]:
        """The question and the examples, as they would be if it were drawn now."""
        raise NotImplementedError

    def _findings(self) -> list[str]:
        raise NotImplementedError

    def _depends_on(self) -> tuple[Bools, Mapping[str, object], dict[str, object]]:
        """The rows of the result, what has been said of each image, and all else, by name."""
        raise NotImplementedError

    def _begin(self) -> LoggedAudit:
        question, examples = self._asked()
        basis = self._basis(self.size)
        self._logged = replace(self._logged, question=question, examples=examples, basis=basis)
        return self._logged

    def _basis(self, size: int) -> dict[str, str]:
        allowed, said, others = self._depends_on()
        drawn = {draw.image for draw in self._logged.draws[:size]}
        facts = {
            "images": sorted(_ids(self._store, allowed)),
            "marks": sorted((i, its) for i, its in said.items() if i not in drawn),
            "encoder": self._store.state().space,
        }
        return {name: _hash(value) for name, value in (facts | others).items()}

    def _basis_or_none(self, size: int) -> dict[str, str] | None:
        try:
            return self._basis(size)
        except LikewiseError:  # the findings hold all the same
            return None


AnyAudit = TypeVar("AnyAudit", bound=Audit)


def audit_to_resume(audits: Sequence[AnyAudit]) -> AnyAudit | None:
    """Prefer the user's own unfinished audit, then the one they saw last, then the first."""

    def priority(audit: Audit) -> tuple[bool, bool]:
        is_shown = bool(audit.shown)
        is_own = is_shown or audit.user in (audit.drawn_by, *audit.judges)
        return is_own and bool(audit._left()), is_shown

    return max(audits, key=priority, default=None)


def checked_size(size: int) -> int:
    if not (size := as_count("An audit's size", size)):
        raise LikewiseError("An audit needs at least one image. Sixty is usual.")
    limits.at_most(size, limits.AUDITED, "images in an audit")
    return size


def generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else as_count("The seed", seed))


def _by_user(counts: Mapping[str | None, int]) -> str:
    return ", ".join(f"{count:,} by {user or 'someone'}" for user, count in counts.items())


def _ids(store: Store, allowed: Bools) -> Iterable[str]:
    ids = store.rows.ids_by_row()
    return (ids[row] for row in np.flatnonzero(allowed).tolist() if row in ids)


def _hash(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(errors="replace"), digest_size=8).hexdigest()
