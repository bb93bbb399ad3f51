"""A random sample that someone judges, and what it proves."""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, ClassVar

import numpy as np

from likewise import limits
from likewise.arguments import as_count
from likewise.arrays import Bools
from likewise.audited import Answer, Draw, LoggedAudit
from likewise.errors import LikewiseError
from likewise.logged import is_model
from likewise.messages import counted
from likewise.records import Hit, Interval
from likewise.search.context import Context
from likewise.search.hits import Hits
from likewise.search.intervals import Figure, Tally, answers_to_halve, interval
from likewise.store import Store


class Audit:
    """Its figures are for the result as it was when the sample was drawn.

    The answers become marks once the last is given, or at `finish`.
    """

    _FIGURES: ClassVar[tuple[str, ...]]

    def __init__(
        self, context: Context, logged: LoggedAudit, user: str | None, *, recorded: bool
    ) -> None:
        self._context, self._store, self._logged = context, context.store, logged
        self._recorded = recorded
        self.id, self.time, self.drawn_by = logged.id, logged.time, logged.user
        #: The id of the search, tag or labelling that it measures.
        self.subject = logged.search
        #: Who answers.
        self.user = user

    @property
    def images(self) -> Hits:
        """To be judged in this order. They do not give the guess away."""
        return self._hits(self._logged.draws)

    @property
    def unanswered(self) -> Hits:
        """For a person, that includes what only a model has answered."""
        said = self._logged.answers
        done = {i for i, answer in said.items() if is_model(self.user) or not is_model(answer.user)}
        return self._hits([draw for draw in self._logged.draws if draw.image not in done])

    def _hits(self, draws: Sequence[Draw]) -> Hits:
        images = self._store.images.by_id(draw.image for draw in draws)
        hits = (Hit.of(images[draw.image], 0, 0.5) for draw in draws if draw.image in images)
        return Hits(hits, self._context.picture)

    @property
    def size(self) -> int:
        return len(self._logged.draws)

    @property
    def judges(self) -> dict[str | None, int]:
        """How many answers each user gave."""
        return Counter(answer.user for answer in self._logged.answers.values())

    @property
    def stale(self) -> str | None:
        """What has changed since it was drawn, its own answers aside. None if nothing has."""
        now = self._basis()
        changed = [name for name, was in self._logged.basis.items() if now.get(name) != was]
        return f"the {' and the '.join(changed)} changed since" if changed else None

    def finish(self) -> None:
        """Make marks of the answers so far."""
        by_user: dict[str | None, dict[str, Answer]] = defaultdict(dict)
        for image, answer in self._logged.answers.items():
            by_user[answer.user][image] = answer
        for user, answers in by_user.items():
            self._teach(user, answers)

    def summary(self) -> dict[str, Any]:
        """All that it found, as plain values."""
        figures = {name: getattr(self, name) for name in self._FIGURES if self.judges}
        judges = {user or "": count for user, count in self.judges.items()}
        drawn = {"id": self.id, "time": self.time, "size": self.size}
        stale = self.stale
        text = self._text(stale)
        return drawn | {"judges": judges, "stale": stale, "figures": figures, "text": text}

    def __str__(self) -> str:
        return self._text(self.stale if self.judges else None)

    def _text(self, stale: str | None) -> str:
        judges = ", ".join(f"{n:,} by {user or 'someone'}" for user, n in self.judges.items())
        day = f"{datetime.fromtimestamp(self.time):%Y-%m-%d}"
        lines = [f"Audit {self.id} of {day}: {counted(self.size, 'image')} drawn at random."]
        if not judges:
            return f"{lines[0]} None is answered yet."
        lines += [f"Answers: {judges}.", *self._findings()]
        if any(map(is_model, self.judges)):
            lines.append("Its answers are model-labelled, so it measures agreement with a model.")
        if stale:
            lines.append(f"It is stale: {stale}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Audit({self.id!r}, answered={len(self._logged.answers)} of {self.size})"

    def _answer(self, values: Mapping[str, bool | str]) -> None:
        if stray := values.keys() - {draw.image for draw in self._logged.draws}:
            raise LikewiseError(f"The image {min(stray)!r} is not in this audit's sample.")
        answers = {image: Answer(value, self.user, time.time()) for image, value in values.items()}
        if self._recorded:
            self._logged = self._store.audits.get(self.id)
        was_done = len(self._logged.answers) == self.size
        self._logged.add(answers)
        # The marks go first, so that no kill can leave a whole audit without them.
        if was_done:
            self._teach(self.user, answers)
        elif len(self._logged.answers) == self.size:
            self.finish()
        if self._recorded:
            self._logged = self._store.audits.answer(self.id, answers)

    def _tallies(self) -> list[Tally]:
        """One for each stratum. What comes after the last answer counts as never drawn."""
        draws, answers = self._logged.draws, self._logged.answers
        seen = max((n for n, draw in enumerate(draws, 1) if draw.image in answers), default=0)
        counts = Counter(
            (
                draw.stratum,
                self._is_yes(draw, answers[draw.image]) if draw.image in answers else None,
            )
            for draw in draws[:seen]
        )
        return [
            Tally(size, *(counts[name, said] for said in (True, False, None)))
            for name, size, _ in self._logged.strata
        ]

    def _interval(self, figure: Figure, *rises: bool) -> Interval:
        """Of a figure of the first strata. `rises` says whether each one's yeses raise it."""
        return Interval(*interval(self._tallies()[: len(rises)], figure, rises))

    def _halving(self, figure: Figure, *rises: bool) -> str:
        tallies = self._tallies()
        if not (more := answers_to_halve(tallies[: len(rises)], figure, rises)):
            return ""
        share = sum(t.drawn for t in tallies[: len(rises)]) / max(sum(t.drawn for t in tallies), 1)
        more = min(round(more / (share or 1)), sum(t.size - t.drawn + t.skipped for t in tallies))
        return f" About {counted(more, 'more answer')} would halve that interval."

    def _is_yes(self, draw: Draw, answer: Answer) -> bool:
        raise NotImplementedError

    def _teach(self, user: str | None, answers: dict[str, Answer]) -> None:
        raise NotImplementedError

    def _basis(self) -> dict[str, str]:
        raise NotImplementedError

    def _findings(self) -> list[str]:
        raise NotImplementedError

    def _begin(self) -> None:
        self._logged = replace(self._logged, basis=self._basis())
        if self._recorded:
            self._store.audits.add(self._logged)

    def _hashes(self, allowed: Bools, said: Mapping[str, object], rules: object) -> dict[str, str]:
        """Of the images, of what was `said` of each, and of the `rules` that sorted them."""
        state, drawn = self._store.state(), {draw.image for draw in self._logged.draws}
        return {
            "images": _hash(sorted(_ids(self._store, allowed))),
            "marks": _hash(sorted((i, its) for i, its in said.items() if i not in drawn)),
            "definition": _hash(rules),
            "model": _hash((state.space, state.model)),
        }


def checked_size(size: int) -> int:
    if not (size := as_count("An audit's size", size)):
        raise LikewiseError("An audit needs at least one image. Sixty is usual.")
    limits.at_most(size, limits.AUDITED, "images in an audit")
    return size


def generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else as_count("The seed", seed))


def _ids(store: Store, allowed: Bools) -> Iterable[str]:
    ids = store.rows.ids_by_row()
    return (ids[row] for row in np.flatnonzero(allowed).tolist() if row in ids)


def _hash(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(errors="replace"), digest_size=8).hexdigest()
