import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from likewise import LikewiseError
from likewise.learners import REGISTRY
from likewise.learners.constraints import pairs_from_labels

RNG = np.random.default_rng(0)
LABELS = np.arange(120) % 3
#: Two quiet directions tell the classes apart, and four loud ones are noise.
POINTS = np.hstack(
    [np.eye(3)[LABELS, :2] + 0.1 * RNG.normal(size=(120, 2)), 2 * RNG.normal(size=(120, 4))]
)
PAIRS = np.concatenate([kind[::4] for kind in pairs_from_labels(LABELS)])
SIGNS = np.where(LABELS[PAIRS[:, 0]] == LABELS[PAIRS[:, 1]], 1, -1)


@pytest.fixture(params=REGISTRY)
def learner(request):
    return REGISTRY[request.param]


def as_published(name, reason):
    return pytest.param(name, marks=pytest.mark.xfail(reason=reason))


LEARNING = [
    as_published("cpsl", "Its cost is not scaled by variance, so chance in loud directions wins."),
    as_published("dca", "It keeps the span of the groups' means, loud noise included."),
    *["rca", "mmc", "itml"],
]


@pytest.mark.parametrize("name", LEARNING)
def test_it_finds_the_directions_that_matter(name):
    assert REGISTRY["euclidean"]().fit(POINTS[PAIRS], SIGNS).score(POINTS[PAIRS], SIGNS) < 0.6
    assert REGISTRY[name]().fit(POINTS[PAIRS], SIGNS).score(POINTS[PAIRS], SIGNS) > 0.9


@pytest.mark.parametrize("name", ["cpsl", "rca", "dca", "mmc", "itml"])
def test_it_finds_them_in_moderate_noise(name):
    pairs = (POINTS * [1, 1, 0.4, 0.4, 0.4, 0.4])[PAIRS]
    assert REGISTRY["euclidean"]().fit(pairs, SIGNS).score(pairs, SIGNS) < 0.75
    assert REGISTRY[name](2).fit(pairs, SIGNS).score(pairs, SIGNS) > 0.9


def test_row_numbers_and_vectors_agree(learner):
    by_rows = learner(2, preprocessor=POINTS).fit(PAIRS, SIGNS)
    by_vectors = learner(2).fit(POINTS[PAIRS], SIGNS)
    assert by_rows.components_.shape == (2, 6)
    assert np.allclose(
        by_rows.pair_distance(PAIRS), by_vectors.pair_distance(POINTS[PAIRS]), atol=0.01
    )


def test_every_view_of_the_distance_agrees(learner):
    fitted = clone(learner(preprocessor=POINTS)).fit(PAIRS, SIGNS)
    gaps, distances = POINTS[PAIRS[:, 0]] - POINTS[PAIRS[:, 1]], fitted.pair_distance(PAIRS)
    assert np.allclose(distances**2, ((gaps @ fitted.get_mahalanobis_matrix()) * gaps).sum(1))
    assert np.allclose(distances, np.linalg.norm(fitted.transform(gaps), axis=1))
    assert np.array_equal(fitted.pair_score(PAIRS), -distances)


def test_it_works_in_a_grid_search(learner):
    search = GridSearchCV(
        learner(preprocessor=POINTS), {"n_components": [1, 2]}, cv=2, error_score="raise"
    )
    order = np.random.default_rng(0).permutation(len(PAIRS))
    best = search.fit(PAIRS[order], SIGNS[order]).best_estimator_
    assert best.transform(POINTS).shape == (120, search.best_params_["n_components"])


@pytest.mark.parametrize("name", LEARNING)
def test_in_a_pipeline_it_helps_to_classify_unseen_points(name):
    def accuracy(*steps):
        pipeline = make_pipeline(*steps, KNeighborsClassifier(1))
        return pipeline.fit(POINTS[:90], LABELS[:90]).score(POINTS[90:], LABELS[90:])

    assert accuracy(REGISTRY[name](2)) > 0.9 > 0.7 > accuracy()


@pytest.mark.parametrize(
    ("pairs", "signs"),
    [
        (POINTS[PAIRS], SIGNS[1:]),
        (POINTS[PAIRS], SIGNS * 2),
        (POINTS[PAIRS] * np.nan, SIGNS),
        ([], []),
    ],
)
def test_bad_input_is_refused(learner, pairs, signs):
    with pytest.raises(LikewiseError):
        learner().fit(pairs, signs)
