import os
from datetime import date

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import likewise
from likewise import LikewiseError
from tests.support import clusters, encoded, exported, ids, picture


def topics(hits):
    return [int(hit.id) % 8 for hit in hits]


def test_an_example_finds_its_topic(toy):
    hits = toy.search(like=["3"]).hits
    assert topics(hits) == [3] * 20
    assert "3" not in ids(hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize("method", ["auto", "svm", "cpsl-i", "cpsl-ii"])
def test_marks_steer_and_can_be_taken_back(toy, method):
    vectors, _ = clusters()
    search = toy.search(like=1.3 * vectors[1] + vectors[2], method=method)
    first, yes, no = ids(search.hits), [2, 10, 18, 26, 34, 42], [1, 9, 17, 25, 33, 41]
    search.mark(yes, no)
    assert topics(search.hits).count(2) >= 18
    assert not set(ids(search.hits)) & set(map(str, yes + no))
    search.mark(no, yes)
    assert topics(search.hits).count(1) >= 18
    search.mark(clear=yes + no)
    assert ids(search.hits) == first


def test_a_mark_records_its_circumstances(toy_anywhere):
    search = toy_anywhere.search(like="3", user="ana")
    third = search.hits[2]
    search.mark(yes=third)
    search.mark(yes=third)
    toy_anywhere.resume(search.id).mark(no=third.id, user="ben")
    [line] = exported(toy_anywhere)
    history = [(m["wanted"], m["round"], m["user"], m["rank"]) for m in line["history"]]
    assert history == [(True, 1, "ana", 3), (False, 2, "ben", 3)]


def test_an_unrecorded_search_leaves_no_trace(toy):
    toy.search(like="3", record=False).mark(yes="11")
    assert exported(toy) == []


def test_every_form_of_example_gives_the_same_hits(album, tmp_path):
    picture(30).save(path := tmp_path / "outside.png")
    forms = path, str(path), encoded(picture(30)), picture(30), album.encode(path)[0]
    assert len({tuple(ids(album.search(like=[form]).hits)) for form in forms}) == 1
    assert {tuple(line["like"][0]) for line in exported(album)} == {("encoder", "vector")}


def test_words_and_counter_examples(tmp_path, photos):
    with likewise.open(tmp_path / "c") as c:
        c.index(photos)
        assert {hit.path.stem for hit in c.search("something blue", k=3).hits} == {"2", "5", "8"}
        assert c.search("a circle", unlike=photos / "0.png", k=1).hits[0].path.stem in "12"
        search = c.search("something blue")
        assert search.explain(search.hits[0]).words > 0 > search.explain(search.hits[-1]).words


def test_filters_apply_before_the_top_is_taken(album, photos):
    (photos / "old").mkdir()
    for number in (1, 2):
        picture(30 + number).save(path := photos / "old" / f"{number}.png")
        os.utime(path, (0, 86_400 * 365.9))
    album.index()
    for where in ({"folder": photos / "old"}, {"since": date(1971, 1, 1), "until": "1971-01-01"}):
        assert {
            hit.path.stem for hit in album.search(like=photos / "0.png", k=2, **where).hits
        } == {"1", "2"}
    assert len(album.search(like=photos / "0.png", since="1971-01-02").hits) == 8


def test_a_cut_off_returns_all_of_them(toy):
    hits = toy.search(like="3", min_relevance=0.5).hits
    assert 35 <= topics(hits).count(3) <= len(hits) <= 45
    assert len(toy.search(like="3", min_relevance=0).hits) == 319


def test_suggestions_and_explanations(toy):
    search = toy.search(like="3")
    search.mark(yes="4", no="5")
    suggested, ranked = search.suggest(7), toy.resume(search.id, k=317).hits
    assert len(set(ids(suggested)) - {"3", "4", "5"}) == 7

    def doubt(hits):
        return np.mean([hit.relevance * (1 - hit.relevance) for hit in hits])

    assert doubt(suggested) > max(doubt(ranked[:7]), doubt(ranked[-7:]), doubt(ranked))
    hit = next(hit for hit in toy.resume(search.id, k=80).hits if int(hit.id) % 8 == 4)
    why = search.explain(hit.id)
    assert (why.marks[0].image, why.score) == ("4", pytest.approx(hit.score, abs=1e-4))
    assert list(why.signals) == ["usual", "look", "marks"]
    assert sum(why.signals.values()) == pytest.approx(why.score)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda c: c.search(), "nothing to search"),
        (lambda c: c.search("words"), "does not read words"),
        (lambda c: c.search(like="nobody"), "neither the id"),
        (lambda c: c.search(like=[[1.0, 2.0]]), "have 2 numbers"),
        (lambda c: c.search(like=[1.5]), "not by float"),
        (lambda c: c.search(like="3", k=-1), "k must"),
        (lambda c: c.search(like="3", min_relevance=80), "from 0 to 1"),
        (lambda c: c.search(like="3", since="May"), "not a date"),
        (lambda c: c.search(like=["3"] * 1001), "limit"),
        (lambda c: c.search(like="3").mark(yes=["4"], no=["4"]), "two different marks"),
        (lambda c: c.search(like="3").mark(yes=["4", "nobody"]), "nobody"),
        (lambda c: c.resume("nothing"), "no search"),
        (lambda c: c.use_model(7), "no model 7"),
        (lambda c: c.learn("magic"), "Unknown method"),
        (lambda c: (c.close(), len(c)), "closed"),
    ],
)
def test_a_mistake_names_its_cause(toy, call, cause):
    with pytest.raises(LikewiseError, match=cause):
        call(toy)


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_the_smallest_collections(tmp_path, count):
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(count), np.ones((count, 3)))
        search = c.search(like=np.ones(3))
        search.mark(yes=search.hits[:1], no=search.hits[1:2])
        assert (len(search.hits), len(c.rerank(range(count)))) == (max(count - 2, 0), count)
        assert c.learn().outcome == "too small"
        assert c.learn("cpsl").searches == min(count, 1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.integers(0, 319), st.booleans(), max_size=60), st.integers(0, 400))
def test_any_marks_give_an_ordered_page_of_unmarked_images(toy, marks, k):
    search = toy.search(like="0", k=k, record=False)
    search.mark([row for row in marks if marks[row]], [row for row in marks if not marks[row]])
    relevance = [1, *(hit.relevance for hit in search.hits), 0]
    assert relevance == sorted(relevance, reverse=True)
    assert len(set(map(int, ids(search.hits))) - {0, *marks}) == min(k, 320 - len({0, *marks}))


def test_a_search_started_without_hits_resumes_with_them(toy):
    started = toy.search(like="0", k=0)
    assert (len(started.hits), len(toy.resume(started.id).hits)) == (0, 20)
