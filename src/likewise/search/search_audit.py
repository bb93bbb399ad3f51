"""The precision and the recall of a search or a tag."""

import time
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from likewise.arguments import Name
from likewise.arrays import Floats, Ints
from likewise.audited import OF_SEARCH, Answer, Draw, LoggedAudit, Stratum
from likewise.errors import LikewiseError
from likewise.logged import is_model, new_id
from likewise.messages import counted
from likewise.records import Interval
from likewise.search.audit import Audit, checked_size, generator
from likewise.search.marking import read_marks
from likewise.search.search import BaseSearch

#: The share of the sample that each stratum gets, as far as it has images.
SHARES = 0.6, 0.2, 0.2
#: There are as many near misses as matches, and never fewer than this.
FEWEST_NEAR = 50


class SearchAudit(Audit):
    """What people had marked is taken as right. All else is sampled, models' marks too."""

    _FIGURES = "precision", "recall", "recall_nearby"

    def __init__(self, search: BaseSearch, logged: LoggedAudit) -> None:
        recorded = search.recorded and not search._store.database.read_only
        super().__init__(search._context, logged, search.user, recorded=recorded)
        self._search = search

    @classmethod
    def draw(cls, search: BaseSearch, size: int, seed: int | None) -> Self:
        size, rng = checked_size(size), generator(seed)
        known, strata = _strata(search)
        counts = _allotted(size, [len(rows) for rows in strata])
        draws = [
            Draw(image.id, name)
            for name, rows, count in zip(OF_SEARCH, strata, counts, strict=True)
            for image in search._store.rows.images(rng.choice(rows, count, replace=False)).values()
        ]
        if not draws:
            raise LikewiseError("There is nothing to audit: no image is left unmarked.")
        sizes = list(map(Stratum, OF_SEARCH, map(len, strata), (known, 0, 0)))
        draws = [draws[place] for place in rng.permutation(len(draws))]
        logged = LoggedAudit(
            new_id(), search.id, search.user, time.time(), sizes, draws, search.options.flat()
        )
        (audit := cls(search, logged))._begin()
        return audit

    def mark(self, yes: Name | Iterable[Name] = (), no: Name | Iterable[Name] = ()) -> None:
        """Answer for some of `images`. The answers are stored on return."""
        verdicts, _ = read_marks(self._store, yes, no, ())
        self._answer({image: bool(wanted) for image, wanted in verdicts.items()})

    @property
    def precision(self) -> Interval:
        """The share of the matches that are wanted."""
        return self._interval(self._precision, True)

    @property
    def recall(self) -> Interval:
        """The share of the wanted images that are matches."""
        return self._interval(self._recall, True, False, False)

    @property
    def recall_nearby(self) -> Interval:
        """The recall if no wanted image lies beyond the near misses."""
        return self._interval(self._recall, True, False)

    def _precision(self, wanted: Sequence[Floats]) -> Floats:
        _, size, known = self._logged.strata[0]
        return (known + wanted[0]) / (known + size)

    def _recall(self, wanted: Sequence[Floats]) -> Floats:
        found = self._logged.strata[0].known + wanted[0]
        return np.asarray(found / (found + sum(wanted[1:])))

    def _findings(self) -> list[str]:
        (_, size, known), (_, near, far) = self._logged.strata[0], self._tallies()
        lines = [
            f"Precision: {self.precision} of the {counted(size + known, 'match')} are wanted."
            + self._halving(self._precision, True)
            if size + known
            else "There were no matches, so there is no precision.",
            f"Recall: {self.recall} of the wanted images are matches."
            + self._halving(self._recall, True, False, False),
        ]
        if far.drawn < far.size:
            most = self._interval(lambda wanted: wanted[2], True, True, True).high
            lines.append(
                f"Of {far.yes + far.no:,} judged among the {far.size:,} least likely images, "
                f"{far.yes:,} {'was' if far.yes == 1 else 'were'} wanted. "
                f"So small a sample cannot rule out {most:,.0f} there."
            )
        if far.drawn < far.size and not far.yes:
            likeliest = known + size + near.size
            lines.append(f"Within the {likeliest:,} likeliest, recall is {self.recall_nearby}.")
        return lines

    def _is_yes(self, draw: Draw, answer: Answer) -> bool:
        return answer.value is True

    def _teach(self, user: str | None, answers: dict[str, Answer]) -> None:
        yes, no = ([i for i, one in answers.items() if one.value is side] for side in (True, False))
        when = max((answer.time for answer in answers.values()), default=None)
        judge = self._search if user == self._search.user else self._search._as(user)
        judge.mark(yes, no, ranks={}, when=when)

    def _basis(self) -> dict[str, str]:
        search = self._search._as(None)
        entry, options = search._definition.entry, search._definition.options
        said = {image: mark.wanted for image, mark in entry.marks.items()}
        rules = search.cut_off, options.filters, search.tag and entry.options
        return self._hashes(search._results.allowed, said, rules)


def _strata(search: BaseSearch) -> tuple[int, list[Ints]]:
    """How many matches a person has vouched for, and the rows of each stratum."""
    if (round_ := search._results.round) is None:
        raise LikewiseError("There is nothing to audit: the collection has no images.")
    lead, store = round_.contents.moments.lead, search._store
    rows = lead(round_.passing(0).rows)
    passing = np.isin(rows, lead(search._results.passing(search.cut_off).rows))
    wanted = lead(round_.wanted().rows)
    entry = search._definition.entry
    unsure = [mark.image for mark in entry.proposed]
    if is_model(entry.user):
        unsure += entry.examples
    unsure_rows = np.setdiff1d(np.fromiter(store.rows.of(unsure).values(), int), rows)
    unsure_rows = np.intersect1d(unsure_rows, np.flatnonzero(round_.allowed))
    is_yes = np.isin(unsure_rows, wanted)
    matches = np.r_[rows[passing], unsure_rows[is_yes]]
    rest, known = np.r_[unsure_rows[~is_yes], rows[~passing]], len(wanted) - int(is_yes.sum())
    return known, [matches, *np.split(rest, [max(len(matches) + known, FEWEST_NEAR)])]


def _allotted(size: int, rooms: list[int]) -> list[int]:
    """Each draw goes to the stratum that is furthest below its share, and still has images."""
    counts = [0] * len(rooms)
    for _ in range(min(size, sum(rooms))):
        open_ = (n for n, room in enumerate(rooms) if counts[n] < room)
        counts[min(open_, key=lambda n: counts[n] / SHARES[n])] += 1
    return counts
