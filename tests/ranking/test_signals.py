import numpy as np
import pytest

from likewise.arrays import unit
from likewise.ranking.model import Model, Phrases
from likewise.ranking.phrasing import gist
from likewise.ranking.pool import GrowingPool
from likewise.ranking.ranker import Query, Ranker
from likewise.ranking.signals import SIGNALS
from tests.support import clusters

VECTORS, TOPIC = clusters()
#: The topic that each signal is made to point at.
AIMS = {"look": 1, "words": 2, "memory": 3}


@pytest.fixture(scope="module")
def fitted():
    blank, text = Model.blank(VECTORS), unit(VECTORS[AIMS["words"] == TOPIC].mean(0))
    features = blank.features(VECTORS)
    wanted = features[AIMS["memory"] == TOPIC].mean(0)[None]
    phrases = Phrases(np.array(["lot 7"]), text[None], wanted, 0 * wanted, np.array([[5, 0]]))
    ranker = Ranker(Model(blank.mean, phrases=phrases), VECTORS)
    query = Query(features[[1, 9, 17, 25, 33, 41]], np.ones(6, bool), text, words="lot 7")
    pool = ranker.pool(VECTORS)
    return ranker, pool, ranker.fit(query, pool, np.ones(len(VECTORS), bool))


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_scores_leads_and_explains(fitted, name):
    _, pool, score = fitted
    [signal] = [signal for signal in score.signals if signal.name == name]
    best = np.argmax(values := signal(pool))
    assert TOPIC[best] == TOPIC[np.argmax(pool.vectors @ signal.probes()[0])] == AIMS[name]
    assert signal(pool.at([best])) == pytest.approx(values[best], abs=1e-5)
    kinds = {reason.kind for reason in signal.reasons(pool.at([best])) if reason.weight > 0}
    assert kinds == {"look": {"mark"}, "words": set(), "memory": {"phrase"}}[name]


def test_a_growing_pool_never_changes_what_it_has_handed_out(fitted):
    ranker, pool, _ = fitted
    growing, handed = GrowingPool(ranker.sample.at(slice(0))), []
    for part in np.split(np.arange(320), [1, 2, 7, 8, 100]):
        growing.append(pool.at(part))
        handed.append(growing.first(growing.count))
    for one in handed:
        assert all(map(np.array_equal, one, pool.at(slice(len(one.vectors)))))


@pytest.mark.parametrize(
    "phrases",
    [
        ("red barn", "Red Barns!", "a photo of the red barn"),
        *("puppy puppies", "horse horses", "dish dishes", "dress dresses", "woman women"),
        *("painting paintings", "party parties"),
    ],
)
def test_phrases_with_one_gist(phrases):
    assert len(set(map(gist, phrases.split() if isinstance(phrases, str) else phrases))) == 1


def test_phrases_with_different_gists():
    phrases = ["dog bites man", "man bites dog", "the", "a", "cat", "dog", "plane", "plan"]
    phrases += ["party", "part", "painting", "paint"]
    assert len(set(map(gist, phrases))) == len(phrases)
