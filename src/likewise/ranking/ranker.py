"""From a query and its marks to a scorer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from likewise.common.arrays import Bools, Floats, Memo, no_memo
from likewise.ranking.images.model import Model
from likewise.ranking.images.parts import Codes
from likewise.ranking.images.pool import NO_REST, OUTSIDE, Features, Pool, Rest
from likewise.ranking.prior.background import Background
from likewise.ranking.prior.fitting import fit_prior
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Query, Text
from likewise.ranking.scorer import Scorer


class Ranker:
    """Ranks with one model. `sample` is a fair draw of the collection's vectors.

    It looks inside pictures if it is given the sample's `parts`.
    """

    def __init__(
        self, model: Model, sample: Floats, parts: Codes | None = None, memo: Memo = no_memo
    ) -> None:
        self.model, self.uses_parts = model, parts is not None
        self.features = Features(model, self.uses_parts)
        self.pool = self.features.pool
        self.sample = self.pool(sample, None, parts)
        self._background = background = Background(model, self.sample, sample, memo)
        self.likeness, self.ridge, self.drawn = (
            background.likeness,
            background.ridge,
            background.drawn,
        )
        self.get_ready_for_words = background.get_ready_for_words

    def words(
        self, text: Text, pool: Pool, rest: Rest = NO_REST, visible: Bools | None = None
    ) -> Words:
        visible = np.ones(len(pool), bool) if visible is None else visible
        return Words.fit(text, self.sample, pool, visible, rest)

    def fit(
        self,
        query: Query,
        pool: Pool,
        unmarked: Bools,
        rest: Rest = NO_REST,
        words_of: Callable[[Text], Words] | None = None,
    ) -> Scorer:
        """There is a `rest` if the pool holds only the best. `words_of` replaces `words`."""
        fit, fitted = words_of or partial(self.words, pool=pool, rest=rest), dict[int, Words]()

        def once(text: Text) -> Words:
            return fitted.get(id(text)) or fitted.setdefault(id(text), fit(text))

        is_open = unmarked & ~np.isin(pool.rows, np.setdiff1d(query.images.rows, OUTSIDE))
        prior = fit_prior(query, pool, is_open, rest, self._background, once)
        return Scorer.fit(query, prior, self.features, self._background.parts)
