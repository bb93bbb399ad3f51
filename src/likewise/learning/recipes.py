"""The ways to make a model from evidence."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from likewise import learners
from likewise.arrays import Floats, unit
from likewise.errors import LikewiseError
from likewise.learning.concepts import learn_concepts
from likewise.learning.evidence import Evidence
from likewise.learning.metric import pair_metric, principal_axes, whitening
from likewise.learning.phrases import learn_phrases
from likewise.ranking.model import CHUNK, Model

WIDTH = 256
PAIR_WIDTH = 128  # pair learners have more to estimate from the same marks


class Recipe(NamedTuple):
    method: str
    settings: dict[str, Any]


def candidates(method: str) -> list[Recipe]:
    """The settings that a method may choose from, the most cautious first."""
    if method == "auto":
        choices = [(1.0, False), (3.0, True), (0.7, True)]
        return [Recipe(method, {"shrinkage": s, "concepts": c}) for s, c in choices]
    if method not in learners.REGISTRY:
        names = ", ".join(["auto", *learners.REGISTRY])
        raise LikewiseError(f"Unknown method {method!r}. Use one of: {names}.")
    grids: dict[str, list[dict[str, Any]]] = {
        "cpsl": [{"n_components": count} for count in (96, 64, 32)],
        "rca": [{"shrinkage": 1.0}, {"shrinkage": 0.1}],
        "dca": [{"shrinkage": 1.0}, {"shrinkage": 0.1}],
        "mmc": [{"shrinkage": 1.0, "max_iter": 1}],
        "itml": [{"gamma": 0.01, "max_iter": 30}],
    }
    return [Recipe(method, settings) for settings in grids.get(method, [{}])]


class ModelFitter:
    """Fits recipes to parts of one log. What needs no marks is worked out once."""

    def __init__(self, blank: Model, evidence: Evidence) -> None:
        self.blank = blank
        self._axes = principal_axes(blank.centred(evidence.vectors[evidence.sample]), WIDTH)
        parts = np.array_split(evidence.vectors, len(evidence.vectors) // CHUNK + 1)
        self.looks: Floats = np.vstack([unit(blank.centred(part) @ self._axes) for part in parts])

    def fit(self, recipe: Recipe | None, evidence: Evidence) -> Model:
        if recipe is None or not evidence.searches:
            return self.blank
        if recipe.method != "auto":
            width = PAIR_WIDTH if len(self._axes) > WIDTH else WIDTH
            mapping = pair_metric(evidence, self.looks[:, :width], *recipe)
            if mapping is None:
                return self.blank
            return replace(self.blank, projection=self._axes[:, :width] @ mapping)
        mapping = whitening(evidence, self.looks, recipe.settings["shrinkage"])
        model = replace(self.blank, projection=self._axes @ mapping)
        if recipe.settings["concepts"]:
            model = replace(model, concepts=learn_concepts(evidence, unit(self.looks @ mapping)))
        if evidence.phrases:
            phrases = learn_phrases(evidence, model.features(evidence.vectors))
            model = replace(model, phrases=phrases)
        return model
