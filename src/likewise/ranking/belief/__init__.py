"""What a search believes about how many wanted images there are, and so which are wanted.

Each of a grid of hypotheses says where wanted images end on the scale of scores. Cues from the
collection give each a prior, and the marks weigh it by Bayes's rule. docs/learning.md has more.
"""

from likewise.ranking.belief.cues import Cues, Reader
from likewise.ranking.belief.posterior import Belief
from likewise.ranking.belief.prior import Prior

__all__ = ["Belief", "Cues", "Prior", "Reader"]
