"""Choose among a method's candidates, and decide whether the best should be adopted."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats
from likewise.learning.clustering import cluster
from likewise.learning.concepts import learn_concepts
from likewise.learning.evidence import Evidence
from likewise.learning.recipes import ModelFitter, Recipe, candidates
from likewise.learning.trial import FOLDS, TESTED_SEARCHES, Fold, Gain, Trial, folds
from likewise.learning.trust import trust_by_user
from likewise.progress import Progress, silent, tracked
from likewise.ranking.model import Model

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
class Choice:
    #: "adopted", "too small", "no gain", "harmful", "no better" or "withdrawn".
    outcome: str
    recipe: Recipe | None = None
    model: Model | None = None
    over_blank: Gain = field(default_factory=Gain)
    over_active: Gain = field(default_factory=Gain)
    unseen_concepts: Gain = field(default_factory=Gain)
    trust: dict[str, float] = field(default_factory=dict)


class _Contest:
    def __init__(self, fitter: ModelFitter, evidence: Evidence) -> None:
        self._fitter, self._evidence, self._trial = fitter, evidence, Trial(evidence)

    def scores(self, recipe: Recipe | None, split: list[Fold], marks: float = np.inf) -> Floats:
        """Each held-out search's score, with a model that knows the others up to mark `marks`."""
        known = np.array([search.number <= marks for search in self._evidence.searches])
        scores = np.full(len(known), np.nan)
        for training, held_out in split:
            model = self._fitter.fit(recipe, self._evidence.only(training[known[training]]))
            scores[held_out] = self._trial.scores(model, held_out)
        return scores

    def has_signal(self, scores: Floats) -> bool:
        coin = np.full(len(scores), 50.0)
        return not self._trial.has_no or self.gain(scores, coin).confidence >= SURE_OF_SIGNAL

    @cached_property
    def coverage(self) -> float:
        looks = self._fitter.looks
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
) -> Choice:
    """A method that is asked for by name is adopted whatever its gain. "auto" has to earn it."""
    recipes, forced = candidates(method), method != "auto"
    useless = "withdrawn" if incumbent and incumbent.outdated else None
    if sum(len(search.wanted) > 0 for search in evidence.searches) < (
        1 if forced else FEWEST_SEARCHES
    ):
        return Choice(useless or "too small")
    fitter = ModelFitter(blank, evidence)
    trust = trust_by_user(evidence, fitter.looks)
    weighed = [search._replace(trust=trust[search.user]) for search in evidence.searches]
    evidence = replace(evidence, searches=weighed)

    contest = _Contest(fitter, evidence)
    split = list(folds(np.arange(len(weighed)), FOLDS, TESTED_SEARCHES))
    baseline, *tested = (
        contest.scores(recipe, split) for recipe in tracked([None, *recipes], "Testing", progress)
    )
    active = contest.scores(incumbent.recipe, split, incumbent.marks) if incumbent else baseline
    choices = [
        Choice("no gain", recipe, None, contest.gain(s, baseline), contest.gain(s, active))
        for recipe, s in zip(recipes, tested, strict=True)
    ]
    choices.sort(key=lambda choice: -choice.over_blank.mean)
    if forced:
        best = replace(choices[0], outcome="adopted")
    else:
        best = choices[0]
        if any(map(contest.has_signal, tested)):
            by_concept = list(folds(cluster(evidence, fitter.looks), 2, TESTED_SEARCHES // 3))
            best = _first_harmless(choices, contest, by_concept)
        if best.outcome != "adopted":
            harms = contest.gain(baseline, active).confidence >= 0.9
            best.outcome = useless or ("withdrawn" if harms else best.outcome)
        elif incumbent and not incumbent.outdated and best.over_active.mean <= 0:
            best.outcome = "no better"
    if best.outcome == "adopted":
        for _ in tracked([best], "Learning", progress):
            best.model = fitter.fit(best.recipe, evidence)
        if best.model is blank:
            return Choice(useless or "too small")
    return replace(best, trust=trust)


def _first_harmless(choices: list[Choice], contest: _Contest, by_concept: list[Fold]) -> Choice:
    """The best candidate that surely helps, and does no clear harm to concepts it has not seen."""
    helpful = [choice for choice in choices if choice.over_blank.confidence >= SURE_ENOUGH]
    baseline = contest.scores(None, by_concept if helpful else [])
    for choice in helpful:
        choice.unseen_concepts = contest.gain(contest.scores(choice.recipe, by_concept), baseline)
        if 1 - choice.unseen_concepts.confidence < SURE_OF_HARM or contest.coverage > COVERED:
            return replace(choice, outcome="adopted")
        choice.outcome = "harmful"
    return helpful[0] if helpful else choices[0]
