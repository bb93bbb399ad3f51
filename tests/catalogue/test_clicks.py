from dataclasses import replace

import numpy as np
import pytest

import likewise
from likewise import LikewiseError, Visit
from tests.catalogue.visitors import FRESH, listed, precision, visits
from tests.support import as_file, clusters, exported, ids


def test_clicks_count_at_once_for_items_that_nobody_was_shown(toy_anywhere):
    c = toy_anywhere
    assert np.mean([precision(c, f"range {n}", n) for n in range(4)]) < 0.7
    for topic in range(4):
        c.add_visits(visits(f"range {topic}", topic, 20, seed=topic))
        assert precision(c, f"The Range {topic}", topic) == 1
        search = c.search(f"range {topic}", k=30)
        assert {int(hit.id) % 8 for hit in search.hits if int(hit.id) in FRESH} == {topic}
        assert "clicks of 20 visits" in str(search.taught)
    status = c.status()
    assert (status.visits, status.marks, status.new_marks, c.check()) == (80, 0, 0, [])


@pytest.mark.parametrize("count", [5, 40, 600])
def test_clicks_that_go_by_place_do_no_harm(toy, count):
    before = np.mean([precision(toy, f"range {n}", n, skill=1.5) for n in range(8)])
    for topic in range(8):
        toy.add_visits(visits(f"range {topic}", topic, count, topic, skill=1.5, blind=True))
    after = np.mean([precision(toy, f"range {n}", n, skill=1.5) for n in range(8)])
    assert after >= before - 0.05 > 0.8


def test_images_that_are_seldom_shown_do_not_seem_liked(tmp_path):
    """Of more images than are smoothed, the choice must not favour the clicked ones."""
    (vectors, topic), rng = clusters(each=400), np.random.default_rng(0)
    often, seldom = np.flatnonzero(topic == 0)[:30], np.flatnonzero(topic == 1)
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(len(vectors)), vectors)
        lists = (
            rng.permutation([*rng.choice(often, 10), *rng.choice(seldom, 10)]) for _ in range(150)
        )
        c.add_visits(Visit("sale", shown, shown[rng.random(20) < 0.1]) for shown in lists)
        fresh = rng.permutation(np.r_[np.flatnonzero(topic == 0)[-20:], seldom[-20:]])
        with_clicks, without = (
            {h.id: h.score for h in c.rerank(fresh, text=t)} for t in ("sale", "x")
        )
    assert np.mean([abs(with_clicks[id_] - without[id_]) for id_ in without]) < 1


def test_one_visitor_has_one_say_however_busy(toy):
    toy.add_visits(visits("sale", 0, 15))
    toy.add_visits(visits("sale", 0, 400, seed=1, user="bot", wish=1))
    greedy = [str(n) for n in range(160)]
    toy.feedback("sale", greedy, greedy[1::8], user="greedy")
    assert precision(toy, "sale", 0) >= 0.9


def test_all_visits_count_and_not_only_the_latest(toy):
    toy.add_visits(visits("sale", 0, 300))
    assert precision(toy, "sale", 0) == 1
    toy.add_visits(visits("sale", 0, 30, seed=1, wish=1))
    assert precision(toy, "sale", 0) == 1
    toy.add_visits(visits("sale", 0, 1500, seed=2, wish=1))
    assert precision(toy, "sale", 0, wish=1) == 1


def test_all_visitors_marks_count_and_a_busy_ones_only_once(toy_anywhere):
    def marks(count, yes, no, user):
        return [Visit("sale", yes=yes, no=no, user=user or f"{yes}{n}") for n in range(count)]

    ours, theirs = [0, 8, 16], [1, 9, 17]
    toy_anywhere.add_visits(marks(40, ours, theirs, None) + marks(25, theirs, ours, None))
    toy_anywhere.add_visits(marks(300, theirs, ours, "bot"))
    assert precision(toy_anywhere, "sale", 0) == 1


def test_an_item_that_is_clicked_for_no_visible_reason_rises(toy):
    shown = list(map(str, range(0, 160, 8)))
    toy.add_visits(Visit("sale", shown, [shown[n % 3], shown[14]]) for n in range(30))
    assert toy.rerank(shown, text="sale")[0].id == shown[14]


def test_clicks_never_change_a_tag(toy):
    (search := toy.search(like=[0, 8])).mark(yes=16, no=1)
    tag = search.save("sale")
    before = [(hit.id, hit.relevance) for hit in tag.matches()]
    toy.add_visits(replace(one, yes=one.clicked) for one in visits("sale", 0, 40, wish=1))
    toy.learn()
    assert [(hit.id, hit.relevance) for hit in toy.tags["sale"].matches()] == before
    assert {int(hit.id) % 8 for hit in toy.search("sale").hits} == {0}


def test_a_tags_name_reranks_by_the_tag(toy):
    (search := toy.search(like=[0, 8])).mark(yes=16, no=[1, 160])
    search.save("house brand")
    assert precision(toy, "house brand", 0) == 1
    assert toy.rerank([160, 168, 176, 184], text="house brand")[-1].id == "160"


def test_learning_carries_clicks_to_other_queries_until_they_are_forgotten(tmp_path):
    """Visitors take pairs of topics for one thing, which the vectors do not show."""
    rng, (vectors, topic) = np.random.default_rng(0), clusters(topics=8)

    def partners(c):
        found = (c.search(like=str(n), k=79, record=False).hits for n in range(8))
        return np.mean([int(h.id) % 4 == n % 4 for n, hits in enumerate(found) for h in hits])

    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(len(vectors)), vectors)
        before = partners(c)
        for query in range(24):
            lists = (rng.permutation(320)[:20] for _ in range(30))
            chance = np.where(topic % 4 == query % 4, 0.6, 0.03)
            each = ((shown, shown[rng.random(20) < chance[shown]]) for shown in lists)
            c.add_visits(Visit(f"line {query}", *its, user=f"v{n}") for n, its in enumerate(each))
        assert c.status().learn_due
        assert c.learn().adopted
        assert partners(c) > max(0.9, before + 0.15)
        for n in range(30):
            assert c.forget(user=f"v{n}") == (24, 0)
        assert (c.status().visits, c.models()[0].summary["concepts"]) == (0, [])
        assert partners(c) == pytest.approx(before, abs=0.03)


def test_forgetting_reaches_every_process(toy_anywhere, place):
    items = listed(FRESH, 0, np.random.default_rng(0))
    with likewise.open(place) as other:
        before = ids(other.rerank(items, text="sale"))
        toy_anywhere.add_visits(visits("sale", 0, 3, user="v17"))
        [visit] = toy_anywhere.feedback("sale", items, items[-3:], no=items[0], user="v18").ids
        assert ids(other.rerank(items, text="sale")) != before
        assert toy_anywhere.forget(user="v17") == (3, 0)
        assert toy_anywhere.forget(search=visit) == (1, 1)
        assert (ids(other.rerank(items, text="sale")), exported(other)) == (before, [])


def test_a_visit_may_be_sent_again_with_later_clicks(toy, tmp_path):
    shown = listed(FRESH, 0, np.random.default_rng(0))
    assert toy.feedback("sale", shown, shown[5], yes=shown[5], id="q1")[:3] == (["q1"], 1, 1)
    toy.rerank(shown, text="sale")
    assert toy.feedback("sale", shown, shown[5], yes=shown[5], id="q1")[1:3] == (0, 0)
    assert toy.feedback("sale", clicked=shown[9], id="q1").visits == 1
    assert [one.clicked for one in toy.visits()] == [[str(shown[5]), str(shown[9])]]
    with likewise.open(tmp_path / "collection") as other:
        assert toy.rerank(shown, text="sale") == other.rerank(shown, text="sale")
    with pytest.raises(LikewiseError, match="another query or user"):
        toy.feedback("sale", shown, id="q1", user="ben")


def test_an_unknown_id_is_named_keeps_its_place_and_counts_once_it_is_put(toy_anywhere):
    c, vectors = toy_anywhere, clusters(each=41)[0]
    hits = c.rerank(["new", 1, 8, "newer", 16, 2], like=0)
    assert (ids(hits)[::3], hits.unknown) == (["new", "newer"], ["new", "newer"])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert ids(c.rerank(["new", "newer"], text="sale")) == ["new", "newer"]
    search = c.search(like=0, among=["new", 8])
    assert (ids(search.hits), search.unknown) == (["8"], ["new"])
    assert c.search(like=0, among=["new"]).hits == []
    assert c.feedback("sale", [1, "new"], "new", yes="new", no=1).unknown == ["new"]
    c.put("new", vectors[320])
    assert (c.search("sale").hits[0].id, c.check()) == ("new", [])


@pytest.mark.parametrize(
    ("visit", "cause"),
    [
        (Visit(" ", [1]), "needs the words"),
        (Visit("sale", clicked=[1]), "give the list"),
        (Visit("sale", yes=[1], no=[1]), "both yes and no"),
        (Visit("sale", ["\0"]), "not text"),
        (Visit("sale", range(10_001)), "Too many"),
        (Visit("sale", [1], time=float("nan")), "seconds since 1970"),
        ({"text": "sale"}, "likewise.Visit"),
    ],
)
def test_a_bad_visit_is_named_and_none_of_its_batch_is_stored(toy, visit, cause):
    with pytest.raises(LikewiseError, match=f"Visit 2: .*{cause}"):
        toy.add_visits([Visit("sale", [1, 2], [2]), visit])
    assert toy.status().visits == 0


def test_an_exported_log_restores_visits_and_their_marks(toy, tmp_path):
    toy.add_visits([*visits("sale", 0, 10), Visit("sale", [3, "new"], yes=["new"], no=[3])])
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(range(320), clusters()[0])
        for counts in ((11, 2), (0, 0)):
            for dry_run in (True, False):
                report = other.import_log(as_file(exported(toy)), dry_run=dry_run)
                assert (report.visits, report.marks, report.waiting) == (*counts, ["new"])
        assert exported(other) == exported(toy)
        assert other.rerank(range(40), text="sale") == toy.rerank(range(40), text="sale")


@pytest.mark.parametrize("blind", [False, True])
def test_the_replay_finds_a_gain_only_where_there_is_one(toy, blind):
    each = [visits(f"range {n}", n, 150, seed=n, skill=0.3, blind=blind) for n in range(4)]
    toy.add_visits(visit for turn in zip(*each, strict=True) for visit in turn)
    found = likewise.evaluate("clicks", toy, visits=150, out=None).settings
    assert found["fall"] == pytest.approx(0.6, abs=0.12)
    assert found["low"] < 0 < found["high"] if blind else found["low"] > 0.3


def test_the_replay_owns_up_to_lists_that_never_vary_and_to_a_small_log(toy):
    with pytest.raises(LikewiseError, match="too small"):
        likewise.evaluate("clicks", toy, visits=100, out=None)
    toy.add_visits(Visit("sale", range(20), [n % 7]) for n in range(100))
    assert "vary too little" in likewise.evaluate("clicks", toy, visits=100, out=None).finding


def test_one_stray_click_does_not_outweigh_the_query(toy):
    for topic in range(8):
        (search := toy.search(like=[topic, topic + 8])).mark(yes=topic + 16)
        search.save(text := f"line {topic}")
        hits = toy.rerank(listed(FRESH, topic, np.random.default_rng(topic)), text=text)
        toy.feedback(text, hits[:20], hits[19], user="v17")
        again = ids(toy.rerank(listed(FRESH, topic, np.random.default_rng(topic)), text=text))
        assert 10 <= again.index(hits[19].id) < 19


def test_a_visit_may_name_indexed_files_by_their_paths(album, photos):
    paths = [photos / "1.png", photos / "2.png"]
    assert album.feedback("sale", paths, paths[1], yes=paths[1]).unknown == []
    assert next(album.visits()).shown == [hit.id for p in paths for hit in album.rerank([p])]
