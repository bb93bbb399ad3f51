import numpy as np
import pytest

import likewise
from tests.support import clusters, command, ids

VECTORS, TOPIC = clusters(width=768)
WORDS = "house brand"


@pytest.fixture
def c(place):
    """Its vectors have nothing to do with any words, so only memory can find them."""
    with likewise.open(place) as collection:
        collection.add_vectors(range(320), VECTORS)
        yield collection


def teach(c, user, topic, words=WORDS, start=0):
    search = c.search(words, user=user, k=0)
    first = 8 * start + topic
    search.mark(yes=range(first, first + 48, 8), no=range(first + 1, first + 25, 8))
    return search


def topics(search):
    return {TOPIC[int(hit.id)] for hit in search.hits}


def test_marks_count_at_once_for_the_same_words_until_they_are_forgotten(c, place):
    untaught = ids(c.search(WORDS, k=30).hits)
    first = teach(c, "ana", 3)
    printed = command("-c", place, "search", WORDS, "--user", "ben", text=True)
    assert {TOPIC[int(image)] for image in printed.stdout.split()} == {3}
    assert "Uses 9 earlier marks by ana." in printed.stderr
    for words in (WORDS, "Our House-Brand products"):
        search = c.search(words, k=40, user="ben")
        assert (topics(search), search.taught.searches) == ({3}, [first.id])
    assert (search.nothing_fits, len(search.matches())) == (False, 40)
    assert search.explain("3").recalled[0].image == "3"
    assert not c.search("brand house").taught
    assert ids(c.search(WORDS, k=30, taught=False).hits) == untaught
    c.forget(search=first.id)
    assert ids(c.search(WORDS, k=30).hits) == untaught


def test_an_example_recalls_the_search_that_marked_it(toy):
    toy.search(like="0", user="ana").mark(yes=[8, 16, 24, 4, 12, 20, 28], no=[1, 2])
    for example in ("0", "12"):
        found = toy.search(like=example, k=70, user="ben", record=False)
        assert np.mean([int(hit.id) % 4 == 0 for hit in found.hits]) > 0.9
    assert not toy.search(like="1").taught


def test_a_single_slip_is_not_passed_on(toy):
    toy.search(like="0", user="ana").mark(yes=[8, 16, 24, 32, 5])
    assert not toy.search(like="5").taught


def test_people_who_mean_different_things_each_get_their_own(c):
    teach(c, "ana", 3)
    teach(c, "cat", 3, start=10)
    teach(c, "ben", 5)
    found = {user: topics(c.search(WORDS, k=40, user=user)) for user in ("ana", "ben")}
    assert found == {"ana": {3}, "ben": {5}}
    newcomer = c.search(WORDS, k=30, user="dan")
    newcomer.mark(yes=[205, 213], no=[203, 211])
    assert topics(newcomer) == {5}


def test_a_random_marker_does_not_spoil_it(c):
    teach(c, "ana", 3)
    right = []
    for seed in range(6):
        rows = np.random.default_rng(seed).permutation(320).tolist()
        (noise := c.search(WORDS, user="cat", k=0)).mark(yes=rows[:40], no=rows[40:80])
        right += [TOPIC[int(hit.id)] == 3 for hit in c.search(WORDS, k=30, user="ben").hits]
        c.forget(search=noise.id)
    assert all(right[:30])
    assert np.mean(right) > 0.95


def test_an_article_changes_no_hit_of_a_taught_phrase_or_of_a_tag(c):
    search = teach(c, "ana", 3)
    for _ in range(2):
        wordings = WORDS, f"the {WORDS}", f"Our {WORDS}"
        first, *others = (c.search(words, k=60, user="ben").hits for words in wordings)
        assert others == [first, first]
        search.save(WORDS)
    assert c.search("the last supper").request.words == "the last supper"


def test_names_that_differ_by_a_hyphen_are_two_tags(c):
    for topic, name in enumerate(("house brand", "house-brand")):
        (search := c.search(like=str(topic))).mark(yes=range(8 + topic, 48, 8))
        search.save(name)
    for words in ("House brand", "the house brand", "House-brand", "the house-brand"):
        assert topics(c.search(words)) == {int("-" in words)}


def test_a_phrase_is_worded_and_shown_by_what_was_wanted(c):
    c.search(WORDS, user="ana", k=0).mark(yes=[3, 11, 12])
    c.search("House-brands!", user="ben", k=0).mark(no=[12, 13])
    c.search(WORDS, without="milk", user="cat", k=0).mark(yes=[5])
    [phrase] = c.phrases()
    assert (phrase.words, {*phrase.images}) == (WORDS, {"3", "11"})
    assert phrase.users == {"ana": 3, "ben": 2}
