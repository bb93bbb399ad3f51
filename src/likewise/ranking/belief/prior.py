"""How likely each hypothesis is, given its cues: a network of one small layer.

scripts/fit_prior.py fits its weights, in prior.json and parts.json, to simulated searches.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats
from likewise.ranking.belief.cues import Cues
from likewise.ranking.belief.posterior import Belief

#: By whether the ranker uses parts, which spread the scores in another way.
FILES = {
    False: Path(__file__).with_name("prior.json"),
    True: Path(__file__).with_name("parts.json"),
}


class Prior(NamedTuple):
    #: The range of each cue in the fitting. Beyond it, the network would only be guessing.
    lowest: Floats
    highest: Floats
    #: (cues, units)
    first: Floats
    bias: Floats
    second: Floats
    #: How far the marks count. It is below one, since marks on like images are not independent.
    temper: Floats

    @staticmethod
    @cache
    def fitted(*, of_parts: bool = False) -> "Prior":
        stored = json.loads(FILES[of_parts].read_text())
        return Prior(*(np.array(stored[name], np.float32) for name in Prior._fields))

    def scaled(self, table: Floats) -> Floats:
        """Each cue from -1 to 1."""
        scaled: Floats = ((table - self.lowest) / (self.highest - self.lowest)).clip(0, 1) * 2 - 1
        return scaled

    def __call__(self, cues: Cues) -> Belief:
        units = np.tanh(self.scaled(cues.table) @ self.first + self.bias)
        logits = units @ self.second + self.temper * cues.log_likelihood
        weights = np.exp(logits - logits.max())
        return Belief(cues, weights / weights.sum())
