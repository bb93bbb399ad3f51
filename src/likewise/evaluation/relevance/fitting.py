"""Fit the logistic regressions of relevance to searches."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from likewise.common.arrays import Floats, sigmoid
from likewise.evaluation.relevance.trials import Outcome
from likewise.ranking.prior.weights import Weights

#: These say whether any image is wanted. The others say which are, given that some is.
OF_PRESENCE = "any shows", "any is alike"
#: Each kind of request weighs the same, unless it has fewer searches than this.
FEW = 50
#: A fit sees the whole first page, and ever fewer hits after it. Each weighs 1 / (rank + DEPTH).
RANKS, DEPTH = np.unique(np.r_[np.arange(20), np.geomspace(20, 3000, 40)].astype(int)), 8


def fit(outcomes: Sequence[Outcome], weights: Weights, without: Collection[str] = ()) -> Weights:
    """`without` are the names of cues to leave out. What no search teaches stays as it is."""
    found = dict(weights)
    for name in weights:
        taught = [one for one in outcomes if name in one.lessons]
        taught = [one for one in taught if name in OF_PRESENCE or one.wanted.any()]
        cues = [cue for one in taught[:1] for cue in one.lessons[name] if cue not in without]
        if not cues:
            continue
        kinds, rows = Counter((one.kind, one.marks > 0) for one in taught), []
        for one in taught:
            table, share = _table(one, name, cues), 1 / max(kinds[one.kind, one.marks > 0], FEW)
            if name in OF_PRESENCE:
                rows.append((table[:1], [one.wanted.any()], [share]))
            else:
                ranks = RANKS[np.less(RANKS, len(table))]
                shares = share * np.diff(ranks, append=len(table)) / (ranks + DEPTH)
                rows.append((table[ranks], one.wanted[ranks], shares))
        table, answers, shares = map(np.concatenate, zip(*rows, strict=True))
        if 0 < answers.mean() < 1:
            model = LogisticRegression(C=1, solver="newton-cholesky")
            model.fit(table, answers, shares * len(taught) / shares.sum())
            values = np.r_[model.coef_[0], model.intercept_].round(3).tolist()
            found[name] = dict(zip([*cues, "intercept"], values, strict=True))
    return found


def chances(outcome: Outcome, names: Collection[str], weights: Weights) -> Floats:
    """Those that the product of some regressions would give the outcome's hits."""
    found = np.ones(len(outcome.wanted))
    for name in outcome.lessons.keys() & names:
        *cues, _ = weights[name]
        *slopes, intercept = weights[name].values()
        found *= sigmoid(_table(outcome, name, cues) @ slopes + intercept)
    return found


def _table(outcome: Outcome, name: str, cues: Sequence[str]) -> Floats:
    ones = np.ones(len(outcome.wanted))
    return np.column_stack([outcome.lessons[name][cue] * ones for cue in cues])
