"""Remember what each phrase's searchers wanted."""

import numpy as np

from likewise.arrays import Floats, unit
from likewise.learning.evidence import Evidence, grouping
from likewise.ranking.model import Phrases

MOST_PHRASES = 20_000


def learn_phrases(evidence: Evidence, features: Floats) -> Phrases | None:
    spelled = {s.phrase: s.text for s in evidence.searches[::-1] if s.text in evidence.phrases}
    latest = list(filter(None, spelled))[:MOST_PHRASES]
    place = {phrase: position for position, phrase in enumerate(latest)}
    if not place:
        return None
    groups = np.array([place.get(search.phrase, -1) for search in evidence.searches])
    pooling = grouping(groups, evidence.trust)
    net = pooling @ (evidence.wanted - evidence.unwanted)
    sides = net.maximum(0).tanh(), (-net).maximum(0).tanh()
    wanted, unwanted = (side @ features / side.sum(1).clip(1e-6)[:, None] for side in sides)
    texts = [str(spelled[phrase]) for phrase in place]
    vectors = unit(np.array([evidence.phrases[text] for text in texts]))
    support = np.column_stack([side.sum(1) for side in sides])
    return Phrases(np.array(texts), vectors, wanted, unwanted, support)
