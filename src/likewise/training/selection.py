"""Choose among a method's candidates, and decide whether the best should be adopted."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats
from likewise.progress import Progress, silent, tracked
from likewise.ranking.model import Model
from likewise.training.clustering import cluster
from likewise.training.concepts import learn_concepts
from likewise.training.evidence import Evidence
from likewise.training.recipes import Recipe, Workshop, candidates
from likewise.training.trial import FOLDS, TESTED_SEARCHES, Fold, Gain, Trial, folds
from likewise.training.trust import trust_by_user

FEWEST_SEARCHES = 6
SURE_ENOUGH = 2 / 3
#: On random marks, some candidate wins by luck. So it must also predict them better than a coin.
SURE_OF_SIGNAL = 0.995
#: Marks say little about concepts that a model has not seen, so only a clear loss is a veto.
SURE_OF_HARM = 0.99
#: Where the log's concepts cover this share of the collection, there is little else to harm.
COVERED = 0.8


class Incumbent(NamedTuple):
    """The active model's recipe, and the number of the last mark that it was learned from."""

    recipe: Recipe
    marks: int
    outdated: bool


@dataclass
class Verdict:
    #: "adopted", "too small", "no gain", "harmful", "no better" or "withdrawn".
    outcome: str
    recipe: Recipe | None = None
    model: Model | None = None
    over_blank: Gain = field(default_factory=Gain)
    over_active: Gain = field(default_factory=Gain)
    unseen_concepts: Gain = field(default_factory=Gain)
    trust: dict[str, float] = field(default_factory=dict)


class _Contest:
    def __init__(self, workshop: Workshop, evidence: Evidence) -> None:
        self._workshop, self._evidence, self._trial = workshop, evidence, Trial(evidence)

    def scores(self, recipe: Recipe | None, split: list[Fold], marks: float = np.inf) -> Floats:
        """Each held-out search's score, with a model that knows the others up to mark `marks`."""
        known = np.array([search.number <= marks for search in self._evidence.searches])
        scores = np.full(len(known), np.nan)
        for training, held_out in split:
            model = self._workshop.fit(recipe, self._evidence.only(training[known[training]]))
            scores[held_out] = self._trial.scores(model, held_out)
        return scores

    def has_signal(self, scores: Floats) -> bool:
        coin = np.full(len(scores), 50.0)
        return not self._trial.has_no or self.gain(scores, coin).confidence >= SURE_OF_SIGNAL

    @cached_property
    def coverage(self) -> float:
        looks = self._workshop.looks
        if (concepts := learn_concepts(self._evidence, looks)) is None:
            return 0
        return float(concepts.membership(looks[self._evidence.sample]).any(1).mean())

    def gain(self, scores: Floats, rival: Floats) -> Gain:
        return Gain.of(scores - rival, self._evidence.trust)


def select(
    evidence: Evidence,
    blank: Model,
    method: str = "auto",
    incumbent: Incumbent | None = None,
    progress: Progress = silent,
) -> Verdict:
    """A method that is asked for by name is adopted whatever its gain. "auto" has to earn it."""
    recipes, forced = candidates(method), method != "auto"
    useless = "withdrawn" if incumbent and incumbent.outdated else None
    if sum(len(search.wanted) > 0 for search in evidence.searches) < (
        1 if forced else FEWEST_SEARCHES
    ):
        return Verdict(useless or "too small")
    workshop = Workshop(blank, evidence)
    trust = trust_by_user(evidence, workshop.looks)
    weighed = [search._replace(trust=trust[search.user]) for search in evidence.searches]
    evidence = replace(evidence, searches=weighed)

    contest = _Contest(workshop, evidence)
    split = list(folds(np.arange(len(weighed)), FOLDS, TESTED_SEARCHES))
    baseline, *tested = (
        contest.scores(recipe, split) for recipe in tracked([None, *recipes], "Testing", progress)
    )
    active = contest.scores(incumbent.recipe, split, incumbent.marks) if incumbent else baseline
    verdicts = [
        Verdict("no gain", recipe, None, contest.gain(s, baseline), contest.gain(s, active))
        for recipe, s in zip(recipes, tested, strict=True)
    ]
    verdicts.sort(key=lambda verdict: -verdict.over_blank.mean)
    if forced:
        best = replace(verdicts[0], outcome="adopted")
    else:
        best = verdicts[0]
        if any(map(contest.has_signal, tested)):
            by_concept = list(folds(cluster(evidence, workshop.looks), 2, TESTED_SEARCHES // 3))
            best = _first_harmless(verdicts, contest, by_concept)
        if best.outcome != "adopted":
            harms = contest.gain(baseline, active).confidence >= 0.9
            best.outcome = useless or ("withdrawn" if harms else best.outcome)
        elif incumbent and not incumbent.outdated and best.over_active.mean <= 0:
            best.outcome = "no better"
    if best.outcome == "adopted":
        for _ in tracked([best], "Learning", progress):
            best.model = workshop.fit(best.recipe, evidence)
        if best.model is blank:
            return Verdict(useless or "too small")
    return replace(best, trust=trust)


def _first_harmless(verdicts: list[Verdict], contest: _Contest, by_concept: list[Fold]) -> Verdict:
    """The best candidate that surely helps, and does no clear harm to concepts it has not seen."""
    helpful = [verdict for verdict in verdicts if verdict.over_blank.confidence >= SURE_ENOUGH]
    baseline = contest.scores(None, by_concept if helpful else [])
    for verdict in helpful:
        verdict.unseen_concepts = contest.gain(contest.scores(verdict.recipe, by_concept), baseline)
        if 1 - verdict.unseen_concepts.confidence < SURE_OF_HARM or contest.coverage > COVERED:
            return replace(verdict, outcome="adopted")
        verdict.outcome = "harmful"
    return helpful[0] if helpful else verdicts[0]
