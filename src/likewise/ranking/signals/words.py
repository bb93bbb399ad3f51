"""How well an image fits the words, by the encoder's own judgement."""

from typing import Self

from likewise.arrays import Floats
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.settings import Cues
from likewise.ranking.signals.base import Signal
from likewise.ranking.wordfit import WordFit

#: Evidence is counted from the log odds of a picture that hardly fits: one in ten.
UNRELATED = -2.2


class Words(Signal):
    name = "words"

    def __init__(self, case: Case, fit: WordFit) -> None:
        super().__init__(case)
        self._fit = fit

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case, case.words) if case.words else None

    def cues(self, pool: Pool) -> Cues:
        return {"words": self.case.trust * (self._fit.odds(pool) - UNRELATED)}

    def levels(self) -> Cues:
        """A word that hundreds of pictures fit almost equally goes on fitting far down the list."""
        trust, breadth = self.case.trust, self._fit.breadth
        return {
            "words": trust * UNRELATED,
            "distrust": 1 - trust,
            "breadth": trust * breadth,
            "breadth squared": trust * breadth**2,
        }

    def presence(self) -> float:
        return self._fit.presence

    def probes(self) -> list[Floats]:
        return [self._fit.direction]

    def part_probe(self) -> Floats | None:
        worth = self.case.weigh({"words": self.case.trust * self._fit.worth_of_parts})
        return None if self._fit.probe is None else worth * self._fit.probe
