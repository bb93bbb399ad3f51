from dataclasses import replace

import numpy as np
import pytest
from likewise.ranking.mentions import soundness

from likewise.arrays import unit
from likewise.ranking import parts
from likewise.ranking.model import Model
from likewise.ranking.pool import GrowingPool
from likewise.ranking.query import Mentions, Query, Text, Unwanted
from likewise.ranking.ranker import Ranker
from likewise.ranking.ridge import Ridge, Votes
from likewise.ranking.signals import SIGNALS
from tests.support import clusters

VECTORS, TOPIC = clusters()
#: The topic that each signal is made to point at.
AIMS = {"look": 1, "words": 2, "memory": 3, "parts": 1, "description": 4, "without": 5}
AIMS["nearness"] = 1


def fit(codes=None):
    ranker = Ranker(Model.blank(VECTORS), VECTORS, None, codes)
    pool, text = (
        ranker.pool(VECTORS, np.arange(320), codes),
        VECTORS[AIMS["words"] == TOPIC].mean(0),
    )
    told = pool.at(np.r_[1:48:8, 3:24:8])
    query = Query(told, np.ones(9, np.float32), examples=6, recalled=3, text=Text(unit(text)))
    rows, unwanted = np.arange(4, 80, 8), Text(unit(VECTORS[AIMS["without"] == TOPIC].mean(0)))
    mentions = Mentions(rows, *np.ones((2, len(rows))), 1, None, pool.at(rows), rows[:0], 1)
    query = replace(query, mentions=mentions, without=Unwanted(unwanted, rows[:0]))
    return ranker, pool, ranker.fit(query, pool, np.ones(len(VECTORS), bool)).score


@pytest.fixture(scope="module")
def fitted():
    return fit()


def with_parts():
    noise = np.random.default_rng(0).normal(0, 0.5, (320, 4, 32))
    records = [parts.pack(own, np.ones((4, 4))) for own in unit(VECTORS[:, None] + noise)]
    return fit(parts.read(records, 32))


def with_mixed_units():
    ranker = Ranker(Model.blank(VECTORS, mixed_units=True), VECTORS)
    pool, verdicts = ranker.pool(VECTORS, np.arange(320)), np.float32([1, 1, 1, -1, -1])
    query = Query(pool.at([1, 9, 17, 2, 3]), verdicts, examples=1)
    return ranker, pool, ranker.fit(query, pool, np.ones(len(VECTORS), bool)).score


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_scores_leads_and_explains(fitted, name):
    _, pool, score = {"parts": with_parts, "nearness": with_mixed_units}.get(name, lambda: fitted)()
    [signal] = [signal for signal in score.signals if signal.name == name]
    best = np.argmax((values := signal(pool)) * (-1 if name == "without" else 1))
    probes = [*signal.probes(), *signal.part_probes()][:1]
    assert len(probes) == (name != "without")  # which only takes away, and so leads nowhere
    assert {TOPIC[best], *(TOPIC[np.argmax(pool.vectors @ one)] for one in probes)} == {AIMS[name]}
    assert signal(pool.at([best])) == pytest.approx(values[best], abs=1e-5)
    kinds = {reason.kind for reason in signal.reasons(pool.at([best])) if reason.weight > 0}
    assert kinds == {"look": {"mark"}, "memory": {"recalled"}}.get(name, set())


def test_descriptions_are_sound_unless_many_say_nothing_of_the_looks():
    said = [{"photo", str(topic)} for topic in TOPIC]
    shuffled = np.random.default_rng(0).permutation(said).tolist()
    assert (soundness(VECTORS, said), soundness(VECTORS, shuffled)) == (1, 0)
    assert soundness(VECTORS, shuffled[:12] + [set()] * 308) == 1


@pytest.mark.parametrize(("votes", "background"), [(5, 100), (5, 10), (50, 100)])
def test_a_left_out_score_is_that_of_a_fit_without_its_vote(votes, background):
    rng, looks = np.random.default_rng(0), unit(VECTORS)
    ridge = Ridge(looks[-background:], np.full(background, 0.1, np.float32))
    given = Votes(looks[:votes], rng.normal(size=votes), rng.uniform(0.2, 2, votes))
    for place, score in enumerate(ridge.fit(given).left_out):
        others = Votes(*(np.delete(part, place, 0) for part in given))
        assert score == pytest.approx(looks[place] @ ridge.fit(others).shares.sum(0), abs=1e-3)


def test_a_left_out_score_holds_beside_a_kernel():
    rng, looks = np.random.default_rng(0), unit(VECTORS)
    ridge, near = Ridge(looks[-100:], np.full(100, 0.1)), np.exp(looks[:9] @ looks[:9].T)
    given = Votes(looks[:9], rng.normal(size=9), rng.uniform(0.2, 2, 9))
    for place, score in enumerate(ridge.fit(given, kernel=near).left_out):
        rest = np.arange(9) != place
        fit = ridge.fit(Votes(*(part[rest] for part in given)), kernel=near[rest][:, rest])
        expected = looks[place] @ fit.shares.sum(0) + near[place, rest] @ fit.parts
        assert score == pytest.approx(expected, abs=1e-3)


def test_a_growing_pool_never_changes_what_it_has_handed_out(fitted):
    ranker, pool, _ = fitted
    growing, handed = GrowingPool(ranker.sample.at(slice(0))), []
    for part in np.split(np.arange(320), [1, 2, 7, 8, 100]):
        growing.append(pool.at(part))
        handed.append(growing.first(growing.count))
    for one in handed:
        assert all(map(np.array_equal, one.columns, pool.at(slice(len(one))).columns))
