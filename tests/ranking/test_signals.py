from dataclasses import replace

import numpy as np
import pytest

import likewise
from likewise.arrays import unit
from likewise.ranking import parts
from likewise.ranking.model import Model
from likewise.ranking.pool import GrowingPool
from likewise.ranking.query import Condition, Mentions, Name, Query, Text, Unwanted, Written
from likewise.ranking.ranker import Ranker
from likewise.ranking.signals import SIGNALS, Signal
from likewise.search import snapshot
from tests.support import clusters, ids

VECTORS, TOPIC = clusters()
#: The topic that each signal is made to point at.
AIMS = {"Look": 1, "Parts": 1, "Words": 2, "Memory": 3, "Description": 4, "Naming": 4}
AIMS |= {"Without": 5, "Origin": 6, "Clauses": 2, "Lettering": 7, "Writing": 7, "Conditions": 1}


def text_of(signal):
    return Text(unit(VECTORS[AIMS[signal] == TOPIC].mean(0)))


@pytest.fixture(scope="module")
def fitted():
    noise = np.random.default_rng(0).normal(0, 0.5, (320, 4, 32))
    records = [parts.pack(own, np.ones((4, 4))) for own in unit(VECTORS[:, None] + noise)]
    ranker = Ranker(Model.blank(VECTORS), VECTORS, codes := parts.read(records, 32))
    pool, rows = ranker.pool(VECTORS, np.arange(320), codes), np.arange(4, 80, 8)
    query = Query(pool.at(np.r_[1:48:8, 3]), np.ones(7, np.float32), examples=6, recalled=1)
    name = Name(np.ones(len(rows)), 2, 2, True, None, None, pool.at(rows), rows[:0])
    query = replace(
        query,
        text=text_of("Words"),
        mentions=Mentions(rows, name.shares, name),
        without=[Unwanted(text_of("Without"), rows[:0])],
        clauses=[text_of("Clauses")],
        writing=Written(rows + 3, name.shares),
        conditions=[Condition(rows + 45, name.shares, 0.25, is_enough=True)],
        origins={AIMS["Origin"]: (0, 0, 0.5, 0.5)},
    )
    return ranker, pool, ranker.fit(query, pool, np.ones(len(VECTORS), bool)).score


@pytest.mark.parametrize("kind", SIGNALS)
def test_a_signal_scores_leads_and_explains(fitted, kind):
    (_, pool, score), aim = fitted, AIMS[kind.__name__]
    [signal] = [signal for signal in score.signals if type(signal) is kind]
    values, only_takes = signal.evidence(pool, np.zeros(len(pool))), signal.name == "without"
    best = np.argmin(values) if only_takes else np.argmax(values)
    assert TOPIC[best] == aim
    assert signal.evidence(pool.at([best]), np.zeros(1)) == pytest.approx(values[best], abs=1e-4)
    probes = [probe for probe in (*signal.probes(), signal.part_probe()) if probe is not None]
    leads = {*TOPIC[signal.rows()], *(TOPIC[np.argmax(pool.vectors @ one)] for one in probes)}
    assert leads == (set() if only_takes else {aim})
    assert 0 <= signal.presence() <= 1
    kinds = {reason.kind for reason in signal.reasons(pool.at([best])) if reason.weight > 0}
    assert ("mark" in kinds) == (signal.name == "look")


def test_a_written_word_is_never_denied_and_gives_way_to_the_thing(fitted):
    """However faintly pictures fit the word, from not at all to surely."""
    (ranker, pool, _), sign = fitted, AIMS["Writing"]
    presences, chances = [], []
    for bias in np.linspace(-50, -15, 15):
        text = text_of("Words")._replace(logit=(30.0, bias))
        written = Written(np.array([sign]), np.ones(1))
        query = Query(pool.at(slice(0)), np.zeros(0, np.float32), 0, text=text, writing=written)
        ranking = ranker.fit(query, pool, np.ones(len(pool), bool))
        assert ranking.belief.how_many(ranking.scores)[0] > 0
        presences.append(ranking.score.case.words.presence)
        chances.append(ranking.belief.chances(ranking.scores)[sign])
    assert (min(presences) < 0.02, max(presences) > 0.98) == (True, True)
    assert chances[0] > 0.5 > chances[-1]


class Starred(Signal):
    """A signal from outside the product, for some images of another topic."""

    name, ROWS = "starred", np.arange(5, 85, 8)

    def evidence(self, pool, odds):
        return 12.0 * np.isin(pool.rows, self.ROWS)

    def rows(self):
        return self.ROWS


@pytest.mark.parametrize("scored_whole", [50_000, 0])
def test_a_signal_from_outside_is_ranked_by_explained_and_reweighed(
    tmp_path, monkeypatch, scored_whole
):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", scored_whole)
    for depth in ("FIRST_DEPTH", "LATER_DEPTH"):
        monkeypatch.setattr(f"likewise.search.shortlists.{depth}", 20)
    starred = set(map(str, Starred.ROWS))
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(320), VECTORS)
        assert starred.isdisjoint(ids(c.search(like="3", k=10, record=False).hits))
        SIGNALS.append(Starred)
        try:
            search = c.search(like="3", k=10, record=False)
            assert set(ids(search.hits)) == starred <= set(ids(search.matches()))
            assert search.explain("77").signals["starred"] == 12
            search.mark(yes=range(11, 75, 8), no=Starred.ROWS[:-1])
            assert search.explain("77").signals["starred"] < 10
            assert "77" not in ids(search.hits)
        finally:
            SIGNALS.remove(Starred)


def test_a_growing_pool_never_changes_what_it_has_handed_out(fitted):
    ranker, pool, _ = fitted
    growing, handed = GrowingPool(ranker.sample.at(slice(0))), []
    for part in np.split(np.arange(320), [1, 2, 7, 8, 100]):
        growing.append(pool.at(part))
        handed.append(growing.first(growing.count))
    for one in handed:
        assert all(map(np.array_equal, one.columns, pool.at(slice(len(one))).columns))
