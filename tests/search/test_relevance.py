import numpy as np
import pytest

import likewise
from likewise.retrieval import snapshot
from tests.support import clusters, ids, save_photos

#: How many images each subject keeps, in turn.
SIZES = 0, 3, 12, 40


@pytest.fixture(scope="module")
def tailed(tmp_path_factory):
    """A library with a long tail, each row's subject, and an outside example of each subject."""
    vectors, topic = clusters(topics=40, each=41, width=96, noise=1.0)
    rows = np.flatnonzero(np.arange(1640) // 40 < np.array(SIZES)[topic % 4])
    with likewise.open(tmp_path_factory.mktemp("tailed"), "external") as c:
        c.add_vectors(rows, vectors[rows])
        yield c, {str(row): topic[row] for row in rows}, vectors[-40:]


def mark(search, hits, is_wanted):
    search.mark([h for h in hits if is_wanted(h.id)], [h for h in hits if not is_wanted(h.id)])


def test_the_first_page_is_honest_about_absent_rare_and_common_subjects(tailed):
    c, topic, examples = tailed
    errors, unfit = [], []
    for subject, example in enumerate(examples):
        search = c.search(like=example, record=False)
        errors += [hit.relevance - (topic[hit.id] == subject) for hit in search.hits]
        unfit.append(search.nothing_fits)
    assert np.mean(np.square(errors)) < 0.05
    assert sum(unfit[::4]) > len(unfit[::4]) / 2
    assert sum(unfit) == sum(unfit[::4])


def test_nothing_fits_seven_of_ten_absent_subjects(tailed):
    c, _, examples = tailed
    assert sum(c.search(like=one, record=False).nothing_fits for one in examples[::4]) >= 7


def test_suggestions_find_the_rest_and_the_search_knows_when_it_is_done(tailed):
    c, topic, examples = tailed
    covered = []
    for subject in (s for s in range(24) if s % 4):
        wanted = {image for image in topic if topic[image] == subject}
        search = c.search(like=examples[subject], record=False)
        for _ in range(2):
            mark(search, search.suggest(10), wanted.__contains__)
            expected, low, high = search.remaining
            assert low <= expected <= high
            covered.append(low <= len(wanted - set(search.entry.yes)) <= high)
        assert len(wanted ^ set(ids(search.matches()))) <= len(wanted) // 10
    assert np.mean(covered) >= 0.85


@pytest.mark.xfail(reason="After ten marks that are all yes, it can end 14 too high.")
def test_the_count_ends_within_ten_of_all_that_there_are(tailed):
    c, topic, examples = tailed
    for subject in (s for s in range(24) if s % 4):
        wanted = {image for image in topic if topic[image] == subject}
        search = c.search(like=examples[subject], record=False)
        for _ in range(2):
            mark(search, search.suggest(10), wanted.__contains__)
            assert search.remaining.high <= len(wanted) + 10


def test_more_correct_marks_do_not_swing_a_right_answer(toy):
    search = toy.search(like="3", record=False)
    mark(search, search.hits[:10], lambda image: int(image) % 8 == 3)
    for _ in range(8):
        assert sorted(map(int, ids(search.matches()))) == list(range(3, 320, 8))
        mark(search, search.suggest(1), lambda image: int(image) % 8 == 3)


def test_nothing_matches_once_all_are_marked(toy):
    search = toy.search(like="3", record=False)
    search.mark(yes=range(11, 320, 8))
    assert all(hit.marked for hit in search.matches())
    assert (search.remaining.low, search.nothing_fits) == (0, False)


@pytest.mark.xfail(reason="With no mark of no, the best stranger has over 0.4.")
def test_nothing_rises_once_all_are_marked(toy):
    search = toy.search(like="3", record=False)
    search.mark(yes=range(11, 320, 8))
    assert search.hits[0].relevance < 0.3


@pytest.mark.parametrize(("topics", "width"), [(2, 16), (3, 16), (4, 64), (8, 32)])
def test_a_few_large_subjects_rank_as_well_as_by_cosine(tmp_path, topics, width):
    vectors, topic = clusters(topics, 60, width, noise=0.8)
    looks, ours, cosine = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), [], []
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(len(topic)), vectors)
        for row in range(24):
            ours += [topic[int(hit.id)] == topic[row] for hit in c.search(like=row, k=59).hits]
            cosine += list(topic[np.argsort(-looks @ looks[row])[1:60]] == topic[row])
    assert np.mean(ours) >= np.mean(cosine) - 0.01


def test_matches_and_explanations_agree_with_the_marks(toy):
    search = toy.search(like="3", user="ana")
    search.mark(yes=["4", "19"], no="11", user="ben")
    matches = search.matches(0)
    assert [(hit.id, hit.marked_by) for hit in matches if hit.marked] == [
        *(("4", "ben"), ("19", "ben"), ("3", "ana"))
    ]
    assert "11" not in ids(matches)
    assert (len(matches), ids(search.matches(None))) == (319, ["4", "19"])
    assert [search.explain(image).relevance for image in ("4", "11")] == [1, 0]
    assert search.explain(matches[5]).relevance == pytest.approx(matches[5].relevance, abs=1e-3)


@pytest.mark.parametrize("seed", [0, 2])
def test_matches_are_complete_past_any_shortlist(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    vectors, _ = clusters(topics=5, each=2000, width=64, noise=0.5, seed=seed)
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(10_000), vectors)
        search = c.search(like="0")
        search.mark(yes=range(5, 55, 5), no=range(1, 5))
        assert sorted(map(int, ids(search.matches()))) == list(range(0, 10_000, 5))
        assert search.remaining.low <= 1989 <= search.remaining.high


def test_a_cut_off_on_resuming_drops_the_old_k(toy):
    started = toy.search(like="3", k=5)
    assert len(toy.resume(started.id, min_relevance=0.5).hits) > 30
    assert len(toy.resume(started.id, min_relevance=0.5, k=7).hits) == 7


def test_foreign_words_fit_nothing_and_contradicted_words_stop_counting(tmp_path):
    with likewise.open(tmp_path / "c") as c:
        c.index(photos := save_photos(tmp_path / "photos", range(36)))
        assert [c.search(words).nothing_fits for words in ("a submarine", "a blue star")] == [
            *(True, False)
        ]
        search, probe = c.search("something blue", k=6), photos / "35.png"
        before = search.explain(probe).words
        red, blue = ([photos / f"{n}.png" for n in range(first, 15, 3)] for first in (0, 2))
        search.mark(yes=red, no=blue)
        assert abs(search.explain(probe).words) < before / 10
        assert {int(hit.path.stem) % 3 for hit in search.hits} == {0}
        assert search.hits[0].relevance > 0.5
