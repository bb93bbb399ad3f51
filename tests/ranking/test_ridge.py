import numpy as np
import pytest

from likewise.common.arrays import unit
from likewise.ranking.ridge import Ridge, Votes
from tests.support import clusters

VECTORS, _ = clusters()


@pytest.mark.parametrize(("votes", "background"), [(5, 100), (5, 10), (50, 100)])
def test_a_left_out_score_is_that_of_a_fit_without_its_vote(votes, background):
    rng, looks = np.random.default_rng(0), unit(VECTORS)
    ridge = Ridge(looks[-background:], np.full(background, 0.1, np.float32))
    given = Votes(looks[:votes], rng.normal(size=votes), rng.uniform(0.2, 2, votes))
    for place, score in enumerate(ridge.fit(given).left_out):
        others = Votes(*(np.delete(part, place, 0) for part in given))
        assert score == pytest.approx(looks[place] @ ridge.fit(others).shares.sum(0), abs=1e-3)
