import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from likewise.learners.codebook import CODEBOOKS, DiscriminativeCodebook, KMeansCodebook, Vocabulary
from likewise.learners.codebook.discriminative import OBJECTIVES, ascend

RNG = np.random.default_rng(0)
CENTRES, SUMS = RNG.normal(size=(9, 6)), RNG.normal(size=(5, 6))
BASIS = np.linalg.qr(RNG.normal(size=(6, 3)))[0]
GAP, NEAR = SUMS[0] - SUMS[1], SUMS[2] - SUMS[3]
WORDS, CONTRAST = CENTRES.T @ CENTRES, np.outer(GAP, GAP) - 0.3 * np.outer(NEAR, NEAR)
LABELS = np.arange(40) % 2
#: The class shows in one quiet direction of the descriptors.
IMAGES = [RNG.normal(size=(150, 8)) * [0.1, *[2] * 7] + [0.6 * label, *[0] * 7] for label in LABELS]


@pytest.mark.parametrize("name", OBJECTIVES)
def test_gradients_match_finite_differences(name):
    objective = OBJECTIVES[name](WORDS, CONTRAST)
    numeric = approx_fprime(BASIS.ravel(), lambda flat: objective(flat.reshape(6, 3))[0], 1e-7)
    assert np.allclose(objective(BASIS)[1].ravel(), numeric, atol=1e-5)


def test_equation_6_is_the_distance_between_soft_histograms():
    t = [Vocabulary(CENTRES, BASIS).histogram(one[None], soft=True) for one in SUMS]
    expected = ((t[0] - t[1]) ** 2).sum() - 0.3 * ((t[2] - t[3]) ** 2).sum()
    assert OBJECTIVES["exact"](WORDS, CONTRAST)(BASIS)[0] == pytest.approx(expected)


def test_equation_8_is_exact_on_an_invariant_subspace():
    basis = np.linalg.eigh(WORDS)[1][:, :3]
    exact, approximate = (make(WORDS, CONTRAST)(basis)[0] for make in OBJECTIVES.values())
    assert approximate == pytest.approx(exact)


def test_ascent_gains_and_stays_orthonormal():
    objective = OBJECTIVES["exact"](WORDS, CONTRAST)
    best = ascend(objective, BASIS, 100)
    assert objective(best)[0] > objective(BASIS)[0]
    assert np.allclose(best.T @ best, np.eye(3))


@pytest.mark.parametrize("name", CODEBOOKS)
def test_histograms_sum_to_one_and_repeat(name):
    codebook = CODEBOOKS[name](20)
    histograms = codebook.fit(IMAGES, LABELS).transform(IMAGES)
    assert np.allclose(histograms.sum(1), 1)
    assert np.array_equal(histograms, clone(codebook).fit(IMAGES, LABELS).transform(IMAGES))


@pytest.mark.parametrize(
    "codebook", [DiscriminativeCodebook(20, n_components=2), CODEBOOKS["ercf"](40)]
)
def test_pairs_make_better_words_than_k_means(codebook):
    def accuracy(fitted):
        return cross_val_score(
            KNeighborsClassifier(3), fitted.transform(IMAGES[20:]), LABELS[20:]
        ).mean()

    pairs = np.transpose(np.triu_indices(20, 1))
    codebook.fit(IMAGES[:20], np.where(LABELS[pairs[:, 0]] == LABELS[pairs[:, 1]], 1, -1), pairs)
    assert accuracy(codebook) > 0.9 > accuracy(KMeansCodebook(20).fit(IMAGES[:20]))


def test_a_misspelt_weight_is_not_taken_for_balanced():
    with pytest.raises(ValueError, match="'0,5'"):
        DiscriminativeCodebook(20, similar_weight="0,5").fit(IMAGES, LABELS)
