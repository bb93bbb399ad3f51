import numpy as np
import pytest

from likewise.arrays import unit
from likewise.ranking import parts
from likewise.ranking.model import Model
from likewise.ranking.phrasing import gist
from likewise.ranking.pool import GrowingPool
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranker
from likewise.ranking.ridge import Ridge, Votes
from likewise.ranking.signals import SIGNALS
from tests.support import clusters

VECTORS, TOPIC = clusters()
#: The topic that each signal is made to point at.
AIMS = {"look": 1, "words": 2, "memory": 3, "parts": 1}


def fit(codes=None):
    ranker = Ranker(Model.blank(VECTORS), VECTORS, None, codes)
    pool, text = (
        ranker.pool(VECTORS, np.arange(320), codes),
        VECTORS[AIMS["words"] == TOPIC].mean(0),
    )
    told = pool.at(np.r_[1:48:8, 3:24:8])
    query = Query(told, np.ones(9, np.float32), examples=6, recalled=3, text=Text(unit(text)))
    return ranker, pool, ranker.fit(query, pool, np.ones(len(VECTORS), bool)).score


@pytest.fixture(scope="module")
def fitted():
    return fit()


def with_parts():
    noise = np.random.default_rng(0).normal(0, 0.5, (320, 4, 32))
    records = [parts.pack(own, np.ones((4, 4))) for own in unit(VECTORS[:, None] + noise)]
    return fit(parts.read(records, 32))


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_scores_leads_and_explains(fitted, name):
    _, pool, score = with_parts() if name == "parts" else fitted
    [signal] = [signal for signal in score.signals if signal.name == name]
    best = np.argmax(values := signal(pool))
    probe, *_ = *signal.probes(), *signal.part_probes()
    assert TOPIC[best] == TOPIC[np.argmax(pool.vectors @ probe)] == AIMS[name]
    assert signal(pool.at([best])) == pytest.approx(values[best], abs=1e-5)
    kinds = {reason.kind for reason in signal.reasons(pool.at([best])) if reason.weight > 0}
    assert kinds == {"look": {"mark"}, "words": set(), "memory": {"recalled"}, "parts": set()}[name]


@pytest.mark.parametrize(("votes", "background"), [(5, 100), (5, 10), (50, 100)])
def test_a_left_out_score_is_that_of_a_fit_without_its_vote(votes, background):
    rng, looks = np.random.default_rng(0), unit(VECTORS)
    ridge = Ridge(looks[-background:], np.full(background, 0.1, np.float32))
    given = Votes(looks[:votes], rng.normal(size=votes), rng.uniform(0.2, 2, votes))
    for place, score in enumerate(ridge.fit(given).left_out):
        others = Votes(*(np.delete(part, place, 0) for part in given))
        assert score == pytest.approx(looks[place] @ ridge.fit(others).shares.sum(0), abs=1e-3)


def test_a_growing_pool_never_changes_what_it_has_handed_out(fitted):
    ranker, pool, _ = fitted
    growing, handed = GrowingPool(ranker.sample.at(slice(0))), []
    for part in np.split(np.arange(320), [1, 2, 7, 8, 100]):
        growing.append(pool.at(part))
        handed.append(growing.first(growing.count))
    for one in handed:
        assert all(map(np.array_equal, one.columns, pool.at(slice(len(one))).columns))


@pytest.mark.parametrize(
    "phrases",
    [
        ("red barn", "Red Barns!", "a photo of the red barn"),
        ("house brand", "House-brand products", "housebrand"),
        ("café", "CAFE", "cafe\u0301"),
        *("puppy puppies", "horse horses", "dish dishes", "dress dresses", "woman women"),
        *("painting paintings", "party parties"),
    ],
)
def test_phrases_with_one_gist(phrases):
    assert len(set(map(gist, phrases.split() if isinstance(phrases, str) else phrases))) == 1


def test_phrases_with_different_gists():
    phrases = ["dog bites man", "man bites dog", "the", "a", "cat", "dog", "plane", "plan"]
    phrases += ["party", "part", "painting", "paint", "client A", "client", "1 12", "11 2"]
    assert len(set(map(gist, phrases))) == len(phrases)
