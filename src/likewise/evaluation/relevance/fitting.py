"""Fit the weights of relevance to searches, by maximum likelihood."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from likewise.arrays import Floats
from likewise.evaluation.relevance.trials import RANKS, Outcome
from likewise.ranking.weights import Weights

#: The regressions whose chances multiply, and so are fitted together.
PRODUCTS = (
    ("any shows", "this shows"),
    ("any shows", "this shows alike"),
    ("any is alike", "this is alike"),
)
#: Each kind of request weighs 1, but for absent subjects, which people ask for less often.
ABSENT = 0.5
#: A hit weighs 1 / (its rank + this), and a weight costs this times its square.
DEPTH, PENALTY = 8, 1e-5


def fit(outcomes: Sequence[Outcome], weights: Weights, without: Collection[str] = ()) -> Weights:
    """`without` are the names of cues to leave out. What no search teaches stays as it is."""
    found: dict[str, dict[str, float]] = {}
    for names in PRODUCTS:
        if taught := [one for one in outcomes if names[-1] in one.lessons]:
            found |= _fitted(taught, names, found, without)
    return {**weights, **found}


def chances(outcome: Outcome, names: Sequence[str], weights: Weights) -> Floats:
    """Those that the product of some regressions would give the outcome's hits."""
    found = np.ones(len(outcome.wanted))
    for name in outcome.lessons.keys() & names:
        found *= expit(_table(outcome, name, [*weights[name]]) @ [*weights[name].values()])
    return found


def _fitted(
    outcomes: Sequence[Outcome], names: Sequence[str], known: Weights, without: Collection[str]
) -> dict[str, dict[str, float]]:
    kinds = Counter((one.kind, one.marks > 0) for one in outcomes)
    ranks = [RANKS[len(one.wanted) > RANKS] for one in outcomes]
    pairs = list(zip(outcomes, ranks, strict=True))
    answers = np.concatenate([one.wanted[its] for one, its in pairs])
    shares = np.concatenate(
        [
            np.diff(its, append=len(one.wanted))
            / (its + DEPTH)
            * (ABSENT if "absent" in one.kind else 1)
            / kinds[one.kind, one.marks > 0]
            for one, its in pairs
        ]
    )
    shares /= shares.sum()
    given = [name for name in names if name in known]
    fixed = np.log(np.concatenate([chances(one, given, known)[its] for one, its in pairs]))
    columns = {
        name: [*(cue for cue in outcomes[0].lessons[name] if cue not in without), "intercept"]
        for name in names
        if name not in known
    }
    tables = [
        np.vstack([_table(one, name, cues)[its] for one, its in pairs])
        for name, cues in columns.items()
    ]
    # Whitened cues make the problem well conditioned.
    bases = [
        np.linalg.inv(np.linalg.cholesky(t.T @ t / len(t) + 1e-9 * np.eye(t.shape[1]))).T
        for t in tables
    ]
    tables = [table @ basis for table, basis in zip(tables, bases, strict=True)]
    ends = np.cumsum([table.shape[1] for table in tables])

    def loss(flat: Floats) -> tuple[float, Floats]:
        odds = [table @ its for table, its in zip(tables, np.split(flat, ends), strict=False)]
        yes = np.minimum(sum(map(log_expit, odds), fixed), -1e-9)
        no = np.log(-np.expm1(yes))
        pull = shares * np.where(answers, -1, np.exp(yes - no))
        slopes = np.concatenate(
            [pull * expit(-its) @ t for its, t in zip(odds, tables, strict=True)]
        )
        return PENALTY * flat @ flat - shares @ np.where(
            answers, yes, no
        ), 2 * PENALTY * flat + slopes

    best = np.split(minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B").x, ends)
    return {
        name: dict(zip(cues, (basis @ its).round(3).tolist(), strict=True))
        for (name, cues), basis, its in zip(columns.items(), bases, best, strict=False)
    }


def _table(outcome: Outcome, name: str, cues: Sequence[str]) -> Floats:
    values = {**outcome.lessons[name], "intercept": np.ones(len(outcome.wanted))}
    return np.column_stack([values[cue] * values["intercept"] for cue in cues])
