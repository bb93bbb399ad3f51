"""The candidate methods and settings for a model, and the code that fits each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, unit
from likewise.errors import LikewiseError
from likewise.learning.concepts import DRAFT_LANDMARKS, LANDMARKS, learn_concepts
from likewise.learning.evidence import Evidence
from likewise.learning.metric import pair_metric, principal_axes, whitening
from likewise.ranking.images.model import CHUNK, Model

#: Learning uses the first WIDTH principal components, and a model keeps up to KEPT_WIDTH.
WIDTH, KEPT_WIDTH = 256, 1280
PAIR_WIDTH = 128  # pair learners have more to estimate from the same marks


class Recipe(NamedTuple):
    method: str
    settings: dict[str, float]


def candidates(method: str) -> list[Recipe]:
    """The settings that a method may choose from, its usual choice first."""
    if method == "auto":
        choices = [(1.0, True), (0.3, True), (1.0, False)]
        return [Recipe(method, {"shrinkage": s, "concepts": c}) for s, c in choices]
    from likewise import learners  # "auto" need not wait for scikit-learn to load

    if method not in learners.REGISTRY:
        names = ", ".join(["auto", *learners.REGISTRY])
        raise LikewiseError(f"Unknown method {method!r}. Use one of: {names}.")
    grids: dict[str, list[dict[str, float]]] = {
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
        self.blank, sample = blank, evidence.vectors[evidence.sample]
        # The blank model's centre weighs subjects equally, so it is not the plain mean. Whitening
        # would magnify the offset, so a model shifts to the mean in proportion to its strength.
        self._shift = blank.centred(sample).mean(0) * (blank.scale is None)
        axes = principal_axes(blank.centred(sample) - self._shift, KEPT_WIDTH)
        self._axes, self._minor_axes = axes[:, :WIDTH], axes[:, WIDTH:]
        parts = np.array_split(evidence.vectors, len(evidence.vectors) // CHUNK + 1)
        self._along_axes = np.vstack([blank.centred(part) @ self._axes for part in parts])
        self.looks = self._looks(1)

    def fit(self, recipe: Recipe | None, evidence: Evidence) -> Model:
        if recipe is None or not evidence.searches:
            return self.blank
        model = self.draft(recipe, evidence, LANDMARKS)
        if recipe.method != "auto" or model.projection is None:
            return model
        # The log says nothing of the minor directions, but rare subjects are found there.
        return replace(model, projection=np.hstack([model.projection, self._minor_axes]))

    def draft(
        self, recipe: Recipe | None, evidence: Evidence, landmarks: int = DRAFT_LANDMARKS
    ) -> Model:
        """The model in the main directions alone, which is quicker to test."""
        if recipe is None or not evidence.searches:
            return replace(self.blank, projection=self._axes)
        if recipe.method != "auto":
            width = PAIR_WIDTH if len(self._axes) > WIDTH else WIDTH
            mapping = pair_metric(evidence, self._looks(0)[:, :width], *recipe)
            if mapping is None:
                return self.blank
            return self._model(self._axes[:, :width] @ mapping, 0)
        strength = recipe.settings.get("strength", 1.0)
        mapping = whitening(evidence, self.looks, recipe.settings["shrinkage"], strength)
        model = replace(self._model(self._axes @ mapping, strength), strength=np.array(strength))
        if not recipe.settings["concepts"]:
            return model
        looks = self.looks if strength == 1 else self._looks(strength)
        return replace(model, concepts=learn_concepts(evidence, unit(looks @ mapping), landmarks))

    def _model(self, projection: Floats, strength: float) -> Model:
        mean = self.blank.mean + strength * self._shift
        return replace(self.blank, mean=mean, projection=projection)

    def _looks(self, strength: float) -> Floats:
        return unit(self._along_axes - strength * self._shift @ self._axes)
