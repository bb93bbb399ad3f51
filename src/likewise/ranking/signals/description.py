"""A description that holds the words, as a hint at what its picture shows."""

from typing import Self

from likewise.arrays import Ints, looked_up, sigmoid
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.query import Mentions
from likewise.ranking.settings import Cues
from likewise.ranking.signals.base import Signal


class Description(Signal):
    """It counts as far as the described images look the part. So captions that are true of their
    pictures lift those that the encoder is unsure of, and idle or misleading ones lift nothing.
    """

    name = "description"

    def __init__(self, case: Case, mentions: Mentions) -> None:
        super().__init__(case)
        self._mentions, self._agreement = mentions, 0.0
        if case.words:
            fitting = sigmoid(case.words.odds(mentions.name.holders))
            self._agreement = (
                case.trust * case.words.presence * float(fitting.sum() / (len(fitting) + 1))
            )

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case, case.query.mentions) if case.query.mentions else None

    def cues(self, pool: Pool) -> Cues:
        # Squared, since "red car" is much less than half of "red barn".
        held = looked_up(self._mentions.rows, self._mentions.shares, pool.rows) ** 2
        return {"described": held, "described, agreeing": held * self._agreement}

    def levels(self) -> Cues:
        return {"agreement": self._agreement * float(self._mentions.shares.max()) ** 2}

    def rows(self) -> Ints:
        rows, shares, _ = self._mentions
        return rows.compress(shares == shares.max())
