"""The sum of a search's evidence, as its marks weigh it."""

import numpy as np

from likewise.arrays import Floats
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.posterior import Belief, reweigh
from likewise.ranking.signals import SIGNALS, Statement


class Score:
    def __init__(self, case: Case) -> None:
        self.case, query = case, case.query
        found = filter(None, (kind.of(case) for kind in SIGNALS))
        self.signals = sorted(found, key=lambda signal: isinstance(signal, Statement))
        #: What each signal's evidence is multiplied by.
        self.weights = np.ones(len(self.signals))
        #: An image's log odds are this plus its score.
        self.level = float(sum(map(case.weigh, [{"one": 1}, *(s.levels() for s in self.signals)])))
        if query.is_mark.any():
            evidence = self.evidence(query.images)[:, query.is_mark]
            own = evidence[: sum(not isinstance(signal, Statement) for signal in self.signals)]
            odds, verdicts = self.level + evidence.sum(0), query.verdicts[query.is_mark]
            self.weights[: len(own)] = weights = reweigh(own, odds, verdicts, case.settings)
            self.level -= float((weights - 1) @ own.mean(1))

    def __call__(self, pool: Pool) -> Floats:
        return np.asarray(self.evidence(pool).sum(0))

    def evidence(self, pool: Pool) -> Floats:
        """(signals, images)"""
        table, odds = np.zeros((len(self.signals), len(pool))), np.full(len(pool), self.level)
        for row, signal, weight in zip(table, self.signals, self.weights, strict=True):
            row += weight * signal.evidence(pool, odds)
            odds += row
        return table

    def belief(self, scores: Floats, counts: Floats) -> Belief:
        """Each score stands for so many unmarked images."""
        query = self.case.query
        presence = 1 - float(np.prod([1 - signal.presence() for signal in self.signals]))
        marks, verdicts = self(query.images)[query.is_mark], query.verdicts[query.is_mark]
        return Belief.of(self.level, presence, scores, counts, marks, verdicts, self.case.settings)

    def part_probe(self) -> Floats | None:
        """What it looks for in a part, if it looks at parts."""
        each = zip(self.weights, (signal.part_probe() for signal in self.signals), strict=True)
        probes = [weight * probe for weight, probe in each if probe is not None]
        return np.sum(probes, 0, np.float32) if probes else None
