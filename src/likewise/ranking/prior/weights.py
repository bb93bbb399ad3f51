"""Load the logistic regression weights that scripts/fit_relevance.py has fitted."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from likewise.common.arrays import Floats, sigmoid

FILE = Path(__file__).with_name("weights.json")

#: Named numbers that a logistic regression weighs: one for each image, or one for a whole search.
Cues = Mapping[str, Floats | float]
#: For each regression, the weight of each cue, and its "intercept".
Weights = Mapping[str, Mapping[str, float]]


@cache
def fitted() -> Weights:
    weights: Weights = json.loads(FILE.read_text())
    return weights


def chance(regression: str, cues: Cues, among: Weights | None = None) -> Floats:
    """A stored scorer keeps the weights that it was made with, and gives them as `among`."""
    weights = (among or fitted())[regression]
    terms = (weights.get(name, 0) * value for name, value in cues.items())
    return sigmoid(sum(terms, weights["intercept"]))
