"""The posterior is checked against draws from the very process that it assumes."""

import numpy as np
import pytest

from likewise.common.arrays import sigmoid, unit
from likewise.ranking.marks import posterior
from likewise.ranking.marks.posterior import SLIPS, Inputs, Posterior, representatives
from tests.support import clusters


def images(count, seed):
    rng, (vectors, _) = np.random.default_rng(seed), clusters(4, count // 4, seed=seed)
    return Inputs(rng.normal(-1, 2, count), rng.random(count), unit(vectors))


def truths(given, draws, rng):
    """The chance that each image is wanted, in each of some draws from the prior."""
    covariance = Posterior.fit(given.at(slice(0)), np.zeros(0))._joint(given)
    mean = given.odds * np.sqrt(1 + np.pi / 8 * covariance.diagonal())
    return sigmoid(rng.multivariate_normal(mean, covariance, draws, check_valid="ignore"))


def test_with_no_marks_it_is_the_prior():
    given = images(40, 0)
    assert np.array_equal(Posterior.fit(given.at(slice(0)), np.zeros(0)).odds(given), given.odds)


@pytest.mark.parametrize("seed", range(4))
def test_it_is_near_the_exact_posterior(seed):
    rng, given = np.random.default_rng(seed), images(24, seed)
    drawn = truths(given, 40_000, rng)
    verdicts = np.where(rng.random(6) < drawn[0, :6], 1.0, -1.0)
    likelihoods = 0.5 + (1 - 2 * SLIPS) * verdicts * (drawn[:, :6] - 0.5)
    found = Posterior.fit(given.at(slice(6)), verdicts)
    exact = np.average(drawn, 0, likelihoods.prod(1))
    assert np.abs(sigmoid(found.odds(given)) - exact)[6:].mean() < 0.04
    held_out = np.average(drawn[:, 0], 0, likelihoods[:, 1:].prod(1))
    assert sigmoid(found.held_out[0]) == pytest.approx(held_out, abs=0.1)


def test_the_count_holds_nine_times_in_ten():
    rng, given, held = np.random.default_rng(0), images(60, 0), []
    for chances in truths(given, 120, rng):
        wanted, rest = rng.random(60) < chances, given.at(slice(8, None))
        found = Posterior.fit(given.at(slice(8)), 2.0 * (wanted[:8] ^ (rng.random(8) < SLIPS)) - 1)
        _, low, high = found.count(rest, found.odds(rest), np.ones(52))
        held.append(low <= wanted[8:].sum() <= high)
    assert 0.83 < np.mean(held) < 0.99


def test_a_mark_that_is_trusted_less_moves_less():
    given = images(24, 0)
    moves = [
        Posterior.fit(given.at(slice(1)), np.array([v])).odds(given).mean() for v in (0.01, 0.5, 1)
    ]
    assert moves == sorted(moves)
    assert moves[0] == pytest.approx(given.odds.mean(), abs=0.05)


@pytest.mark.parametrize("count", [40, 4000])
@pytest.mark.parametrize("prior", [-4, 0, 4])
def test_many_marks_overrule_any_prior_and_their_slips_do_not(count, prior):
    given = images(2 * count, 0)._replace(odds=np.full(2 * count, float(prior)))
    wanted = np.arange(2 * count) % 4 < 2
    verdicts = np.where(wanted ^ (np.arange(2 * count) % 21 == 0), 1.0, -1.0)[:count]
    found = Posterior.fit(given.at(slice(count)), verdicts)
    assert np.mean((found.odds(given) > 0)[count:] == wanted[count:]) > 0.9
    assert len(found.centres) <= posterior.CENTRES


def test_representatives_stand_for_all_the_chance():
    odds, counts = np.random.default_rng(0).normal(-4, 3, 20_000), np.arange(20_000) % 3.0
    places, stand_for = representatives(odds, counts)
    assert len(places) <= posterior.CONSIDERED + 1
    assert stand_for @ sigmoid(odds[places]) == pytest.approx(counts @ sigmoid(odds), rel=0.01)


def test_totals_have_the_mean_and_the_spread_of_one_draw_for_each_image():
    rng = np.random.default_rng(0)
    chances, stand_for = rng.random(60) ** 3, np.r_[np.ones(30), rng.integers(2, 50, 30)]
    totals = posterior._totals(np.tile(chances, (4000, 1)), stand_for, rng)
    assert totals.mean() == pytest.approx(stand_for @ chances, rel=0.01)
    assert totals.var() == pytest.approx(stand_for @ (chances * (1 - chances)), rel=0.1)
