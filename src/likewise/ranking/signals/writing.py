"""Words that can be read in a picture."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, Ints, looked_up, sigmoid
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.posterior import log_chance_of_any_rate, log_chance_of_marks
from likewise.ranking.query import Written
from likewise.ranking.signals.base import LEAST, Signal, Statement
from likewise.ranking.signals.words import UNRELATED


class Lettering(Signal):
    """Writing as a hint at what a picture shows, as a brand on a carton is.

    It counts as far as the other words are met too: by more writing or, beside a name, by looks.
    """

    name = "writing"

    def __init__(self, case: Case, written: Written) -> None:
        super().__init__(case)
        self._written = written

    @classmethod
    def of(cls, case: Case) -> Self | None:
        written = case.query.writing
        return cls(case, written) if written else None

    def evidence(self, pool: Pool, odds: Floats) -> Floats:
        rows, shares, _, named, rest = self._written
        met = looked_up(rows, shares, pool.rows).astype(float) ** 2
        if rest and (is_named := np.isin(pool.rows, named)).any():
            shown = sigmoid(self.case.fit_of(rest).odds(pool.at(is_named)) - UNRELATED)
            met[is_named] += (1 - met[is_named]) * shown
        return np.asarray(self.case.settings.lettering * met)

    def rows(self) -> Ints:
        rows, shares, *_ = self._written
        return np.union1d(rows[shares > shares.max(initial=0) / 2], self._written.named)


class Writing(Statement):
    """Weighs two readings of a request: it is about a thing, or about these very words.

    People ask for what there is. So the writing is seldom meant where pictures show the thing,
    and more often than not where none does.
    """

    name = "writing"

    def __init__(self, case: Case, written: Written) -> None:
        super().__init__(case)
        query, self._written = case.query, written
        self._best = float(self._held(written.shares).max(initial=LEAST))
        odds = case.settings.writing[written.is_proper]
        if len(verdicts := query.verdicts[query.is_mark]):
            chances = self._chances(query.images)[query.is_mark].clip(LEAST)
            odds += log_chance_of_marks(np.log(chances / (1 - chances)), verdicts, case.settings)
            odds -= log_chance_of_any_rate(verdicts, case.settings)
        self._presence = self._best * float(sigmoid(odds + case.settings.writing_alone))
        shown = self._found_by_looks()
        beside, alone = shown * sigmoid(odds + np.log(self._best)), (1 - shown) * self._presence
        #: The chance that the writing is meant, given that some image is wanted.
        self._meant = min(float((beside + alone) / (shown + alone)), 1 - LEAST)

    @classmethod
    def of(cls, case: Case) -> Self | None:
        written = case.query.writing
        return cls(case, written) if written else None

    def chances(self, pool: Pool) -> tuple[Floats, Floats | float]:
        chances = self._chances(pool)
        return self._meant * chances, np.maximum(1 - self._meant * self._best, chances)

    def presence(self) -> float:
        return self._presence

    def rows(self) -> Ints:
        rows, shares, *_ = self._written
        return rows.compress(shares == shares.max())

    def _chances(self, pool: Pool) -> Floats:
        return self._held(looked_up(self._written.rows, self._written.shares, pool.rows))

    def _held(self, shares: Floats) -> Floats:
        """Half of the words are far less than half of an answer."""
        return np.asarray(self.case.settings.described * shares.astype(float) ** 3)
