"""How much an image's best part looks like the wanted images' parts."""

from typing import Self

from likewise.arrays import Floats
from likewise.ranking.case import Case
from likewise.ranking.part_sample import BestPart
from likewise.ranking.pool import Pool
from likewise.ranking.regression import Fitted
from likewise.ranking.settings import Cues
from likewise.ranking.signals.base import Signal


class Parts(Signal):
    name = "parts"

    def __init__(self, case: Case, fitted: Fitted[BestPart], share: float) -> None:
        super().__init__(case)
        self._fitted, self._share = fitted, share

    @classmethod
    def of(cls, case: Case) -> Self | None:
        looks = case.looks
        return cls(case, looks.parts, looks.share_of_parts) if looks and looks.parts else None

    def cues(self, pool: Pool) -> Cues:
        return {"look": self._share * self._fitted(pool)}

    def part_probe(self) -> Floats:
        return self.case.weigh({"look": self._share}) * self._fitted.score.probe
