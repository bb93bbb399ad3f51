"""Remember what each phrase's searchers wanted."""

import numpy as np

from likewise.arrays import Floats, unit
from likewise.ranking.model import Phrases
from likewise.training.evidence import Evidence, grouping

MOST_PHRASES = 20_000


def learn_phrases(evidence: Evidence, features: Floats) -> Phrases | None:
    """Only searches by words alone count: beside an example, words mean something else."""
    texts = [None if s.like or s.unlike else s.text for s in evidence.searches]
    latest = [text for text in dict.fromkeys(reversed(texts)) if text in evidence.phrases]
    place = {text: position for position, text in enumerate(latest[:MOST_PHRASES])}
    if not place:
        return None
    pooling = grouping(np.array([place.get(text, -1) for text in texts]), evidence.trust)
    net = pooling @ (evidence.wanted - evidence.unwanted)
    sides = net.maximum(0).tanh(), (-net).maximum(0).tanh()
    wanted, unwanted = (side @ features / side.sum(1).clip(1e-6)[:, None] for side in sides)
    vectors = unit(np.array([evidence.phrases[str(text)] for text in place]))
    support = np.column_stack([side.sum(1) for side in sides])
    return Phrases(np.array(list(place)), vectors, wanted, unwanted, support)
