"""How much an image looks like the examples, the yeses and the guesses, and unlike the noes."""

from functools import cached_property
from typing import Self

import numpy as np

from likewise.arrays import Floats, sigmoid, top
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.regression import Looks
from likewise.ranking.settings import Cues
from likewise.ranking.signals.base import Reason, Signal, weightiest
from likewise.ranking.wordfit import breadth

#: So many of the best images are compared with each other, and with as many wanted ones.
COMPARED = 100
#: The spacing is that between the first few of them and their nearest few. Bursts and copies
#: would make it look smaller than it is, so every distance is taken to be a little larger.
LEADERS, NEIGHBOURS, LEAST_DISTANCE = 5, 8, 0.05
#: A concept that adds less than this is no reason.
NOTABLE = 0.05


class Look(Signal):
    name = "look"

    def __init__(self, case: Case, looks: Looks) -> None:
        super().__init__(case)
        self._looks = looks

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case, case.looks) if case.looks else None

    def cues(self, pool: Pool) -> Cues:
        return {"look": self._looks.share_of_wholes * self._looks.wholes(pool)}

    def levels(self) -> Cues:
        """Where the best images lie close together, a small difference is another subject. Where
        the yeses lead all that is left, little of it is wanted.
        """
        case, peak = self.case, self._looks.peak
        scores = self._looks(case.pool)[case.open]
        near = float(np.count_nonzero(scores > peak / 2))
        if case.drawn:
            is_near = self._looks(case.drawn) > peak / 2
            near += float(case.rest.stand_for(len(is_near)) @ is_near)
        return {
            "peak of looks": peak,
            "lead of yeses": max(peak - float(scores.max(initial=0)), 0),
            "breadth of looks": breadth(near + 1, case.size),
            "spacing": self._spacing,
            "share of parts": 1 - self._looks.share_of_wholes,
        }

    def presence(self) -> float:
        if not self.case.shown:
            return 0
        odds = self.case.settings.odds("example present", self.cues_of_presence())
        return self.case.shown * float(sigmoid(odds))

    def cues_of_presence(self) -> Cues:
        """An absent subject's best images are further from the example than from each other."""
        query, likeness = self.case.query, self.case.background.likeness
        wanted = likeness.looks(query.images.at(np.flatnonzero(query.wanted)[:COMPARED]))
        if not (len(wanted) and len(self._best)):
            return {"one": 1.0}
        nearest = np.sort((self._best @ wanted.T).max(1))[::-1]
        return {
            "one": 1.0,
            "nearest": float(nearest[0]),
            "share of parts": 1 - self._looks.share_of_wholes,
            "remoteness": _log_distance(nearest[:NEIGHBOURS]) - self._spacing,
            "prominence": np.log(self._looks.peak / self._looks.spread),
        }

    def probes(self) -> list[Floats]:
        return list(self.case.background.model.directions(self._looks.wholes.score.shares.sum(0)))

    def reasons(self, image: Pool) -> list[Reason]:
        query, model = self.case.query, self.case.background.model
        worth = self.case.weigh({"look": self._looks.share_of_wholes})
        shares = worth * self._looks.wholes.score.shares * image.features[0]
        own, recalled, _ = np.split(shares.sum(1), [query.own, len(query.images)])
        concepts = weightiest("concept", shares.sum(0)[model.look_width :], NOTABLE)
        return weightiest("mark", own) + weightiest("recalled", recalled) + concepts

    @cached_property
    def _best(self) -> Floats:
        pool, open_ = self.case.pool, np.flatnonzero(self.case.open)
        best = open_[top(self._looks(pool)[open_], COMPARED)]
        return self.case.background.likeness.looks(pool.at(best))

    @cached_property
    def _spacing(self) -> float:
        alike = np.sort(self._best[:LEADERS] @ self._best.T)[:, -NEIGHBOURS - 1 : -1]
        return _log_distance(alike) if alike.size else 0


def _log_distance(cosines: Floats) -> float:
    return float(np.log(1 - cosines.mean() + LEAST_DISTANCE))
