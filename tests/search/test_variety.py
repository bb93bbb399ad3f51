import pytest

from likewise.records.results import Remaining
from tests.support import ids


@pytest.mark.parametrize("behind_an_index", [False, True])
def test_the_first_hits_cover_what_fits_and_nothing_else_changes(toy, monkeypatch, behind_an_index):
    if behind_an_index:
        monkeypatch.setattr("likewise.retrieval.snapshot.SCORED_WHOLE", 100)
    plain = toy.search(like=[0, 8, 16], k=320)
    plain.mark(yes=[24, 32, 40, 1, 9, 2, 10], no=[3, 4, 5, 6, 7])
    varied = plain.with_options(varied=True)
    assert len({int(hit.id) % 8 for hit in plain.hits[:4]}) < 3
    assert {int(hit.id) % 8 for hit in varied.hits[:4]} == {0, 1, 2}
    assert {int(hit.id) % 8 for hit in varied.hits[:60]} == {0, 1, 2}
    relevances = [{hit.id: hit.relevance for hit in one.hits} for one in (plain, varied)]
    assert relevances[0] == pytest.approx(relevances[1])
    assert ids(varied.matches()) == ids(plain.matches())
    assert ids(varied.with_options(k=7).hits) == ids(varied.hits[:7])


def test_variety_keeps_to_the_filters_the_cut_off_and_a_tag(toy):
    among = [*range(0, 160, 8), *range(1, 160, 8)]
    search = toy.search(like=[0, 1], among=among, min_relevance=0.5, varied=True)
    search.mark(yes=[8, 9, 16, 17], no=[2, 3])
    assert sorted(ids(search.hits)) == sorted(ids(search.with_options(varied=False).hits))
    tag = search.save("two kinds")
    assert {int(hit.id) % 8 for hit in tag.search(varied=True).hits[:2]} == {0, 1}
    assert len(toy.search(among=among, varied=True, k=50).hits) == 40


@pytest.mark.parametrize(
    ("remaining", "words"),
    [
        (Remaining(40, 0, 323), "probably some more, and a few marks will settle how many"),
        (Remaining(60, 12, 323), "at least 12 more, and a few marks will settle how many"),
        (Remaining(30, 20, 45), "about 20 to 45 more"),
        (Remaining(2, 0, 6), "about 0 to 6 more"),
    ],
)
def test_a_count_that_is_too_wide_to_help_says_what_is_sure(remaining, words):
    assert str(remaining) == words


def test_variety_is_no_change_to_a_tag(toy):
    tag = toy.search(like=0, user="ana").save("zeros")
    assert tag.search("ana", varied=True).save("zeros", by="ben").id == tag.id
