"""Fit the weights of the logistic regressions to simulated searches."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, sigmoid
from likewise.evaluation.relevance.requests import ABSENT
from likewise.evaluation.relevance.searching import Outcome
from likewise.ranking.posterior import steepness
from likewise.ranking.settings import Settings

STAGES = "asked", "shown", "marked"
#: An L2 penalty, which shrinks the weight of a cue that the searches say little about.
PENALTY = 0.1
#: Kinds of request have equal weight, except absent subjects, which people ask for less often.
KIND_WEIGHTS = {ABSENT: 0.6}
#: These weights are fixed. Maximum likelihood would give "look" a lower one, which ranks worse.
FIXED_WEIGHTS = {("asked", "look"): 6.0}
#: Too few searches have these cues in these regressions to fit them.
FIXED_WEIGHTS |= dict.fromkeys([("asked", "lead of yeses"), ("shown", "lead of yeses")], 0)
FIXED_WEIGHTS |= dict.fromkeys(
    [("asked", "distrust"), ("shown", "breadth"), ("shown", "breadth squared")], 0
)


class DesignMatrix(NamedTuple):
    #: Each column's regression and cue.
    columns: list[tuple[str, str]]
    table: Floats
    answers: Bools
    #: Each row's search, and how far it counts.
    searches: Ints
    shares: Floats


def fit(outcomes: Sequence[Outcome], settings: Settings, without: Collection[str] = ()) -> Settings:
    """`without` are the names of cues to leave out. A regression with no lessons stays as it is."""
    weights = dict(settings.weights)
    for name in sorted({name for outcome in outcomes for name in outcome.lessons}):
        design = _design(outcomes, name, without)
        if design.answers.any() and not design.answers.all():
            found = _mixed_effects(design, settings.doubt * (name == "stages")).round(3).tolist()
            fitted: dict[str, dict[str, float]] = {
                regression: {} for regression, _ in design.columns
            }
            for (regression, cue), weight in zip(design.columns, found, strict=True):
                fitted[regression][cue] = weight
            weights |= fitted
    return replace(settings, weights=weights)


def loss(outcomes: Sequence[Outcome], settings: Settings, name: str) -> float:
    """The mean log loss of the lessons of this name."""
    columns, table, answers, _, shares = _design(outcomes, name, ())
    odds = table @ [settings.weights[regression].get(cue, 0) for regression, cue in columns]
    return float(np.average(np.logaddexp(0, np.where(answers, -odds, odds)), weights=shares))


def _mixed_effects(design: DesignMatrix, deviation: float) -> Floats:
    """Logistic regression in which each search has an offset of its own, with this deviation.

    The offsets take up what the cues cannot tell of a search, which would else flatten the weights
    that order its images. Newton's method eliminates them at each step (Breslow and Clayton, 1993).
    """
    columns, table, answers, searches, shares = design
    fixed = steepness(deviation) * np.array([FIXED_WEIGHTS.get(column, 0) for column in columns])
    known, table = table @ fixed, table * [column not in FIXED_WEIGHTS for column in columns]
    weights, offsets = np.zeros(len(columns)), np.zeros(searches[-1] + 1)
    starts = np.searchsorted(searches, np.arange(len(offsets)))
    precision = shares[starts] / max(deviation, 1e-6) ** 2
    for _ in range(30):
        chances = sigmoid(known + table @ weights + offsets[searches])
        errors, curvatures = shares * (answers - chances), shares * chances * (1 - chances)
        weighted = table * curvatures[:, None]
        shared = np.add.reduceat(weighted, starts)
        own = np.add.reduceat(curvatures, starts) + precision
        pulls = np.add.reduceat(errors, starts) - precision * offsets
        hessian = weighted.T @ table - shared.T / own @ shared + PENALTY * np.eye(len(weights))
        step = np.linalg.solve(hessian, errors @ table - PENALTY * weights - pulls / own @ shared)
        damping = 1 / max(1, np.abs(table @ step).mean())
        weights += damping * step
        offsets += (damping * (pulls - shared @ step) / own).clip(-2, 2)
        if np.abs(step).max() < 1e-2:
            break
    return np.asarray((weights + fixed) / steepness(deviation))


def _design(outcomes: Sequence[Outcome], name: str, without: Collection[str]) -> DesignMatrix:
    taught = [(outcome, outcome.lessons[name]) for outcome in outcomes if name in outcome.lessons]
    cues = sorted({cue for _, lesson in taught for cue in lesson.cues} - {*without})
    regressions = STAGES if name == "stages" else (name,)
    kinds, rows = Counter(outcome.request.kind for outcome, _ in taught), []
    for outcome, (values, answers) in taught:
        own = np.empty((len(answers), len(cues)))
        for column, cue in zip(own.T, cues, strict=True):
            column[:] = values.get(cue, 0)
        rows.append(np.hstack([own * outcome.stages.get(one, 1) for one in regressions]))
    searches = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    shares = np.array(
        [KIND_WEIGHTS.get(o.request.kind, 1) / kinds[o.request.kind] for o, _ in taught]
    )
    shares /= shares.mean()
    return DesignMatrix(
        [(regression, cue) for regression in regressions for cue in cues],
        np.vstack(rows),
        np.concatenate([lesson.answers for _, lesson in taught]),
        searches,
        shares[searches],
    )
