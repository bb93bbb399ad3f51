"""Model selection: pick the best candidate, and decide how strongly it counts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, ramp
from likewise.common.machine import cores
from likewise.common.progress import Progress, silent, tracked
from likewise.learning.clustering import cluster
from likewise.learning.concepts import LANDMARKS, learn_concepts
from likewise.learning.cross_validation import (
    FOLDS,
    TESTED_SEARCHES,
    Fold,
    Gain,
    HeldOutScorer,
    folds,
)
from likewise.learning.evidence import Evidence
from likewise.learning.recipes import ModelFitter, Recipe, candidates
from likewise.learning.trust import agreement, weigh
from likewise.ranking.images.model import Model

FEWEST_SEARCHES = 2
#: A model's strength is a product of three shares. Each goes from 0 to 1 between two numbers of
#: standard deviations, so that no one search switches learning on or off.
#: The marks predict each other better than random ones would:
SIGNAL = 2.5, 5.0
#: Held-out searches gain. Coherent marks usually help, so only a clear loss makes this share 0:
GAIN = -2.0, 1.0
#: Concepts that were held out whole do not lose. Marks say little about those:
NO_HARM = -2.5, -1.0
#: The harm test fades out as concepts cover this much of the collection, since little else is left.
COVERED = 0.6, 0.9
MIN_STRENGTH = 0.05
#: A challenger is dropped if a first fold of this many searches gives it a smaller lead than this.
EARLY_STOP_SEARCHES, EARLY_STOP_DEVIATIONS = 100, 0.5


class ActiveModelRecipe(NamedTuple):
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
    strength: float = 0.0


class CrossValidation:
    """One log, with each user's marks weighed, on which recipes are tried."""

    def __init__(self, evidence: Evidence, blank: Model) -> None:
        self.fitter = ModelFitter(blank, evidence)
        looks, searches = self.fitter.looks, evidence.searches
        self._agreements = [
            np.sign(agreement(looks[s.like + s.yes], looks[s.no])) for s in searches
        ]
        self.trust = weigh(zip((s.user for s in searches), self._agreements, strict=True))
        weighed = [search._replace(trust=self.trust[search.user]) for search in searches]
        self.evidence = replace(evidence, searches=weighed)
        self._scorer = HeldOutScorer(self.evidence)

    def scores(self, recipe: Recipe | None, split: list[Fold], marks: float = np.inf) -> Floats:
        """Each held-out search's score, with a model that knows the others up to mark `marks`."""
        known = np.array([search.number <= marks for search in self.evidence.searches])
        scores = np.full(len(known), np.nan)

        def test(fold: Fold) -> None:
            training = self.evidence.only(fold.training[known[fold.training]])
            model = self.fitter.draft(recipe, training)
            scores[fold.held_out] = self._scorer.scores(model, fold.held_out)

        with ThreadPoolExecutor(FOLDS if cores() > 1 else 1) as pool:
            list(pool.map(test, split))
        return scores

    def challenge(self, recipe: Recipe, split: list[Fold], leader: Floats) -> Floats:
        """A recipe's scores, stopping after a large first fold if it does not beat the leader."""
        first = self.scores(recipe, split[:1])
        gain = self.gain(first, leader)
        if gain.searches >= EARLY_STOP_SEARCHES and gain.deviations < EARLY_STOP_DEVIATIONS:
            return first
        return np.fmax(first, self.scores(recipe, split[1:]))

    def gain(self, scores: Floats, rival: Floats) -> Gain:
        return Gain.of(scores - rival, self.evidence.trust)

    @cached_property
    def signal(self) -> float:
        """The z-score of the agreement between marks, against random marks."""
        trust = np.repeat(self.evidence.trust, [len(theirs) for theirs in self._agreements])
        # Two marks that agree are counted twice, once for each.
        return float(trust @ np.concatenate(self._agreements) / np.sqrt(2 * trust @ trust + 1e-9))

    def harmlessness(self, recipe: Recipe | None) -> tuple[Gain, float]:
        """The gain on held-out concepts, and the resulting factor (0 to 1) on the strength."""
        by_concept, baseline = self._by_concept
        gain = self.gain(self.scores(recipe, by_concept), baseline)
        share = ramp(gain.deviations, NO_HARM)
        return gain, share if share == 1 else max(share, ramp(self._coverage, COVERED))

    @cached_property
    def _by_concept(self) -> tuple[list[Fold], Floats]:
        split = list(folds(cluster(self.evidence, self.fitter.looks), 2, TESTED_SEARCHES // 3))
        return split, self.scores(None, split)

    @cached_property
    def _coverage(self) -> float:
        looks = self.fitter.looks
        if (concepts := learn_concepts(self.evidence, looks, LANDMARKS)) is None:
            return 0
        return float(concepts.membership(looks[self.evidence.sample]).any(1).mean())


def select(
    evidence: Evidence,
    blank: Model,
    method: str = "auto",
    incumbent: ActiveModelRecipe | None = None,
    progress: Progress = silent,
) -> Choice:
    """A method that is asked for by name is adopted whatever its gain. "auto" has to earn it."""
    recipes, forced = candidates(method), method != "auto"
    withdrawn = "withdrawn" if incumbent and incumbent.outdated else None
    fewest = 1 if forced else FEWEST_SEARCHES
    if sum(bool(search.wanted) for search in evidence.searches) < fewest:
        return Choice(withdrawn or "too small")
    validation = CrossValidation(evidence, blank)
    fold_keys = np.array([search.fold_key or n for n, search in enumerate(evidence.searches)])
    split = list(folds(fold_keys, FOLDS, TESTED_SEARCHES))
    baseline, tested = validation.scores(None, split), list[Floats]()
    for recipe in tracked(recipes, "Testing", progress):
        if tested and not forced:
            tested.append(validation.challenge(recipe, split, tested[0]))
        else:
            tested.append(validation.scores(recipe, split))
    active = validation.scores(incumbent.recipe, split, incumbent.marks) if incumbent else baseline
    choices = []
    for recipe, scores in zip(recipes, tested, strict=True):
        gains = validation.gain(scores, baseline), validation.gain(scores, active)
        choices.append(Choice("adopted", recipe, None, *gains, strength=1))
    if forced:
        best = max(choices, key=lambda choice: choice.over_blank.mean)
    else:
        best = _with_strength(choices[_leader(tested, validation)], validation)
    if best.outcome != "adopted":
        harms = validation.gain(baseline, active).confidence >= 0.9
        best.outcome = withdrawn or ("withdrawn" if harms else best.outcome)
    elif incumbent and not (forced or incumbent.outdated):
        has_new_marks = any(search.number > incumbent.marks for search in evidence.searches)
        is_same = best.recipe == incumbent.recipe and not has_new_marks
        if is_same or best.over_active.deviations < GAIN[0]:
            best.outcome = "no better"
    if best.outcome == "adopted":
        for _ in tracked([best], "Learning", progress):
            best.model = validation.fitter.fit(best.recipe, validation.evidence)
        if best.model is blank:
            return Choice(withdrawn or "too small")
    return replace(best, trust=validation.trust)


def _leader(tested: list[Floats], validation: CrossValidation) -> int:
    """The first candidate, or one that clearly beats it."""
    gains = [validation.gain(scores, tested[0]) for scores in tested]
    return int(np.argmax([gain.mean - gain.margin for gain in gains]))


def _with_strength(best: Choice, validation: CrossValidation) -> Choice:
    """The candidate with its strength set from the tests, or rejected if that is too low."""
    assert best.recipe
    best.strength = ramp(validation.signal, SIGNAL) * ramp(best.over_blank.deviations, GAIN)
    if best.strength < MIN_STRENGTH:
        return replace(best, outcome="no gain", strength=0)
    best.unseen_concepts, harmless = validation.harmlessness(best.recipe)
    if (strength := round(best.strength * harmless, 2)) < MIN_STRENGTH:
        return replace(best, outcome="harmful", strength=0)
    recipe = best.recipe._replace(settings=best.recipe.settings | {"strength": strength})
    return replace(best, recipe=recipe, strength=strength)
