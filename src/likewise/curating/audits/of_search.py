"""The precision and the recall of a search or a tag."""

import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from likewise.common import limits
from likewise.common.arguments import Name
from likewise.common.arrays import Bools, Floats, Ints
from likewise.common.messages import counted
from likewise.curating.audits.base import Audit, checked_size, generator
from likewise.curating.audits.intervals import Recall, Share, Tally
from likewise.errors import LikewiseError
from likewise.records.audits import OF_SEARCH, Draw, LoggedAudit, Stratum
from likewise.records.log import ids_in, is_model, new_id
from likewise.records.results import Interval
from likewise.search.marking import read_marks
from likewise.search.search import BaseSearch

#: The share of the sample that each stratum gets, as far as it has images.
SHARES = 0.6, 0.2, 0.2
#: There are as many near misses as matches, and never fewer than this.
FEWEST_NEAR = 50
#: The reserve is shuffled over about so many places, or their order would give the strata away.
SHUFFLED = 30
EXAMPLES_SHOWN = 6
#: A report does not give a recall whose interval is wider than this.
WIDEST = 0.5


class SearchAudit(Audit):
    """What people had marked is taken as right. All else is sampled, models' marks too."""

    _FIGURES = "precision", "recall", "recall_nearby"

    def __init__(self, search: BaseSearch, logged: LoggedAudit) -> None:
        super().__init__(search._context, logged, search.user)
        self._search, self._recorded = search, search.recorded
        #: The filters of the result that it measures.
        self.filters = search.options.filters

    @classmethod
    def draw(cls, search: BaseSearch, size: int, seed: int | None) -> Self:
        size, rng = checked_size(size), generator(seed)
        known, strata = _strata(search)
        drawn = _drawn(strata, size, rng)
        ids = search._store.rows.ids_of(np.array([row for row, _ in drawn], int))
        if not (draws := [Draw(ids[row], OF_SEARCH[n]) for row, n in drawn if row in ids]):
            raise LikewiseError("There is nothing to audit: no image is left unmarked.")
        sizes = list(map(Stratum, OF_SEARCH, map(len, strata), (known, 0, 0)))
        sample = sizes, draws, min(size, len(draws)), search.options.flat()
        audit = cls(search, LoggedAudit(new_id(), search.id, search.user, time.time(), *sample))
        logged = audit._begin()
        if search.recorded:
            search._store.audits.add(logged)
        return audit

    def mark(
        self,
        yes: Name | Iterable[Name] = (),
        no: Name | Iterable[Name] = (),
        *,
        when: float | None = None,
    ) -> None:
        """Answer for some of `images`. The answers are stored on return.

        `when` is the time of answers that were held up, in seconds since 1970.
        """
        verdicts, _ = read_marks(self._store, yes, no, ())
        self._answer({image: (wanted, wanted) for image, wanted in verdicts.items()}, when)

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

    @property
    def _precision(self) -> Share:
        _, size, known = self._logged.strata[0]
        return Share(size, known)

    @property
    def _recall(self) -> Recall:
        return Recall(self._logged.strata[0].known)

    def _findings(self) -> list[str]:
        (_, size, known), (matches, near, far) = self._logged.strata[0], self._tallies()
        missed = [_tally_in_words(near, "nearest others")] + [
            _tally_in_words(far, "less likely")
        ] * bool(far.size)
        lines = [f"Wrong: {_tally_in_words(matches, 'unmarked matches', matches.no)}."] * bool(size)
        lines += [f"Missed: {'; '.join(missed)}."] * bool(near.size)
        lines.append(
            f"Precision: {self.precision} of the {counted(size + known, 'match')} are wanted."
            + self._halving(self._precision, True)
            if size + known
            else "There were no matches, so there is no precision."
        )
        if _is_informative(recall := self.recall):
            halving = self._halving(self._recall, True, False, False)
            return [*lines, f"Recall: {recall} of the wanted images are matches.{halving}"]
        most = self._interval(_missed, True, True, True).high
        lines.append(
            f"Recall: not known, since so small a sample cannot rule out {most:,.0f} missed."
        )
        if not far.yes and _is_informative(nearby := self.recall_nearby):
            lines.append(f"Within the {known + size + near.size:,} likeliest, recall is {nearby}.")
        return lines

    def _change(self, change: Callable[[LoggedAudit], None]) -> None:
        """The audit of a search that is not recorded lives in this process alone."""
        search = self._search
        if self._recorded:
            self._logged = self._store.audits.change(self.id, change, search._definition.taught_tag)
            search._go_on(self._store.searches.get(self.subject))
            return
        before = {answer.image: answer.value for answer in self._logged.standing}
        change(self._logged)
        now = dict.fromkeys(before) | {one.image: one.value for one in self._logged.standing}
        changed = {image: value for image, value in now.items() if value is not before.get(image)}
        yes, no, clear = ([i for i in changed if changed[i] is s] for s in (True, False, None))
        search.mark(yes, no, clear, ranks={})

    def _asked(self) -> tuple[str, list[str]]:
        search = self._search
        entry, without = search._definition.entry, search._definition.options.without
        names = {one.casefold(): one for one in (search.tag and search.tag.name, entry.text) if one}
        # Words such as "a green pepper" fit into the question as they are.
        what = ", ".join(n if re.match(r"an? ", n, re.I) else f"“{n}”" for n in names.values())
        shown = [*dict.fromkeys(ids_in(entry.like) + (entry.yes if not entry.text else []))]
        what = what or ("like the examples" if shown or entry.like else "what you are looking for")
        return f"Is this {what}{f', without {without}' * bool(without)}?", shown[:EXAMPLES_SHOWN]

    def _depends_on(self) -> tuple[Bools, Mapping[str, object], dict[str, object]]:
        search, state = self._search._as(None), self._store.state()
        entry, options = search._definition.entry, search._definition.options
        said = {image: mark.wanted for image, mark in entry.marks.items()}
        filters = options.filters
        rules = search.cut_off, filters, search.tag and entry.options, *filters.where
        # A tag keeps its own fit, whatever the team's model has become.
        fit = search._definition.fit
        model = fit and fit.since if search._definition.tag else (state.space, state.model)
        return search._results.allowed, said, {"definition": rules, "model": model}


def _tally_in_words(tally: Tally, what: str, count: int | None = None) -> str:
    """Such as "2 in 12 of the 50 nearest others". The count is of its yeses, unless given."""
    count, judged = tally.yes if count is None else count, tally.yes + tally.no
    if not judged:
        return f"no answer yet on the {tally.size:,} {what}"
    among = "among" if judged == tally.size else f"{'' if count else 'seen '}in {judged:,} of"
    return f"{f'{count:,}' if count else 'none'} {among} the {tally.size:,} {what}"


def _missed(wanted: Sequence[Floats]) -> Floats:
    return wanted[1] + wanted[2]


def _is_informative(figure: Interval) -> bool:
    return figure.high - figure.low <= WIDEST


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


def _drawn(strata: Sequence[Ints], size: int, rng: np.random.Generator) -> list[list[int]]:
    """Rows with the number of their stratum: the sample in a random order, and then the reserve.

    Each draw goes to the stratum that is furthest below its share, and still has images.
    """
    each = [rng.choice(rows, min(len(rows), limits.AUDITED), replace=False) for rows in strata]
    turns = np.concatenate([np.arange(len(r)) / s for r, s in zip(each, SHARES, strict=True)])
    drawn = np.c_[np.concatenate(each), np.repeat(range(len(each)), list(map(len, each)))]
    sample, reserve = np.split(np.argsort(turns, kind="stable")[: limits.AUDITED], [size])
    reserve = reserve[np.argsort(np.arange(len(reserve)) + SHUFFLED * rng.random(len(reserve)))]
    found: list[list[int]] = drawn[np.r_[rng.permutation(sample), reserve]].astype(int).tolist()
    return found
