import numpy as np
import pytest

import likewise
from likewise.evaluation.team import Habits, simulate
from likewise.learners import REGISTRY
from tests.support import as_file, clusters, ids, log_of, precision

TOPIC = np.arange(320) % 8
JOINED = TOPIC % 4  # each concept joins two unrelated looks


def test_concepts_join_looks_and_apply_to_later_images(tmp_path):
    vectors, _ = clusters()
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(240), vectors[:240])
        c.import_log(as_file(log_of(JOINED[:240], 40)))
        report = c.learn()
        assert (report.adopted, len(report.concepts)) == (True, 4)
        assert "points better than no model" in str(report)
        c.add_vectors(range(240, 320), vectors[240:])
        assert precision(c, JOINED, range(300, 320)) > 0.95
        search = c.search(like="300")
        [concept] = search.explain("304").concepts[:1]
        assert {JOINED[int(image)] for image in concept.images} == {0}
        assert c.searches()[0].model == search.model == 1
        c.use_model(None)
        assert precision(c, JOINED, range(300, 320)) < 0.8


def test_concepts_split_what_the_encoder_lumps_together(tmp_path):
    vectors, topic = clusters(topics=2, each=160)
    detail = np.arange(320) // 2 % 2
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(320), np.column_stack([vectors, 0.8 * detail]))
        wish = 2 * topic + detail
        before = precision(c, wish, range(20), 30)
        c.import_log(as_file(log_of(wish, 80)))
        assert c.learn().adopted
        assert precision(c, wish, range(20), 30) > before + 0.15


def test_a_random_marker_is_weighed_down_and_a_dissenter_is_not(toy):
    other = TOPIC // 2
    toy.import_log(as_file([*log_of(JOINED, 40), *log_of(other, 25, 1, user="ben")]))
    toy.import_log(as_file(log_of(JOINED, 30, 2, mistakes=0.5, user="cat")))
    assert toy.learn().distrusted == ["cat"]
    assert precision(toy, JOINED, range(8), user="ana") > precision(
        toy, JOINED, range(8), user="ben"
    )
    assert precision(toy, other, range(8), user="ben") > precision(toy, other, range(8), user="ana")


def test_random_marks_change_nothing(toy):
    before = ids(toy.search(like="3", record=False).hits)
    toy.import_log(as_file(log_of(JOINED, 60, mistakes=0.5)))
    assert not toy.learn().adopted
    assert ids(toy.search(like="3").hits) == before


@pytest.mark.xfail(reason="It gains 0.03.")
def test_a_log_of_only_yes(tmp_path):
    vectors, topic = clusters(each=60, noise=1.6)
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(480), vectors)
        before, habits = precision(c, topic, range(24), 50), Habits(searches=100, says_no=False)
        simulate(
            c,
            dict(zip(map(str, range(24, 480)), topic[24:], strict=True)),
            None,
            habits,
            np.random.default_rng(0),
        )
        assert c.learn().adopted
        assert precision(c, topic, range(24), 50) > before + 0.05


def test_a_phrase_recalls_its_marks(tmp_path):
    vectors, _ = clusters(width=768)
    names = ["autumn range", "winter sale", "house style", "cover shots"]
    lines = [
        line | {"like": [], "text": names[JOINED[int(line["like"][0])]]}
        for line in log_of(JOINED, 30)
    ]
    with likewise.open(tmp_path / "c") as c:
        c.add_vectors(range(320), vectors)
        c.import_log(as_file(lines))
        assert c.learn().phrases == 4
        search = c.search("Our Autumn Ranges", k=60)
        assert np.mean([JOINED[int(hit.id)] == 0 for hit in search.hits]) > 0.95
        assert search.explain(search.hits[0]).phrases == ["autumn range"]


def test_learning_repeats_and_is_undone_by_forgetting(toy_anywhere):
    c = toy_anywhere
    c.import_log(as_file(log_of(JOINED, 30)))
    first, hits = c.learn(), c.search(like="3", record=False).hits
    assert (c.learn().outcome, c.status().learn_due) == ("no better", False)
    c.use_model(None)
    assert c.status().rolled_back
    assert (c.learn().gain, c.search(like="3", record=False).hits) == (first.gain, hits)
    assert c.forget(user="ana") == (30, 30 * 39)
    assert (c.status().learn_due, c.models()[-1].outdated) == (True, True)
    assert (c.learn().outcome, c.status().model) == ("withdrawn", None)


@pytest.mark.parametrize("method", REGISTRY)
def test_a_named_method_becomes_active(toy, method):
    def ranking():
        return ids(toy.search(like="3", k=100, record=False).hits)

    before = ranking()
    toy.import_log(as_file(log_of(JOINED, 12, mistakes=0)))
    assert toy.learn(method).adopted
    assert [(model.active, model.summary["method"]) for model in toy.models()] == [(True, method)]
    assert (ranking() == before) == (method == "euclidean")


def test_a_concept_is_named_and_shown_by_what_was_wanted(toy):
    lines = [*log_of(JOINED, 40, mistakes=0)]
    lines += [{"id": f"no-{n}", "text": "nothing", "no": [str(n), str(n + 9)]} for n in range(3)]
    toy.import_log(as_file(lines))
    concepts = toy.learn().concepts
    assert [concept.name for concept in concepts] == [None] * 4
    assert [len({JOINED[int(image)] for image in one.images}) for one in concepts] == [1] * 4


def test_a_concept_with_few_pictures_is_not_padded(toy):
    lines = [*log_of(JOINED, 40, mistakes=0, rows=np.flatnonzero(JOINED < 3))]
    rare = {"text": "rare", "yes": ["7", "15", "23"], "no": ["0", "1", "2", "3"]}
    toy.import_log(as_file([*lines, *(rare | {"id": f"rare-{n}"} for n in range(3))]))
    [concept] = (one for one in toy.learn().concepts if one.name)
    assert (concept.name, {*concept.images}) == ("rare", {*rare["yes"]})


def test_clicks_are_not_reported_as_marks(toy):
    for n in range(40):
        shown = np.random.default_rng(n).permutation(24)
        toy.feedback("a lamp", map(str, shown), map(str, shown[shown % 8 == 0]), user=f"v{n}")
    report = toy.learn()
    assert (report.marks, report.searches, report.phrases, report.queries) == (0, 0, 0, 1)
    assert "the clicks for 1 query" in str(report)
    assert "mark" not in str(report).partition("Next:")[0]
